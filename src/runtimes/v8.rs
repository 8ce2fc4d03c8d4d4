//! V8, in Node, Deno and Chromium.

use std::io;

use bytesize::{GIB, MIB};

use super::case::{MORE_ROOM, round_up};
use super::knob::mebibytes;
use super::launch::{GcLines, Launch, NOTE};
use super::{Case, Knob, Limit, Profile, Recipe, Setting, Treatment};
use crate::analysis::findings::{Problem, Words};
use crate::analysis::what_if::{HeapKind, Inapplicable, Layout};
use crate::model::{Collection, CollectionKind, Runtime, Size, Track, Trigger};

/// The highest limit that V8 gives the old space by itself.
const LARGEST_DEFAULT: u64 = 4 * GIB;
/// A heap that grows by less between mark-compacts, in percent, may be near its limit.
const SMALL_GROWTH: u64 = 50;
/// The growth that is advised, in percent. A small heap may grow by more, up to [`AMPLE_ROOM`].
const GROWTH: (u64, u64) = (200, 600);
const AMPLE_ROOM: u64 = GIB;

pub struct V8;

const SEMI_SPACE: Knob = Knob {
    limit: Limit::Young,
    label: "Semi-space",
    prefixes: &["--max-semi-space-size=", "--max_semi_space_size="],
    example: "32",
    read: |text| text.parse::<u64>().ok()?.checked_mul(MIB),
    write: |bytes| mebibytes(bytes).to_string(),
};

const OLD_SPACE: Knob = Knob {
    limit: Limit::Old,
    label: "Old space limit",
    prefixes: &["--max-old-space-size=", "--max_old_space_size="],
    example: "4096",
    ..SEMI_SPACE
};

const TRACE_GC: GcLines = GcLines {
    name: "node",
    starts: &["[#] # ms: pause=", "[#] # ms: GC: {"],
    ends: &[""],
    position: |_| None,
};

impl Profile for V8 {
    fn covers(&self, track: &Track) -> bool {
        track.collector.runtime() == Runtime::V8
    }

    fn words(&self, _: &Track) -> Words {
        const NAME_VALUE: &str = "Record with --trace-gc-nvp.";
        Words {
            assists: "Incremental marking",
            young_collection: "Scavenge",
            full_collection: "Mark-compact",
            large_objects: "Large object space",
            forecasts_young_pauses: true,
            record_heap_sizes: NAME_VALUE,
            record_generations: NAME_VALUE,
            record_phases: NAME_VALUE,
            record_pause_model: Some(NAME_VALUE),
            ..Words::NEUTRAL
        }
    }

    fn knobs(&self) -> &'static [Knob] {
        &[SEMI_SPACE, OLD_SPACE]
    }

    fn ignored_settings(&self) -> &'static [&'static str] {
        &["--min-semi-space-size=", "--min_semi_space_size="]
    }

    fn heap_kind(&self, _: &Track) -> Option<HeapKind> {
        Some(HeapKind::Generational(Layout::SemiSpaces))
    }

    /// Trace events show more, but Node holds them in memory, and a signal or a crash loses them.
    fn prepare(&self, launch: &mut Launch) -> io::Result<()> {
        if launch.writes_own_files() || launch.runs("go") {
            return Ok(());
        }
        launch.gc_lines.push(TRACE_GC);
        launch.captures_stdout = true;
        launch.set("MMUSCOPE_NODE_NOTE", launch.file(&format!("node.{NOTE}")));
        let script = launch.script("trace-gc.cjs", include_str!("trace-gc.cjs"))?;
        launch.append("NODE_OPTIONS", " ", &format!("--require \"{script}\""));
        Ok(())
    }

    fn recipes(&self) -> &'static [Recipe] {
        &[Recipe {
            title: "Node",
            command: "node --trace-gc --trace-gc-nvp app.js > gc.log",
            note: "Trace events also work, and place marking and sweeping in time.",
        }]
    }

    fn other_settings(&self, track: &Track) -> Vec<Setting> {
        let limit = |bytes| Setting::stated("Heap limit", format!("heap limit {}", Size(bytes)));
        Vec::from_iter(track.settings.max_heap.map(limit))
    }

    fn treat(&self, case: &Case<'_>) -> Option<Treatment> {
        Some(match case.problem {
            Problem::ExplicitCollections { .. } => Treatment::advice(
                "Remove the calls to gc(), and the --expose-gc flag that allows them.",
            ),
            Problem::ToolCollections { .. } => Treatment::advice(
                "A heap snapshot or the inspector asked for these, so the heap's size is not the \
                 cause. Take snapshots of a process that serves no traffic: writing one blocks \
                 the thread for far longer than its collections.",
            ),
            Problem::GrowingHeap => Treatment::for_a_leak(
                "two heap snapshots, taken with --heapsnapshot-signal=SIGUSR2",
            ),
            Problem::LongPauses { kind: Some(CollectionKind::Young) } => shorter_scavenges(case),
            Problem::LongPauses { .. }
            | Problem::LongMarkingSteps
            | Problem::IncrementalMarking
            | Problem::BackToBackCycles
            | Problem::FullCollections { trigger: Trigger::Ordinary } => fewer_mark_compacts(case)?,
            problem if problem.is_frequency() && is_mostly_old(case) => fewer_mark_compacts(case)?,
            problem if problem.is_frequency() => {
                fewer_scavenges(case).or_else(|| fewer_mark_compacts(case))?
            }
            _ => return None,
        })
    }
}

/// Whether mark-compacts pause the program for longer than scavenges.
fn is_mostly_old(case: &Case<'_>) -> bool {
    let signed = |it: &Collection| match it.kind {
        CollectionKind::Young => -(it.end - it.start).as_f64(),
        _ => (it.end - it.start).as_f64(),
    };
    case.selection.collections().iter().map(signed).sum::<f64>() > 0.0
}

/// V8 rounds a semi-space up to a power of two, and grows it only while much survives.
fn fewer_scavenges(case: &Case<'_>) -> Option<Treatment> {
    let limits = |size: u64| SEMI_SPACE.limit.at(size.next_power_of_two());
    let (present, size) = (case.young_size()?, case.larger_young(limits)?.next_power_of_two());
    let refusal = case.model.and_then(|model| model.predict(&limits(size)).err());
    if matches!(refusal, Some(Inapplicable::AllocatesOld(_))) {
        return None;
    }
    let reason = format!("A semi-space of about {} fills too often.", Size(round_up(present)));
    if let Some(longest) = case.pause_over_budget(&limits(size)) {
        return Some(Treatment::keep_young_size_for_budget(&reason, longest));
    }
    let least = format!("--min-semi-space-size={}", mebibytes(size));
    // Unless the old space has room for a whole semi-space, every scavenge becomes a mark-compact.
    let needed = round_up(case.live()?.saturating_add(size).saturating_mul(4));
    let old = old_limit(case)
        .map_or(Some(needed.max(LARGEST_DEFAULT)), |limit| (limit < needed).then_some(needed));
    let treatment = (case.prescribe(&limits(size), reason))
        .also_set([least])
        .also_set(old.map(|size| OLD_SPACE.spell(size)))
        .and(if old.is_some() { "The old space's limit must leave room for it." } else { "" });
    Some(case.with_pauses_checked(treatment))
}

fn old_limit(case: &Case<'_>) -> Option<u64> {
    case.present().old.or(case.selection.track.settings.max_heap)
}

fn shorter_scavenges(case: &Case<'_>) -> Treatment {
    let reason = "A scavenge grows with what survives it, which a smaller semi-space bounds.";
    let limits = |size: u64| SEMI_SPACE.limit.at(1 << size.ilog2());
    match case.smaller_young(MIB, limits) {
        Some(size) => case.with_pauses_checked(case.prescribe(&limits(size), reason)),
        None => Treatment::advice("No size of the semi-space makes these scavenges short enough.")
            .and(case.beyond_settings("hold fewer new objects at a time")),
    }
}

/// V8 lets the old space grow by a factor, and at most half way to its limit. A low limit also
/// keeps the factor low, so a higher limit alone may gain little.
fn fewer_mark_compacts(case: &Case<'_>) -> Option<Treatment> {
    let is_old = |it: &Collection| it.kind != CollectionKind::Young;
    let old = || case.selection.collections().iter().filter(|it| is_old(it));
    if 2 * old().filter(|it| it.trigger == Trigger::ExternalMemory).count() > old().count() {
        return Some(Treatment::advice(
            "Memory outside the heap sets off most mark-compacts, so no heap setting helps. Reuse \
             Buffers and ArrayBuffers.",
        ));
    }
    let sizes = |it: &Collection| it.heap.filter(|_| is_old(it));
    let live = case.usual(|it| Some(sizes(it)?.after.max(MIB)))?;
    let reached = case.usual(|it| Some(sizes(it)?.before))?;
    let growth = reached.saturating_sub(live).saturating_mul(100) / live;
    let most = GROWTH.1.max(AMPLE_ROOM * 100 / live);
    let percent = growth.saturating_mul(MORE_ROOM).clamp(GROWTH.0, most).next_multiple_of(50);
    let room = live.saturating_mul(percent) / 100;
    let needed = round_up(live.saturating_add(room.saturating_mul(2)));
    let (raised, why) = match old_limit(case) {
        Some(limit) if limit < needed => {
            (Some(needed), format!(" Its limit is about {}.", Size(limit)))
        }
        // An unknown limit is never set below what it may be by default.
        None if growth < SMALL_GROWTH => {
            (Some(needed.max(LARGEST_DEFAULT)), " It may be near its limit.".to_owned())
        }
        None => (None, format!(" Keep {} at {} or more.", OLD_SPACE.name(), mebibytes(needed))),
        Some(_) => (None, String::new()),
    };
    let reason = format!(
        "The live data is {}, and the heap grows to only {} before it is marked again.{why} Expect \
         it to grow to {}, and mark-compacts to be that much rarer.",
        Size(live),
        Size(reached),
        Size(live.saturating_add(room))
    );
    let memory = live.saturating_add(room).saturating_sub(reached);
    let treatment = match growth < percent / 2 {
        true => Treatment::set(raised.map(|size| OLD_SPACE.spell(size)), reason)
            .also_set([format!("--heap-growing-percent={percent}")])
            .expecting(None, Some(memory)),
        false => Treatment::advice(
            "The heap already grows far between mark-compacts. Keep new objects for less long, so that they die young.",
        ),
    };
    Some(treatment.and(case.beyond_settings(
        "each mark-compact grows with the live objects, so keep fewer, or move large data into \
         Buffers or worker threads",
    )))
}
