//! The verdict as a picture: a request's latency beside its budget, with the findings below.

use super::{Axis, Bar, Bars, Colour, Figure, Panel, Plot, Unit};
use crate::model::Nanos;
use crate::runtimes::findings::Findings;

impl Plot for Findings {
    fn figure(&self) -> Figure {
        let (judgement, work) = (&self.judgement, self.judgement.work_ns);
        let request = |(label, latency): (&str, Option<Nanos>)| {
            let delay = latency? - work;
            Some(Bar::new(
                label,
                [(Colour::Blue, work.as_f64()), (Colour::Vermilion, delay.as_f64())],
            ))
        };
        let requests = [("p99", judgement.p99_ns), ("Worst", judgement.worst_ns)];
        let budget = Bar::new("Budget", [(Colour::Grey, judgement.budget_ns.as_f64())]);
        let bars = Bars {
            axis: Axis::linear("Latency", Unit::Time),
            legend: vec![
                ("The request's work".to_owned(), Colour::Blue),
                ("Lost to the GC".to_owned(), Colour::Vermilion),
            ],
            bars: [budget].into_iter().chain(requests.into_iter().filter_map(request)).collect(),
        };
        let findings = (1..).zip(&self.findings).map(|(rank, it)| format!("{rank}. {}.", it.title));
        let explanation = std::iter::once(judgement.explanation.clone());
        Figure {
            title: judgement.headline.clone(),
            subtitle: self.metadata.title(),
            panels: Vec::from_iter(judgement.worst_ns.map(|_| Panel::Bars(bars))),
            notes: explanation.chain(findings).chain(self.notes()).collect(),
        }
    }
}
