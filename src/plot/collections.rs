//! The listed collections, each a bar of its pauses.

use super::{Axis, Bar, Bars, Colour, Figure, Panel, Plot, Unit};
use crate::analysis::collections::{CollectionRow, Collections};
use crate::model::CollectionKind;

const MAX_BARS: usize = 30;

impl Plot for Collections {
    fn figure(&self) -> Figure {
        let drawn = &self.collections[..self.collections.len().min(MAX_BARS)];
        let mut legend: Vec<_> =
            drawn.iter().map(|row| (row.kind_name().to_owned(), colour_of(row.kind))).collect();
        legend.sort_by(|a, b| a.0.cmp(&b.0));
        legend.dedup();
        let bar = |row: &CollectionRow| {
            let when = self.placed.then(|| format!(" at {}", self.metadata.at(row.start_ns)));
            let label = format!("{}{}", row.index, when.unwrap_or_default());
            Bar::new(label, [(colour_of(row.kind), row.pause_ns.as_f64())])
        };
        let axis = Axis::linear("Time paused", Unit::Time);
        let bars = Bars { axis, legend, bars: drawn.iter().map(bar).collect() };
        Figure {
            title: "Collections".to_owned(),
            subtitle: self.metadata.title(),
            panels: Vec::from_iter((!drawn.is_empty()).then_some(Panel::Bars(bars))),
            notes: [self.lead(drawn.len())].into_iter().chain(self.metadata.notes()).collect(),
        }
    }
}

fn colour_of(kind: CollectionKind) -> Colour {
    match kind {
        CollectionKind::Young => Colour::Blue,
        CollectionKind::Mixed => Colour::Green,
        CollectionKind::ConcurrentYoung => Colour::Sky,
        CollectionKind::Concurrent => Colour::Indigo,
        CollectionKind::Degenerated => Colour::Orange,
        CollectionKind::Full => Colour::Vermilion,
    }
}
