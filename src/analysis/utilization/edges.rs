//! The instants at which utilization can change, in time order.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use crate::analysis::cancel::checkpoint;
use crate::model::{Nanos, ProcessorCount, Span};

/// What happens at an edge. Each span comes with its place among those given.
#[derive(Clone, Copy, Debug)]
pub enum Change<'a> {
    Begin(usize, &'a Span),
    End(usize, &'a Span),
    Processors(u32),
}

struct Open<'a>(usize, &'a Span);

/// Calls `visit` at each edge of the `spans`, which come in the order of their starts, and at each
/// change of `processors` up to the last such edge.
#[inline]
pub fn edges<'a>(
    spans: impl Iterator<Item = &'a Span>,
    processors: &[ProcessorCount],
    mut visit: impl FnMut(Nanos, Change<'a>),
) {
    let mut resizes = processors.iter().peekable();
    let mut reach = |at: Nanos, change: Change<'a>| {
        while let Some(resize) = resizes.next_if(|resize| resize.at <= at) {
            visit(resize.at, Change::Processors(resize.count));
        }
        visit(at, change);
    };
    let mut open: BinaryHeap<Reverse<Open<'a>>> = BinaryHeap::new();
    for (place, span) in spans.enumerate() {
        checkpoint();
        while let Some(&Reverse(Open(place, ended))) =
            open.peek().filter(|first| first.0.1.end <= span.start)
        {
            open.pop();
            reach(ended.end, Change::End(place, ended));
        }
        reach(span.start, Change::Begin(place, span));
        open.push(Reverse(Open(place, span)));
    }
    while let Some(Reverse(Open(place, ended))) = open.pop() {
        reach(ended.end, Change::End(place, ended));
    }
}

impl Ord for Open<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.1.end.cmp(&other.1.end)
    }
}

impl PartialOrd for Open<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Open<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.1.end == other.1.end
    }
}

impl Eq for Open<'_> {}
