//! Assist and stall time, a bar for each function or thread.

use super::{Axis, Bar, Bars, Colour, Figure, Panel, Plot, Unit};
use crate::analysis::assists::{Assists, Payer};
use crate::model::Category;

const MAX_BARS: usize = 30;

impl Plot for Assists {
    fn figure(&self) -> Figure {
        let colour = Colour::of(Category::Assist);
        let bar = |payer: &Payer| {
            let waiting = (Colour::Grey, (payer.lost() - payer.total_ns).as_f64());
            Bar::new(&payer.name, [(colour, payer.total_ns.as_f64()), waiting])
        };
        let legend =
            [("Running or stalled".to_owned(), colour), ("Waiting".to_owned(), Colour::Grey)];
        let bars = Bars {
            axis: Axis::linear("Time lost", Unit::Time),
            legend: if self.waited_ns.0 > 0 { legend.to_vec() } else { Vec::new() },
            bars: self.payers.iter().take(MAX_BARS).map(bar).collect(),
        };
        let cut =
            (self.payers.len() > MAX_BARS).then(|| format!("The largest {MAX_BARS} are drawn."));
        Figure {
            title: "Who loses time to assists and stalls".to_owned(),
            subtitle: self.metadata.title(),
            panels: Vec::from_iter((!self.payers.is_empty()).then_some(Panel::Bars(bars))),
            notes: self.message.clone().into_iter().chain(cut).chain(self.notes()).collect(),
        }
    }
}
