//! The phase tree as bars of total time.

use std::cmp::Reverse;

use super::{Axis, Bar, Bars, Colour, Figure, Panel, Plot, Unit};
use crate::analysis::phases::{PhaseRow, PhaseTree};
use crate::model::PhaseRole;

const MAX_BARS: usize = 40;
/// A phase this many times smaller than the largest would have no bar to speak of.
const NEGLIGIBLE: u64 = 2_000;

impl Plot for PhaseTree {
    fn figure(&self) -> Figure {
        let shown = largest(&self.phases);
        let mut roles: Vec<PhaseRole> = Vec::new();
        for row in shown.iter().filter(|row| row.lengths.count > 0) {
            if !roles.contains(&row.role) {
                roles.push(row.role);
            }
        }
        let bar = |row: &&PhaseRow| Bar {
            depth: row.depth,
            ..Bar::new(row.name(), [(Colour::of_role(row.role), row.lengths.total_ns.as_f64())])
        };
        let bars = Bars {
            axis: Axis::linear("Total time", Unit::Time),
            legend: roles.iter().map(|&role| (role.to_string(), Colour::of_role(role))).collect(),
            bars: shown.iter().map(bar).collect(),
        };
        let (drawn, all) = (shown.len(), self.phases.len());
        let cut = (drawn < all).then(|| format!("The {drawn} largest of {all} phases are drawn."));
        Figure {
            title: match self.collection {
                Some(number) => format!("The phases of collection {number}"),
                None => "Where the time goes inside collections".to_owned(),
            },
            subtitle: self.metadata.title(),
            panels: Vec::from_iter((drawn > 0).then_some(Panel::Bars(bars))),
            notes: [self.lead()].into_iter().chain(cut).chain(self.notes()).collect(),
        }
    }
}

impl Colour {
    /// A role has the colour of the category that it is most like.
    pub fn of_role(role: PhaseRole) -> Self {
        role.category().map_or(Self::Grey, Self::of)
    }
}

/// The rows with most time, in tree order. A row weighs as much as the heaviest below it, so that
/// none is drawn without its ancestors.
fn largest(rows: &[PhaseRow]) -> Vec<&PhaseRow> {
    let mut weights: Vec<_> = rows.iter().map(|row| row.lengths.total_ns).collect();
    let mut ancestors: Vec<usize> = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        ancestors.truncate(row.depth);
        ancestors.iter().for_each(|&above| weights[above] = weights[above].max(weights[index]));
        ancestors.push(index);
    }
    let least = weights.iter().max().map_or(0, |most| most.0 / NEGLIGIBLE);
    let mut order: Vec<usize> =
        (0..rows.len()).filter(|&index| weights[index].0 >= least).collect();
    order.sort_by_key(|&index| Reverse(weights[index]));
    order.truncate(MAX_BARS);
    order.sort_unstable();
    order.into_iter().map(|index| &rows[index]).collect()
}
