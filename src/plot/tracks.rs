//! What the GC took of each track's worst window.

use super::{Axis, Bar, Bars, Colour, Figure, Panel, Plot, Unit};
use crate::analysis::tracks::{KEY_WINDOW, TrackRow, Tracks};

const MAX_BARS: usize = 30;

impl Plot for Tracks {
    fn figure(&self) -> Figure {
        let bar = |row: &TrackRow| {
            Some(Bar::new(&row.name, [(Colour::nth(0), 1.0 - row.figures.mmu_100ms?)]))
        };
        let bars: Vec<Bar> = self.tracks.iter().filter_map(bar).take(MAX_BARS).collect();
        let axis = Axis::linear(format!("Lost in the worst {KEY_WINDOW}"), Unit::Share);
        let cut =
            (self.tracks.len() > MAX_BARS).then(|| format!("The worst {MAX_BARS} are drawn."));
        Figure {
            title: "Tracks, worst first".to_owned(),
            subtitle: self.metadata.title(),
            panels: Vec::from_iter(
                (!bars.is_empty()).then(|| Panel::Bars(Bars { axis, legend: Vec::new(), bars })),
            ),
            notes: cut.into_iter().chain(self.metadata.notes()).collect(),
        }
    }
}
