//! One process's cycles, laid out in time.
//!
//! A line gives the cycle's start and the lengths of its three parts, which follow one another.
//! That places both pauses. Assists and workers are only totals, and are spread over the marking.

use super::line::{Heap, Line, Marking};
use crate::model::{
    Affects, AssistKind, Category, Collection, CollectionId, CollectionKind, Coverage, HeapChange,
    HeapSample, LimitExceeded, Nanos, PerCategory, Placement, ProcessorCount, Span, Track,
    TrackBuilder, Trigger, Workers,
};
use crate::read::go::phases::Phase;
use crate::read::go::{CYCLE, MARK_ASSIST, MARK_TERMINATION, SWEEP_TERMINATION, new_track};

const ADVICE: &str = "Record an execution trace with runtime/trace or /debug/pprof/trace.";

/// Starts are cut to whole milliseconds, and so are lengths from this one up.
const COARSE_BELOW: Nanos = Nanos::from_millis(10);

/// The runtime starts a cycle when there has been none for this long.
const TIMER: Nanos = Nanos::from_secs(120);

/// The track of `cycles`, which are in order.
pub fn track(name: String, cycles: &[Line]) -> Result<Track, LimitExceeded> {
    let mut track = new_track(name);
    let mut previous = None;
    for line in cycles {
        add_cycle(&mut track, line, previous.replace(line))?;
    }
    let has_totals = cycles.iter().any(|line| line.marking.is_some());
    let totals = |advice: &str| match has_totals {
        true => Coverage::estimated(advice),
        false => Coverage::absent(advice),
    };
    track.settings.root_bytes = cycles.iter().rev().find_map(|line| line.roots);
    track.coverage = PerCategory {
        stw: Coverage::MEASURED,
        background: totals(ADVICE),
        assist: totals(&format!("The log omits the time that assists spend waiting. {ADVICE}")),
        sweep: Coverage::absent(ADVICE),
        safepoint: Coverage::absent(ADVICE),
    };
    track.placement = Placement::Coarse { below: COARSE_BELOW };
    // Only before the process's first cycle is it certain that the collector did nothing.
    let start = cycles.first().filter(|line| line.number > 1).map(|line| line.uptime);
    let end = end_so_far(&track);
    Ok(track.finish(start.unwrap_or_default(), end))
}

fn end_so_far(track: &TrackBuilder) -> Nanos {
    track.collections.last().map_or(Nanos::ZERO, |cycle| cycle.end)
}

/// Where the parts of a cycle meet.
#[derive(Clone, Copy)]
struct Times {
    start: Nanos,
    mark_start: Nanos,
    mark_end: Nanos,
    end: Nanos,
}

fn add_cycle(
    track: &mut TrackBuilder,
    line: &Line,
    previous: Option<&Line>,
) -> Result<(), LimitExceeded> {
    // A start that was rounded down can seem to lie inside the cycle before.
    let start = line.uptime.max(end_so_far(track));
    let mark_start = start + line.sweep_termination;
    let mark_end = mark_start + line.concurrent_mark;
    let times = Times { start, mark_start, mark_end, end: mark_end + line.mark_termination };

    let id = add_collection(track, line, previous, times);
    add_pause(track, id, Phase::SweepTermination, SWEEP_TERMINATION, (start, mark_start))?;
    add_marking(track, id, line.marking, times)?;
    add_pause(track, id, Phase::MarkTermination, MARK_TERMINATION, (mark_end, times.end))?;
    if let Some(heap) = line.heap {
        add_heap(track, heap, line.goal, times);
    }
    if let Some(count) = line.processors {
        track.processors.push(ProcessorCount { at: start, count });
    }
    Ok(())
}

fn add_collection(
    track: &mut TrackBuilder,
    line: &Line,
    previous: Option<&Line>,
    times: Times,
) -> CollectionId {
    let name = track.names.intern(CYCLE);
    let just_before = previous.filter(|previous| previous.number + 1 == line.number);
    let heaps = line.heap.zip(just_before.and_then(|previous| previous.heap));
    let cause = match just_before {
        _ if line.forced => Some(("forced", Trigger::Explicit)),
        Some(_) if times.start >= end_so_far(track) + TIMER => Some(("timer", Trigger::Periodic)),
        _ => None,
    };
    let collection = Collection {
        cause: cause.map(|(cause, _)| track.names.intern(cause)),
        trigger: cause.map_or(Trigger::Ordinary, |(_, trigger)| trigger),
        heap: line.heap.map(|heap| HeapChange { before: heap.peak, after: heap.live }),
        live: line.heap.map(|heap| heap.live).into(),
        allocated: heaps.map(|(heap, before)| heap.peak.saturating_sub(before.live)).into(),
        ..Collection::new(line.number, CollectionKind::Concurrent, name, times.start, times.end)
    };
    track.add_collection(collection)
}

fn add_pause(
    track: &mut TrackBuilder,
    id: CollectionId,
    phase: Phase,
    label: &str,
    (start, end): (Nanos, Nanos),
) -> Result<(), LimitExceeded> {
    let pause = Span::pause(track.names.intern(label), start, end);
    track.spans.push(Span { collection: Some(id), ..pause });
    phase.record(track, id, (start, end - start), None)
}

fn add_marking(
    track: &mut TrackBuilder,
    id: CollectionId,
    marking: Option<Marking>,
    Times { mark_start: start, mark_end: end, .. }: Times,
) -> Result<(), LimitExceeded> {
    let busy = marking.map(|sums| sums.assist + sums.background + sums.idle);
    let workers = busy.map(|busy| Workers::Together { busy });
    Phase::ConcurrentMark.record(track, id, (start, end - start), workers)?;
    let Some(Marking { assist, background, idle }) = marking else { return Ok(()) };

    for (category, label, total) in [
        (Category::Background, "GC (dedicated and fractional)", background),
        (Category::Assist, MARK_ASSIST, assist),
    ] {
        if total > Nanos::ZERO {
            let span = Span::new(category, Affects::Spread, track.names.intern(label), start, end);
            let assist = (category == Category::Assist).then_some(AssistKind::Mark);
            track.spans.push(Span { collection: Some(id), assist, ..span.holding(total) });
        }
    }
    Phase::DedicatedAndFractionalWorkers.record(track, id, (start, background), None)?;
    Phase::IdleWorkers.record(track, id, (start, idle), None)?;
    Phase::Assists.record(track, id, (start, assist), None)
}

fn add_heap(track: &mut TrackBuilder, heap: Heap, goal: Option<u64>, times: Times) {
    // The goal that a cycle sets is printed only by the next one.
    if let Some(after_previous) = track.heap.last_mut() {
        *after_previous = HeapSample::new(after_previous.at, after_previous.used, goal);
    }
    track.heap.extend([
        HeapSample::new(times.start, heap.start, goal),
        HeapSample::new(times.mark_end, heap.peak, goal),
        HeapSample::new(times.end, heap.live, None),
    ]);
}
