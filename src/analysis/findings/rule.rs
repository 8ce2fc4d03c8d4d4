//! What the rules are given, and what they hand back.

use std::cmp::Ordering;

use crate::analysis::{Selection, TimeRange};
use crate::model::{Category, Collection, Fidelity, Nanos, Percent, Span, Track};

/// A stretch of a track, held to a budget.
pub struct RuleInput<'a> {
    pub selection: Selection<'a>,
    pub track: &'a Track,
    pub budget: Nanos,
    pub work: Nanos,
    /// The `stw` spans that touch the range.
    pub pauses: Vec<&'a Span>,
    /// The `assist` spans that touch the range.
    pub assists: Vec<&'a Span>,
}

impl<'a> RuleInput<'a> {
    pub fn new(selection: &Selection<'a>, budget: Nanos, work: Nanos) -> Self {
        let (mut pauses, mut assists) = (Vec::new(), Vec::new());
        for span in selection.overlapping_spans() {
            match span.category {
                Category::Stw => pauses.push(span),
                Category::Assist => assists.push(span),
                _ => {}
            }
        }
        Self { selection: *selection, track: selection.track, budget, work, pauses, assists }
    }

    /// The longest delay that a request can bear.
    pub fn slack(&self) -> Nanos {
        self.budget - self.work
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

    pub fn collection_of(&self, span: &Span) -> Option<&'a Collection> {
        span.collection.map(|id| self.track.collection(id))
    }

    /// The pauses of the collections that are `chosen`.
    pub fn pauses_of(&self, chosen: impl Fn(&Collection) -> bool) -> Option<Tally<'a>> {
        let is_chosen = |pause: &&Span| self.collection_of(pause).is_some_and(&chosen);
        Tally::of(self.pauses.iter().copied().filter(is_chosen))
    }

    /// Whether the span is one unbroken delay, and not a total spread over a stretch.
    pub fn is_one_delay(&self, span: &Span) -> bool {
        span.category == Category::Stw
            || self.track.coverage[span.category].fidelity == Fidelity::Measured
    }

    /// How much some spans that each hold up the application matter.
    pub fn weigh(&self, tally: &Tally<'_>) -> Weight {
        let is_too_long = tally.longest.length() > self.slack();
        Weight {
            breaks_budget: is_too_long && self.is_one_delay(tally.longest),
            share: self.share(tally.total).unwrap_or(0.0),
            harm: tally.harm,
        }
    }
}

/// Some spans, of which there is at least one.
#[derive(Clone, Copy)]
pub struct Tally<'a> {
    pub count: usize,
    pub total: Nanos,
    pub harm: f64,
    /// The first of those that took most time.
    pub longest: &'a Span,
}

impl<'a> Tally<'a> {
    pub fn of(spans: impl IntoIterator<Item = &'a Span>) -> Option<Self> {
        let mut spans = spans.into_iter();
        let first = spans.next()?;
        let mut most = time_of(first);
        let mut tally = Self { count: 1, total: most, harm: harm(most), longest: first };
        for span in spans {
            let time = time_of(span);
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

/// The waiting that one delay causes to evenly arriving requests. One twice as long catches twice
/// as many, and holds them twice as long.
pub fn harm(delay: Nanos) -> f64 {
    delay.as_f64().powi(2)
}

/// What findings are ranked by.
#[derive(Clone, Copy, Debug)]
pub struct Weight {
    pub breaks_budget: bool,
    /// The share of the application's time that it costs.
    pub share: f64,
    /// The sum of [`harm`] over its delays.
    pub harm: f64,
}

impl Weight {
    /// For something that costs time, but makes no request miss the budget by itself.
    pub fn of_share(share: f64) -> Self {
        Self { breaks_budget: false, share, harm: 0.0 }
    }

    /// This weight, if it breaks the budget or costs at least `share` of the time.
    pub fn at_least(self, share: f64) -> Option<Self> {
        (self.breaks_budget || self.share >= share).then_some(self)
    }

    /// Those that break the budget rank by their harm, above the rest, which rank by their share.
    pub fn order(self, other: Self) -> Ordering {
        let size = |it: Self| if it.breaks_budget { it.harm } else { it.share };
        self.breaks_budget.cmp(&other.breaks_budget).then(size(self).total_cmp(&size(other)))
    }
}

/// A finding, before it is ranked and given its link.
pub struct Draft {
    pub code: &'static str,
    pub title: String,
    pub evidence: String,
    pub advice: String,
    pub window: TimeRange,
    /// What its link shows of the window, as the page's parameters.
    pub opens: &'static str,
    pub weight: Weight,
}

/// `1 pause`, `3 pauses`
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
