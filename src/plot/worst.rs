//! The worst windows, each a bar of what it lost, or of how long its event lasted.

use super::{Axis, Bar, Bars, Colour, Figure, Panel, Plot, Unit};
use crate::analysis::worst::{Ties, Window, Worst};
use crate::model::{Category, Nanos};

impl Plot for Worst {
    fn figure(&self) -> Figure {
        let lost_to = |it: &Category| {
            self.windows.iter().any(|window| window.losses.lost_ns[*it] > Nanos::ZERO)
        };
        let categories: Vec<Category> = self.include.iter().copied().filter(lost_to).collect();
        // Windows that lose the same would be equal bars.
        let by_length = self.ties == Ties::Longest
            && self
                .windows
                .windows(2)
                .any(|pair| pair[0].utilization == 0.0 && pair[1].utilization == 0.0);
        let bar = |window: &Window| {
            let lane = window.lane.as_ref().map(|lane| format!(" on {lane}")).unwrap_or_default();
            let lost = |category| window.losses.lost_ns[category];
            let all: Nanos = categories.iter().copied().map(lost).sum();
            let scale = window.event_length().share_of(all).filter(|_| by_length).unwrap_or(1.0);
            let parts = categories.iter().map(|&it| (Colour::of(it), lost(it).as_f64() * scale));
            Bar::new(format!("{}{lane}", self.metadata.at(window.start_ns)), parts)
        };
        let bars = Bars {
            axis: Axis::linear(
                if by_length { "How long it lasted" } else { "Time lost" },
                Unit::Time,
            ),
            legend: categories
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
