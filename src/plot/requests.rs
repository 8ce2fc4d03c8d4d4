//! The slowest requests, each a bar that starts with what the GC took.

use super::{Axis, Bar, Bars, Colour, Figure, Panel, Plot, Unit};
use crate::analysis::requests::{Request, Requests};
use crate::model::Category;
use crate::table::Cell;

const MAX_BARS: usize = 30;

impl Plot for Requests {
    fn figure(&self) -> Figure {
        let legend = [
            ("Pauses", Colour::of(Category::Stw)),
            ("Its own assists", Colour::of(Category::Assist)),
            ("Waiting in them", Colour::Blue),
            ("Everything else", Colour::Grey),
        ];
        let bar = |request: &Request| {
            let lost = request.lost;
            let rest = request.duration_ns - lost.gc_ns;
            let times = [lost.pause_ns, lost.assist_ns, lost.assist_wait_ns, rest];
            let parts = legend.iter().zip(times).map(|(key, time)| (key.1, time.as_f64()));
            Bar::new(format!("{} at {}", request.name, Cell::Instant(request.start_ns)), parts)
        };
        let bars = Bars {
            axis: Axis::linear("Duration", Unit::Time),
            legend: legend.map(|(name, colour)| (name.to_owned(), colour)).to_vec(),
            bars: self.requests.iter().take(MAX_BARS).map(bar).collect(),
        };
        let cut =
            (self.requests.len() > MAX_BARS).then(|| format!("The slowest {MAX_BARS} are drawn."));
        Figure {
            title: "The slowest requests".to_owned(),
            subtitle: self.metadata.title(),
            panels: Vec::from_iter((!self.requests.is_empty()).then_some(Panel::Bars(bars))),
            notes: self.message.clone().into_iter().chain(cut).chain(self.notes()).collect(),
        }
    }
}
