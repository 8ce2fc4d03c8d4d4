//! Exact statistics of a set of durations.
//!
//! A percentile is by nearest rank: the shortest of the durations that at least that share of them
//! stay within. So each one is a duration that really occurred.

use serde::Serialize;
use utoipa::ToSchema;

use crate::model::Nanos;

/// How many durations there were, and how long. With none, the total and maximum are 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct Lengths {
    pub count: u64,
    pub total_ns: Nanos,
    pub mean_ns: Option<Nanos>,
    pub min_ns: Option<Nanos>,
    pub p25_ns: Option<Nanos>,
    pub p50_ns: Option<Nanos>,
    pub p75_ns: Option<Nanos>,
    pub p90_ns: Option<Nanos>,
    pub p99_ns: Option<Nanos>,
    pub p999_ns: Option<Nanos>,
    pub max_ns: Nanos,
}

impl Lengths {
    pub fn of(lengths: impl IntoIterator<Item = Nanos>) -> Self {
        let mut sorted: Vec<Nanos> = lengths.into_iter().collect();
        sorted.sort_unstable();
        let per_mille = |share: usize| {
            sorted.get((sorted.len() * share).div_ceil(1000).saturating_sub(1)).copied()
        };
        Self {
            min_ns: per_mille(0),
            p25_ns: per_mille(250),
            p50_ns: per_mille(500),
            p75_ns: per_mille(750),
            p90_ns: per_mille(900),
            p99_ns: per_mille(990),
            p999_ns: per_mille(999),
            max_ns: per_mille(1000).unwrap_or_default(),
            ..Self::from_total(sorted.len() as u64, sorted.iter().copied().sum())
        }
    }

    /// What a count and a total alone tell.
    pub fn from_total(count: u64, total: Nanos) -> Self {
        let mean_ns = total.0.checked_div(count).map(Nanos);
        Self { count, total_ns: total, mean_ns, ..Self::default() }
    }

    /// The maximum, where it is known.
    pub fn longest(&self) -> Option<Nanos> {
        self.min_ns.map(|_| self.max_ns)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let lengths = Lengths::of((1..=200).rev().map(Nanos));
        let ranks = [lengths.min_ns, lengths.p25_ns, lengths.p99_ns, lengths.p999_ns];
        assert_eq!(ranks.map(Option::unwrap), [1, 50, 198, 200].map(Nanos));
        assert_eq!((lengths.total_ns, lengths.max_ns), (Nanos(20_100), Nanos(200)));
    }

    #[test]
    fn nothing_has_no_percentiles() {
        let lengths = Lengths::of([]);
        assert_eq!((lengths.mean_ns, lengths.p50_ns, lengths.longest()), (None, None, None));
    }
}
