//! Answers to SVG. Each answer describes a [`Figure`], and one renderer draws them all alike.

mod assists;
mod axis;
mod bars;
mod canvas;
mod chart;
mod collections;
mod colour;
mod compare;
mod events;
mod figure;
mod findings;
mod heap;
mod latency;
mod mmu;
mod overhead;
mod pauses;
mod phases;
mod prediction;
mod rates;
mod readout;
mod requests;
mod series;
#[cfg(test)]
mod tests;
mod text;
mod ticks;
mod timeline;
mod tracks;
mod trend;
mod what_if;
mod worst;

pub use axis::{Axis, Unit};
pub use bars::{Bar, Bars};
pub use chart::{Chart, Extent, Series, Shape};
pub use colour::Colour;
pub use figure::{Figure, Panel};
pub use readout::{Moment, Reading};
pub use trend::TrendLinks;

/// An answer that can be drawn.
pub trait Plot {
    fn figure(&self) -> Figure;
}
