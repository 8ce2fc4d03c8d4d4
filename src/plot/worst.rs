//! The worst windows, each a bar of what it or its event lost.

use super::{Axis, Bar, Bars, Colour, Figure, Panel, Plot, Unit};
use crate::analysis::worst::{Ties, Window, Worst};
use crate::model::Nanos;

impl Plot for Worst {
    fn figure(&self) -> Figure {
        let lost = |window: &Window, category| window.as_listed().1.lost_ns[category];
        let mut categories = self.include.clone();
        categories.retain(|&it| self.windows.iter().any(|window| lost(window, it) > Nanos::ZERO));
        let bar = |window: &Window| {
            let lane = window.lane.as_ref().map(|lane| format!(" on {lane}")).unwrap_or_default();
            let parts = categories.iter().map(|&it| (Colour::of(it), lost(window, it).as_f64()));
            Bar::new(format!("{}{lane}", self.metadata.at(window.as_listed().0)), parts)
        };
        let label = match self.ties {
            Ties::Earliest => "Time lost",
            Ties::Longest => "Time lost in the whole event",
        };
        let bars = Bars {
            axis: Axis::linear(label, Unit::Time),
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
