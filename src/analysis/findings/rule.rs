//! What the rules are given, and how they add up delays.

use super::fallbacks::is_fallback;
use super::requested::is_requested;
use super::symptom::{Weight, harm};
use crate::analysis::requests::is_one_delay;
use crate::analysis::{Selection, TimeRange};
use crate::model::{AssistKind, Category, Collection, Count, Nanos, Percent, Span, Track};

/// A delay that is trouble at any budget.
const ALWAYS_TOO_LONG: Nanos = Nanos::from_secs(1);

/// A stretch of a track, held to a budget.
pub struct RuleInput<'a> {
    pub selection: Selection<'a>,
    pub track: &'a Track,
    /// The latency that a request may take, and its work.
    pub budget: Option<(Nanos, Nanos)>,
    /// The pauses of collections that are routine.
    pub ordinary_pauses: Vec<&'a Span>,
    /// The pauses of collections that were asked for, or that the collector fell back on.
    other_pauses: Vec<&'a Span>,
    assists: Vec<&'a Span>,
}

impl<'a> RuleInput<'a> {
    pub fn new(selection: &Selection<'a>, budget: Option<(Nanos, Nanos)>) -> Self {
        let track = selection.track;
        let (mut ordinary_pauses, mut other_pauses, mut assists) = (vec![], vec![], vec![]);
        let is_unusual = |it: &Collection| is_fallback(it, track) || is_requested(it);
        for span in selection.overlapping_spans() {
            match span.category {
                Category::Stw
                    if span.collection.is_some_and(|id| is_unusual(track.collection(id))) =>
                {
                    other_pauses.push(span);
                }
                Category::Stw => ordinary_pauses.push(span),
                Category::Assist => assists.push(span),
                _ => {}
            }
        }
        Self { selection: *selection, track, budget, ordinary_pauses, other_pauses, assists }
    }

    /// The longest delay that a request can bear.
    pub fn slack(&self) -> Nanos {
        self.budget.map_or(ALWAYS_TOO_LONG, |(budget, work)| budget - work)
    }

    /// `time` as a share of the range; unknown where the file has no times.
    pub fn share(&self, time: Nanos) -> Option<f64> {
        let is_placed = self.track.is_placed();
        time.share_of(self.selection.range.length()).filter(|_| is_placed)
    }

    /// `48 ms (1.6% of the time)`
    pub fn time_and_share(&self, time: Nanos) -> String {
        match self.share(time) {
            Some(share) => format!("{time} ({} of the time)", Percent(share.min(1.0))),
            None => time.to_string(),
        }
    }

    /// `, at DATE`, or nothing for a track without dates.
    pub fn at(&self, time: Nanos) -> String {
        let clock = self.selection.clock;
        let is_dated = clock.start.is_some() && self.track.is_placed();
        if is_dated { format!(", at {}", clock.label(time)) } else { String::new() }
    }

    pub fn collection_of(&self, span: &Span) -> Option<&'a Collection> {
        span.collection.map(|id| self.track.collection(id))
    }

    pub fn pauses(&self) -> impl Iterator<Item = &'a Span> {
        self.other_pauses.iter().chain(&self.ordinary_pauses).copied()
    }

    /// The pauses of those collections outside the routine that are `chosen`.
    pub fn unusual_pauses(
        &self,
        chosen: impl Fn(&Collection) -> bool,
    ) -> impl Iterator<Item = &'a Span> {
        let pauses = self.other_pauses.iter().copied();
        pauses.filter(move |pause| self.collection_of(pause).is_some_and(&chosen))
    }

    pub fn assists_of(&self, kinds: &[AssistKind]) -> Option<Tally> {
        let is_chosen = |span: &&Span| span.assist.is_some_and(|kind| kinds.contains(&kind));
        self.tally(self.assists.iter().copied().filter(is_chosen))
    }

    /// The part of a span that a request of the range can meet: none starts before the range.
    pub fn clipped(&self, span: &Span) -> Span {
        Span { start: span.start.max(self.selection.range.from), ..*span }
    }

    pub fn tally<'s>(&self, spans: impl IntoIterator<Item = &'s Span>) -> Option<Tally> {
        Tally::of(spans.into_iter().map(|span| self.clipped(span)))
    }

    /// How much some spans that each hold up the application matter.
    pub fn weigh(&self, tally: &Tally) -> Weight {
        let is_too_long = tally.longest.length() > self.slack();
        Weight {
            breaks_budget: is_too_long && is_one_delay(self.track, &tally.longest),
            share: self.share(tally.total).unwrap_or(0.0),
            harm: tally.harm,
        }
    }

    /// `3 full collections paused the program for 90 ms (3% of the time). The longest took 40 ms.`
    pub fn paused(&self, subject: &str, tally: &Tally) -> String {
        let (time, at) = (self.time_and_share(tally.total), self.at(tally.longest.start));
        match tally.count {
            1 => format!("{subject} paused the program for {time}{at}."),
            _ => format!(
                "{subject} paused the program for {time}. The longest pause took {}{at}.",
                tally.longest.length()
            ),
        }
    }

    /// ` (logged as "CAUSE")` for the span's collection, or nothing.
    pub fn logged_cause(&self, span: &Span) -> String {
        let cause = self.collection_of(span).and_then(|collection| collection.cause);
        cause.map(|it| format!(" (logged as \"{}\")", self.track.names[it])).unwrap_or_default()
    }
}

/// Some spans, of which there is at least one.
#[derive(Clone, Copy)]
pub struct Tally {
    pub count: usize,
    pub total: Nanos,
    pub harm: f64,
    /// The first of those that took most time.
    pub longest: Span,
}

impl Tally {
    pub fn of(mut spans: impl Iterator<Item = Span>) -> Option<Self> {
        let first = spans.next()?;
        let mut most = time_of(&first);
        let mut tally = Self { count: 1, total: most, harm: harm(most), longest: first };
        for span in spans {
            let time = time_of(&span);
            tally.count += 1;
            tally.total += time;
            tally.harm += harm(time);
            if time > most {
                (most, tally.longest) = (time, span);
            }
        }
        Some(tally)
    }

    pub fn window(&self) -> TimeRange {
        TimeRange { from: self.longest.start, to: self.longest.end }
    }
}

fn time_of(span: &Span) -> Nanos {
    if span.intensity == 1.0 { span.length() } else { span.processor_time() }
}

/// `1 pause`, `3,000 pauses`
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", Count::from(count), if count == 1 { "" } else { "s" })
}
