//! What to change about a symptom, and what to expect of the change.

use serde::Serialize;
use utoipa::ToSchema;

use crate::analysis::findings::counted;
use crate::analysis::what_if::{Estimate, Outcome};
use crate::model::{Count, Nanos, Size};

/// What to change.
#[derive(Clone, Debug, Default)]
pub struct Treatment {
    /// Where the runtime's users know the problem by another name.
    pub title: Option<&'static str>,
    /// Ready to append to the command line or the environment.
    pub settings: Vec<String>,
    /// The sentences between the settings and what to expect of them.
    advice: String,
    pub expected: Option<Expected>,
    /// The same figures as recorded.
    now: Expected,
    /// The sentences after them.
    remarks: String,
}

/// What the range's allocation should cost with a finding's settings, by the `what-if` model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct Expected {
    pub collections: Option<u64>,
    pub full_collections: Option<u64>,
    /// Collections during which the program waits for memory.
    pub stalls: Option<u64>,
    pub gc_time_ns: Option<Nanos>,
    pub longest_pause_ns: Option<Nanos>,
    pub extra_memory_bytes: Option<u64>,
}

impl Treatment {
    /// Advice that no setting goes with.
    pub fn advice(advice: impl Into<String>) -> Self {
        Self { advice: advice.into(), ..Self::default() }
    }

    /// Settings that no heap model sizes. `advice` gives their gain and their cost.
    pub fn set(settings: impl IntoIterator<Item: Into<String>>, advice: impl Into<String>) -> Self {
        Self::advice(advice).also_set(settings)
    }

    /// No setting helps: `evidence` is what to compare.
    pub fn for_a_leak(evidence: &str) -> Self {
        Self::advice(format!(
            "Unless the program is still warming up, this is a leak, and more memory only delays \
             the end. Compare {evidence}."
        ))
    }

    /// A larger young generation does not help: `reason` is what is wrong with the present one.
    pub fn keep_young_size(reason: &str, drawback: &str) -> Self {
        Self::advice(format!(
            "{reason} A larger one {drawback}. Allocate less, or keep new objects for a shorter time."
        ))
    }

    /// [`Self::keep_young_size`], because a larger one's `longest` pause would miss the budget.
    pub fn keep_young_size_for_budget(reason: &str, longest: Nanos) -> Self {
        let drawback = format!("would bring pauses of about {longest}, which miss the budget");
        Self::keep_young_size(reason, &drawback)
    }

    pub fn also_set(mut self, settings: impl IntoIterator<Item: Into<String>>) -> Self {
        self.settings.extend(settings.into_iter().map(Into::into));
        self
    }

    /// Adds a sentence, which may be empty.
    pub fn and(mut self, sentence: impl AsRef<str>) -> Self {
        let text = if self.expected.is_some() { &mut self.remarks } else { &mut self.advice };
        *text = format!("{text} {}", sentence.as_ref()).trim().to_owned();
        self
    }

    pub fn titled(self, title: &'static str) -> Self {
        Self { title: Some(title), ..self }
    }

    /// Whether the trouble that comes of too little room is expected to go on.
    pub fn leaves_fallbacks(&self) -> bool {
        self.expected.is_some_and(|it| it.full_collections.max(it.stalls) > Some(0))
    }

    /// Adds what a model gives, as it is `now` and as `predicted`, and the cost in memory.
    pub fn expecting(self, outcomes: Option<(Outcome, Outcome)>, memory: Option<u64>) -> Self {
        let figures = outcomes.map(|(now, new)| (Expected::of(&now), Expected::of(&new)));
        let (now, new) = figures.unwrap_or_default();
        let expected = Some(Expected { extra_memory_bytes: memory, ..new });
        Self { expected: expected.filter(|it| *it != Expected::default()), now, ..self }
    }

    pub(super) fn text(&self) -> String {
        let expected = self.expected.unwrap_or_default();
        let sentences = [
            (!self.settings.is_empty()).then(|| format!("Set {}.", self.settings.join(" "))),
            Some(self.advice.clone()),
            expected.collections.map(|_| expected.against(&self.now)),
            expected.extra_memory_bytes.map(|bytes| match bytes {
                0 => "It takes no more memory.".to_owned(),
                _ => format!("It takes up to {} more memory.", Size(bytes)),
            }),
            Some(self.remarks.clone()),
        ];
        sentences.into_iter().flatten().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(" ")
    }
}

impl Expected {
    fn of(outcome: &Outcome) -> Self {
        let count = |estimate: Estimate| estimate.predicted.round() as u64;
        Self {
            collections: Some(count(outcome.collections)),
            full_collections: outcome.full_collections.map(count),
            stalls: outcome.stalls.map(count),
            gc_time_ns: Some(Nanos::from_f64(outcome.gc_time.predicted)),
            longest_pause_ns: Some(Nanos::from_f64(outcome.longest_pause.predicted)),
            extra_memory_bytes: None,
        }
    }

    /// `Expect about 12 collections (now 140), none of them full (now 9), and …`
    fn against(&self, now: &Self) -> String {
        let some = |what: &str, new: Option<u64>, now: Option<u64>| {
            let (new, now) = new.zip(now).filter(|&both| both != (0, 0))?;
            let new = if new == 0 { "none".to_owned() } else { Count(new).to_string() };
            Some(format!("{new} of them {what} (now {})", Count(now)))
        };
        let all = self.collections.zip(now.collections).map(|(new, now)| {
            format!("{} (now {})", counted(new as usize, "collection"), Count(now))
        });
        let time = self.gc_time_ns.zip(now.gc_time_ns);
        let longest = self.longest_pause_ns.zip(now.longest_pause_ns);
        let parts = [
            all,
            some("full", self.full_collections, now.full_collections),
            some("with stalls", self.stalls, now.stalls),
            time.map(|(new, now)| format!("{new} of GC time (now {now})")),
            (longest.filter(|(new, now)| new != now))
                .map(|(new, now)| format!("a longest pause of {new} (now {now})")),
        ];
        format!("Expect about {}.", parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}
