//! The name-value records of `--trace-gc-nvp`, which newer trace events carry too.
//!
//! ```text
//! Node 20  pause=16.3 mutator=16.6 gc=s reduce_memory=0 scavenge=16.28 scavenge.roots=0.05 …
//! Node 26  {"pause":7.723,"mutator":5.363,"gc":"s","reduce_memory":false,"scavenge":7.688,…}
//! ```
//!
//! The keys change with every version, so a scope is told from a size or a counter by the shape
//! of its name and value, and not by a list.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::report::{Figures, Report, Scope, printed_marking};
use crate::model::{
    Copying, Details, Generations, HeapChange, IncrementalMarking, Nanos, PhaseRole, Speed,
};
use crate::read::text::Decimal;

const SPEEDS: [(&str, Speed); 5] = [
    ("scavenge_throughput", Speed::YoungCollection),
    ("incremental_marking_throughput", Speed::Marking),
    ("compaction_speed", Speed::Compaction),
    ("new_space_allocation_throughput", Speed::YoungAllocation),
    ("allocation_throughput", Speed::Allocation),
];

/// Reads `pause=8.2 mutator=91.9 gc=s …`.
pub fn from_pairs(mut text: &str) -> Option<Report<'_>> {
    let mut pairs = Vec::with_capacity(128);
    while let Some((key, rest)) = text.split_once('=') {
        // A number ends its pair, since some lack the space: `…process=0.00scavenge.parallel=1.00`.
        let (value, after) = match Decimal::take(rest) {
            Some((number, after)) => {
                let has_fraction = rest[..rest.len() - after.len()].contains(['.', ',']);
                let may_be_time = (has_fraction || key == " clear") && !after.starts_with('%');
                (Value::Number { number: number.as_f64(), may_be_time }, after)
            }
            None => {
                let (word, after) = rest.split_at(rest.find(' ').unwrap_or(rest.len()));
                (Value::Word(word), after)
            }
        };
        pairs.push((key.rsplit([' ', '%']).next().unwrap_or(key), value));
        text = after;
    }
    Record { pairs }.report()
}

/// Reads `{"pause":1.731,"mutator":19.89,"gc":"s",…}`.
pub fn from_json(text: &str) -> Option<Report<'_>> {
    let mut objects = serde_json::Deserializer::from_str(text).into_iter();
    let object: BTreeMap<&str, &RawValue> = objects.next()?.ok()?;
    let pairs = object.into_iter().map(|(key, value)| match value.get().parse::<f64>() {
        Ok(number) if number.is_finite() => (key, Value::Number { number, may_be_time: true }),
        _ => (key, Value::Word(value.get().trim_matches('"'))),
    });
    Record { pairs: pairs.collect() }.report()
}

#[derive(Clone, Copy)]
enum Value<'a> {
    Number { number: f64, may_be_time: bool },
    Word(&'a str),
}

struct Record<'a> {
    pairs: Vec<(&'a str, Value<'a>)>,
}

impl<'a> Record<'a> {
    fn report(&self) -> Option<Report<'a>> {
        let pause = self.time(&["pause"])?;
        let name = match self.word("gc")? {
            "s" => "Scavenge",
            "ms" => "Mark-sweep",
            "mc" => "Mark-Compact",
            "mmc" => "Minor Mark-Compact",
            "mms" => "Minor Mark-Sweep",
            other => other,
        };
        let mut report = Report {
            name,
            cause: self.word("reason"),
            pause,
            marking: self.marking(),
            scopes: self.scopes(pause),
            figures: Figures::default(),
        };
        // The ratios follow the sizes, so a line without them may have been cut inside a size.
        if self.number(&["promotion_ratio"]).is_some() {
            report.figures = self.figures(report.is_young());
        }
        Some(report)
    }

    fn marking(&self) -> Option<IncrementalMarking> {
        let finalization_steps =
            self.count(&["incremental_finalize_steps_count", "finalization_steps_count"]);
        printed_marking(IncrementalMarking {
            duration: self.time(&["incremental", "steps_took"])?,
            steps: self.count(&["incremental_steps_count", "steps_count"]),
            longest_step: self.time(&["incremental_longest_step", "longest_step"]),
            finalization_steps,
            finalization_duration: finalization_steps
                .and(self.time(&["incremental.finalize", "finalization_steps_took"])),
            wall_time: self.time(&["incremental_walltime_duration"]),
        })
    }

    fn scopes(&self, pause: Nanos) -> Vec<Scope<'a>> {
        let scope = |&(name, value): &(&'a str, Value)| {
            let Value::Number { number, may_be_time: true } = value else { return None };
            let (role, duration) = (role_of(name), from_millis(number));
            // An unknown size would pass for a time, but for being far longer than the pause.
            let is_plausible = role != PhaseRole::Pause
                || name.contains('.')
                || duration <= pause + pause + Nanos::from_millis(1);
            (names_a_scope(name) && is_plausible).then_some(Scope { name, role, duration })
        };
        self.pairs.iter().filter_map(scope).collect()
    }

    fn figures(&self, is_young: bool) -> Figures {
        let change = |before: &[&str], after: &[&str]| {
            Some(HeapChange { before: self.count(before)?, after: self.count(after)? })
        };
        let heap = change(
            &["total_size_before", "start_object_size"],
            &["total_size_after", "end_object_size"],
        );
        let speed = |&(key, speed): &(&str, Speed)| {
            self.number(&[key]).filter(|&value| value > 0.0).map(|value| (speed, value))
        };
        let copying = if is_young { self.scavenge(heap) } else { self.compaction() };
        let generations =
            copying.as_ref().and_then(|it| generations(it, heap?)).unwrap_or_default();
        Figures {
            heap,
            committed: change(&["start_memory_size"], &["end_memory_size"]),
            allocated: self.count(&["allocated"]),
            details: Details { copying, generations },
            speeds: SPEEDS.iter().filter_map(speed).collect(),
        }
    }

    fn scavenge(&self, heap: Option<HeapChange>) -> Option<Copying> {
        let promoted = self.count(&["promoted"])?;
        let survivors =
            promoted.saturating_add(self.count(&["new_space_survived", "semi_space_copied"])?);
        let stayed = ["new_space_survive_rate_", "new_space_survive_rate", "semi_space_copy_rate"];
        let percent = self.number(&["promotion_ratio"])? + self.number(&stayed).unwrap_or(0.0);
        // Percentages have one decimal, too few to divide by when little survives.
        let young = if percent >= 5.0 {
            Some((survivors as f64 * 100.0 / percent) as u64)
        } else {
            heap.map(|heap| heap.before.saturating_sub(heap.after).saturating_add(survivors))
        };
        Some(Copying {
            eden: young,
            young_before: young,
            copied: Some(survivors),
            promoted: Some(promoted),
            evacuation_time: self.time(&["scavenge", "evacuate"]),
            ..Copying::default()
        })
    }

    fn compaction(&self) -> Option<Copying> {
        Some(Copying {
            promoted: Some(self.count(&["promoted"])?),
            marking_time: self.time(&["mark"]),
            evacuation_time: self.time(&["evacuate.copy"]),
            update_time: self.time(&["evacuate.update_pointers"]),
            ..Copying::default()
        })
    }

    fn value(&self, key: &str) -> Option<Value<'a>> {
        self.pairs.iter().find(|pair| pair.0 == key).map(|pair| pair.1)
    }

    fn word(&self, key: &str) -> Option<&'a str> {
        match self.value(key)? {
            Value::Word(word) if !word.is_empty() => Some(word),
            _ => None,
        }
    }

    /// The number under whichever of these names the version uses.
    fn number(&self, keys: &[&str]) -> Option<f64> {
        keys.iter().find_map(|key| match self.value(key)? {
            Value::Number { number, .. } => Some(number),
            Value::Word(_) => None,
        })
    }

    fn count(&self, keys: &[&str]) -> Option<u64> {
        self.number(keys).map(|number| number as u64)
    }

    fn time(&self, keys: &[&str]) -> Option<Nanos> {
        self.number(keys).map(from_millis)
    }
}

/// What a scavenge copied and did not promote is young. The rest of the heap is old.
fn generations(scavenge: &Copying, heap: HeapChange) -> Option<Generations> {
    let before = scavenge.young_before?.min(heap.before);
    let after = scavenge.copied?.saturating_sub(scavenge.promoted?).min(heap.after);
    let old = HeapChange { before: heap.before - before, after: heap.after - after };
    let young = HeapChange { before, after };
    Some(Generations { young: Some(young), old: Some(old), ..Generations::default() })
}

fn from_millis(millis: f64) -> Nanos {
    Nanos::from_f64(millis * 1e6)
}

fn names_a_scope(key: &str) -> bool {
    if key.contains('.') {
        return !key.contains("steps_") && !key.ends_with("_count");
    }
    let is_no_scope = |word| {
        matches!(word, "pause" | "mutator" | "duration" | "step" | "steps")
            || matches!(word, "count" | "chunks" | "pages" | "nodes" | "epoch")
            || matches!(word, "size" | "bytes" | "capacity" | "limit" | "memory")
            || matches!(word, "allocated" | "promoted" | "survived" | "copied")
            || matches!(word, "throughput" | "speed" | "rate" | "ratio")
    };
    !key.is_empty() && !key.split('_').any(is_no_scope)
}

fn role_of(key: &str) -> PhaseRole {
    match key.strip_prefix("background.") {
        Some("mark" | "sweep" | "unmapper" | "array_buffer_free" | "store_buffer") => {
            PhaseRole::Concurrent
        }
        Some(_) => PhaseRole::WorkerSum,
        None if key.starts_with("incremental") => PhaseRole::Application,
        None => PhaseRole::Pause,
    }
}

/// Whether the scope `child` is a part of `parent`. Dots say so, except in Node 6's scavenges.
pub fn is_part_of(child: &str, parent: &str) -> bool {
    child.strip_prefix(parent).is_some_and(|rest| rest.starts_with('.'))
        || parent == "scavenge"
            && matches!(
                child,
                "old_new" | "weak" | "roots" | "code" | "semispace" | "object_groups"
            )
}
