//! A range divided into columns of nearly equal width.

use crate::analysis::TimeRange;
use crate::model::Nanos;

pub struct Columns {
    /// One more than there are columns.
    edges: Vec<Nanos>,
}

impl Columns {
    /// Fewer than `width` if the range has fewer nanoseconds.
    pub fn new(range: TimeRange, width: u16) -> Self {
        let length = u128::from(range.length().0);
        let count = length.min(width.into()).max(1);
        Self {
            edges: (0..=count)
                .map(|index| range.from + Nanos((length * index / count) as u64))
                .collect(),
        }
    }

    pub fn count(&self) -> usize {
        self.edges.len() - 1
    }

    pub fn whole(&self) -> TimeRange {
        TimeRange { from: self.edges[0], to: self.edges[self.count()] }
    }

    pub fn range(&self, index: usize) -> TimeRange {
        TimeRange { from: self.edges[index], to: self.edges[index + 1] }
    }

    /// The column that holds `at`, or else the nearest.
    pub fn index_of(&self, at: Nanos) -> usize {
        self.edges[1..self.count()].partition_point(|&edge| edge <= at)
    }

    pub fn ranges(&self) -> impl Iterator<Item = TimeRange> {
        (0..self.count()).map(|index| self.range(index))
    }
}
