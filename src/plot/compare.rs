//! The sides' median curves over one another, each with the range of its runs.

use super::mmu::{curve, curves_chart};
use super::{Colour, Figure, Panel, Plot, Series, Shape};
use crate::analysis::compare::Comparison;
use crate::analysis::parameters::quantile_name;

impl Plot for Comparison {
    fn figure(&self) -> Figure {
        let points = |values: &[f64]| curve(&self.window_ns, values);
        let (mut ranges, mut lines) = (Vec::new(), Vec::new());
        for (index, side) in self.sides.iter().enumerate() {
            let colour = Colour::nth(index);
            if side.runs.len() > 1 {
                let ends = points(&side.mmu_low).into_iter().zip(points(&side.mmu_high));
                let band = ends.map(|((window, low), (_, high))| (window, low, high)).collect();
                ranges.push(Series::new("", colour, Shape::Band(band)));
            }
            lines.push(Series::new(side.label(), colour, Shape::Line(points(&side.mmu))));
            lines.extend(side.quantiles.iter().map(|at| {
                let name = format!("{} {}", side.title, quantile_name(at.quantile));
                Series::new(name, colour, Shape::Dashed(points(&at.utilization)))
            }));
        }
        let key = "A line is the median of a side's runs, and its band is their range.";
        let key = (!ranges.is_empty()).then(|| key.to_owned());
        ranges.append(&mut lines);
        Figure {
            title: "Minimum mutator utilization, compared".to_owned(),
            subtitle: self.conclusions.join(" "),
            panels: vec![Panel::Chart(curves_chart(
                ranges,
                &self.window_ns,
                self.approximate_below(),
            ))],
            notes: key.into_iter().chain(self.notes()).collect(),
        }
    }
}
