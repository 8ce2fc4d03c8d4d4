//! What a recording was set to keep, and so how well it shows each category.
//!
//! No event of some kind means either that nothing happened or that nothing was recorded. Only
//! `jdk.ActiveSetting` tells which; without it, a kind that never appears counts as absent.

use rustc_hash::FxHashMap;

use super::kind::{EventKind, Level};
use super::record::Record;
use crate::model::{Collector, Coverage, Nanos, PerCategory};

pub const PAUSES: EventKind = EventKind::Phase(Level::Pause);

#[derive(Default)]
pub struct EventSettings(FxHashMap<EventKind, Setting>);

/// One kind of event over a whole run, in which settings can change.
#[derive(Clone, Copy, Default)]
struct Setting {
    was_on: bool,
    was_off: bool,
    /// The highest that it had. Shorter events are dropped.
    threshold: Nanos,
}

impl EventSettings {
    pub fn note_event(&mut self, kind: EventKind) {
        self.0.entry(kind).or_default().was_on = true;
    }

    pub fn note_setting(&mut self, event: &Record) {
        let class = event.integer("id").and_then(|id| event.schema.class(id).ok());
        let Some(kind) = class.and_then(|class| class.event) else { return };
        let setting = self.0.entry(kind).or_default();
        match (event.text("name"), event.text("value")) {
            (Some("enabled"), Some("true")) => setting.was_on = true,
            (Some("enabled"), Some("false")) => setting.was_off = true,
            (Some("threshold"), Some("infinity")) => setting.was_off = true,
            (Some("threshold"), Some(value)) => {
                setting.threshold = setting.threshold.max(value.parse().unwrap_or_default());
            }
            _ => {}
        }
    }

    pub fn was_on(&self, kind: EventKind) -> bool {
        self.0.get(&kind).is_some_and(|setting| setting.was_on)
    }

    /// All but `assist`, which depends on the stalls themselves.
    pub fn coverage(&self, collector: Collector) -> PerCategory<Coverage> {
        PerCategory {
            stw: self.coverage_of(PAUSES, "jdk.GCPhasePause"),
            background: self.background(collector),
            assist: Coverage::default(),
            sweep: Coverage::NOT_APPLICABLE,
            safepoint: self.safepoints(),
        }
    }

    fn background(&self, collector: Collector) -> Coverage {
        if matches!(collector, Collector::Serial | Collector::Parallel) {
            return Coverage::NOT_APPLICABLE;
        }
        match self.coverage_of(EventKind::Phase(Level::Concurrent), "jdk.GCPhaseConcurrent") {
            whole if whole == Coverage::MEASURED => Coverage::estimated(
                "A recording gives the wall time of concurrent phases, not their CPU time.",
            ),
            partial => partial,
        }
    }

    /// A safepoint's end is that of its last event or, near enough, that of its operation.
    fn safepoints(&self) -> Coverage {
        let events = "jdk.SafepointBegin, jdk.SafepointEnd and jdk.ExecuteVMOperation";
        let [begin, end, operation] =
            [EventKind::SafepointBegin, EventKind::SafepointEnd, EventKind::Operation]
                .map(|kind| self.coverage_of(kind, events));
        let rank = |coverage: &Coverage| coverage.fidelity.doubt();
        std::cmp::max_by_key(begin, std::cmp::min_by_key(end, operation, rank), rank)
    }

    pub fn coverage_of(&self, kind: EventKind, events: &str) -> Coverage {
        let remedy = format!("with {events} enabled at a threshold of 0 ms");
        match self.0.get(&kind).copied().unwrap_or_default() {
            Setting { was_on: false, .. } => Coverage::absent(format!("Record {remedy}.")),
            Setting { was_off: true, .. } => Coverage::estimated(format!(
                "Only part of the run was recorded: record all of it {remedy}."
            )),
            Setting { threshold: Nanos::ZERO, .. } => Coverage::MEASURED,
            Setting { threshold, .. } => Coverage::estimated(format!(
                "Events under {threshold} were dropped: record {remedy}."
            )),
        }
    }
}
