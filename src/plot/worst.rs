//! The worst windows, each a bar of what it lost.

use super::{Axis, Bar, Bars, Colour, Figure, Panel, Plot, Unit};
use crate::analysis::worst::{Window, Worst};

impl Plot for Worst {
    fn figure(&self) -> Figure {
        let bar = |window: &Window| {
            let lane = window.lane.as_ref().map(|lane| format!(" on {lane}")).unwrap_or_default();
            let parts = self
                .include
                .iter()
                .map(|&category| (Colour::of(category), window.losses.lost_ns[category].as_f64()));
            Bar::new(format!("{}{lane}", self.metadata.at(window.start_ns)), parts)
        };
        let bars = Bars {
            axis: Axis::linear("Time lost", Unit::Time),
            legend: self
                .include
                .iter()
                .map(|&category| (category.to_string(), Colour::of(category)))
                .collect(),
            bars: self.windows.iter().map(bar).collect(),
        };
        let mut notes = self.notes();
        if self.windows.is_empty() {
            notes.insert(0, "No window lost anything.".to_owned());
        }
        Figure {
            title: format!("The worst windows of {}", self.window_ns),
            subtitle: self.metadata.title(),
            panels: Vec::from_iter((!self.windows.is_empty()).then_some(Panel::Bars(bars))),
            notes,
        }
    }
}
