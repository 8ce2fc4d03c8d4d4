//! The slowest requests, each a bar that starts with what the GC took.

use super::{Axis, Bar, Bars, Colour, Figure, Panel, Plot, Unit};
use crate::analysis::requests::{Request, Requests};
use crate::model::{Category, Nanos};

const MAX_BARS: usize = 30;

/// A part of a request's duration.
type Part = (&'static str, Colour, fn(&Request) -> Nanos);

impl Plot for Requests {
    fn figure(&self) -> Figure {
        let drawn = &self.requests[..self.requests.len().min(MAX_BARS)];
        let mut parts: Vec<Part> = vec![
            ("Pauses", Colour::of(Category::Stw), |it| it.lost.pause_ns),
            ("Assists and stalls", Colour::of(Category::Assist), |it| it.lost.assist_ns),
            ("Waiting in them", Colour::Blue, |it| it.lost.assist_wait_ns),
            ("Queue behind the GC", Colour::Green, |it| it.lost.queue_ns),
            ("Everything else", Colour::Grey, |it| it.duration_ns - it.lost.gc_ns),
        ];
        parts.retain(|(.., time)| drawn.iter().any(|request| time(request) > Nanos::ZERO));
        let bar = |request: &Request| {
            let parts = parts.iter().map(|&(_, colour, time)| (colour, time(request).as_f64()));
            Bar::new(format!("{} at {}", request.name, self.metadata.at(request.start_ns)), parts)
        };
        let bars = Bars {
            axis: Axis::linear("Duration", Unit::Time),
            legend: parts.iter().map(|&(name, colour, _)| (name.to_owned(), colour)).collect(),
            bars: drawn.iter().map(bar).collect(),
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
