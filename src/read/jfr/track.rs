//! One run's events to its track.

use std::cmp::Reverse;

use rayon::slice::ParallelSliceMut;
use rustc_hash::FxHashMap;

use super::collections;
use super::kind::Level;
use super::phases::{Leaf, Tree};
use super::run::{Jvm, PhaseEvent, Run, Stall, Stop};
use crate::model::{
    Affects, Application, Category, CollectionId, Collector, Coverage, Fidelity, LaneId, Nanos,
    ProcessorCount, Safepoint, Span, Track,
};
use crate::read::ReadError;
use crate::read::hotspot::vocabulary;

/// More concurrent phases than ever run at once, each of which a pause cuts in two.
const MAX_CUTS_PER_PAUSE: usize = 8;

/// The track of the `number`-th run, whose chunks cover `start` to `end`.
pub fn build(mut run: Run, number: usize, start: Nanos, end: Nanos) -> Result<Track, ReadError> {
    let mut track = empty_track(&run.jvm, number);
    track.coverage = run.settings.coverage(track.collector);
    if let ([None, None, Some(count)], Fidelity::Estimated, Some(advice)) =
        (run.jvm.cpus, track.coverage.background.fidelity, &mut track.coverage.background.advice)
    {
        *advice +=
            &format!(" It names the machine's {count} CPUs: if the JVM had fewer, give `cpus`.");
    }
    let has_collections = run.cycles.values().any(|cycle| cycle.time.is_some());
    track.names = run.names;
    track.heap = run.heap;

    run.phases.par_sort_by_key(|phase| (phase.cycle, phase.start, Reverse(phase.end), phase.level));
    for phase in run.phases.iter().filter(|phase| phase.level <= Level::Concurrent) {
        run.cycles.entry(phase.cycle).or_default();
    }
    let ids = collections::add(&mut track, run.cycles, &mut run.phases);
    let mut leaves = Vec::new();
    for cycle in run.phases.chunk_by(|a, b| a.cycle == b.cycle) {
        let collection = ids.get(&cycle[0].cycle).copied();
        leaves.extend(Tree::add_cycle(&mut track.phases, collection, cycle)?);
    }

    let pauses = pauses(&run.phases, &ids);
    // `jfr scrub` takes events away and leaves the settings that say they were recorded.
    if pauses.is_empty() && has_collections && track.coverage.stw == Coverage::MEASURED {
        track.coverage.stw = Coverage::absent("Keep jdk.GCPhasePause when you scrub a recording.");
    }
    add_background(&mut track, &leaves, &pauses, run.jvm.concurrent_workers.unwrap_or(1));
    add_stalls(&mut track, &run.stalls);
    add_safepoints(&mut track, run.stops.into_values(), &pauses);
    // A pause is written when its cycle is over, so it can be older than the recording.
    let start = pauses.first().map_or(start, |pause| pause.start.min(start));
    let end = pauses.last().map_or(end, |pause| pause.end.max(end));
    track.spans.extend(pauses);
    track.close(start, end);
    Ok(track)
}

fn empty_track(jvm: &Jvm, number: usize) -> Track {
    let collector = jvm.collector.unwrap_or(Collector::HotSpot);
    let name = match jvm.pid {
        Some(pid) => format!("{collector}, pid {pid}"),
        None => collector.to_string(),
    };
    let name = if number > 1 { format!("{name}, run {number}") } else { name };
    let mut track = Track::new(name, collector, Application::Threads);
    let cpus = jvm.cpus.into_iter().flatten().next();
    track.processors.extend(cpus.map(|count| ProcessorCount { at: Nanos::ZERO, count }));
    track.background_is_wall_time = true;
    track
}

/// In order. One that lies inside another, as a scavenge does in CMS's remark, is left out.
fn pauses(phases: &[PhaseEvent], ids: &FxHashMap<u32, CollectionId>) -> Vec<Span> {
    let span = |pause: &PhaseEvent| Span {
        collection: ids.get(&pause.cycle).copied(),
        ..Span::pause(pause.name, pause.start, pause.end)
    };
    let mut pauses: Vec<Span> =
        phases.iter().filter(|phase| phase.level == Level::Pause).map(span).collect();
    pauses.sort_by_key(|pause| (pause.start, Reverse(pause.end)));
    pauses.dedup_by(|inner, outer| inner.start < outer.end && inner.end <= outer.end);
    pauses
}

/// Concurrent workers stand still during pauses, so those are cut out of their phases.
fn add_background(track: &mut Track, leaves: &[Leaf], pauses: &[Span], workers: u32) {
    let mut cuts_left = MAX_CUTS_PER_PAUSE * pauses.len();
    for &Leaf { name, start, end, collection, busy } in leaves {
        let reported =
            busy.share_of(end - start).filter(|_| track.collector == Collector::Shenandoah);
        let intensity =
            reported.filter(|&it| it > 0.0).map_or(workers as f32, |it| it.max(1.0) as f32);
        let whole = Span::new(Category::Background, Affects::Machine, name, start, end);
        let mut rest = Span { intensity, collection, ..whole };
        let later = &pauses[pauses.partition_point(|pause| pause.end <= start)..];
        for pause in later.iter().take_while(|pause| pause.start < end).take(cuts_left) {
            track
                .spans
                .extend((rest.start < pause.start).then_some(Span { end: pause.start, ..rest }));
            rest.start = pause.end;
            cuts_left -= 1;
        }
        track.spans.extend((rest.start < rest.end).then_some(rest));
    }
}

fn add_stalls(track: &mut Track, stalls: &[Stall]) {
    let mut lanes: FxHashMap<u64, LaneId> = FxHashMap::default();
    for &Stall { start, end, thread, thread_name } in stalls {
        let lane = *lanes.entry(thread).or_insert_with(|| {
            // Threads may share a name, but on one lane their stalls would count only once.
            let (name, known) = (&track.names[thread_name], track.lanes.values().len());
            let lane: LaneId = track.lanes.intern(name);
            if lane.index() == known {
                lane
            } else {
                track.lanes.intern(&format!("{name} ({thread})"))
            }
        });
        let label = track.names.intern("Allocation Stall");
        let span = Span::new(Category::Assist, Affects::Lane, label, start, end);
        track.spans.push(Span { lane: Some(lane), ..span });
    }
}

fn add_safepoints(track: &mut Track, stops: impl Iterator<Item = Stop>, pauses: &[Span]) {
    for Stop { start, end, reaching, operation } in stops {
        let next_pause = pauses.get(pauses.partition_point(|pause| pause.end <= start));
        let label = operation.unwrap_or_else(|| track.names.intern("Safepoint"));
        let for_gc = next_pause.is_some_and(|pause| pause.start < end)
            || vocabulary::is_gc_operation(&track.names[label]);
        track.safepoints.push(Safepoint { start, end, reaching, label, for_gc });
    }
}
