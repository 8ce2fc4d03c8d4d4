//! One run's events to its track.

use std::cmp::Reverse;

use rayon::slice::ParallelSliceMut;

use super::coverage::PAUSES;
use super::jvm::Jvm;
use super::kind::{EventKind, Level};
use super::phases::{Leaf, Tree};
use super::run::{Run, SafepointEvents};
use super::{collections, pauses};
use crate::model::{
    Affects, Application, Category, Collector, Coverage, Fidelity, LimitExceeded, Nanos,
    ProcessorCount, Safepoint, Span, Track, TrackBuilder,
};
use crate::read::hotspot::{flags, vocabulary};

/// The track of the `number`-th run, whose chunks cover `start` to `end`.
pub fn build(
    mut run: Run,
    number: usize,
    start: Nanos,
    end: Nanos,
) -> Result<Track, LimitExceeded> {
    let has_pause_events = run.phases.iter().any(|phase| phase.level == Level::Pause);
    let are_exact = pauses::add_missing(&mut run.phases, &run.cycles, &mut run.names);
    let has_collections = run.cycles.values().any(|cycle| cycle.time.is_some());
    let only_machine_cpus = run.jvm.cpus[2].filter(|_| run.jvm.cpus[..2] == [None, None]);
    let mut track = empty_track(run.jvm, number);
    (track.names, track.heap) = (run.names, run.heap);

    run.phases.par_sort_by_key(|phase| (phase.cycle, phase.start, Reverse(phase.end), phase.level));
    for phase in run.phases.iter().filter(|phase| phase.level <= Level::Concurrent) {
        run.cycles.entry(phase.cycle).or_default();
    }
    let ids = collections::add(&mut track, run.cycles, &mut run.phases);
    for cycle in run.phases.chunk_by(|a, b| a.cycle == b.cycle) {
        let collection = ids.get(&cycle[0].cycle).copied();
        for leaf in Tree::add_cycle(&mut track.phases, collection, cycle)? {
            add_background(&mut track, leaf);
        }
        let pauses = cycle.iter().filter(|phase| phase.level == Level::Pause);
        let spans = pauses.map(|it| Span { collection, ..Span::pause(it.name, it.start, it.end) });
        track.spans.extend(spans);
    }
    track.spans.sort_by_key(|pause| pause.start);
    add_safepoints(&mut track, run.safepoints.into_values());
    // A pause is written when its cycle is over, so it can be older than the recording.
    let start = track.spans.first().map_or(start, |pause| pause.start.min(start));
    let end = track.spans.iter().map(|pause| pause.end).fold(end, Nanos::max);

    track.coverage = run.settings.coverage(track.collector);
    // `jfr scrub` takes events away and leaves the settings that say they were recorded.
    if !has_pause_events && (has_collections || !run.settings.was_on(PAUSES)) {
        let advice = "Record and keep jdk.GCPhasePause, which says when a cycle's pauses were.";
        track.coverage.stw = match track.spans.is_empty() && has_collections {
            true => Coverage::absent(advice),
            false if are_exact => {
                run.settings.coverage_of(EventKind::Collection, "jdk.GCPhasePause")
            }
            false => Coverage::estimated(advice),
        };
    }
    if let (Some(count), Coverage { fidelity: Fidelity::Estimated, advice: Some(advice) }) =
        (only_machine_cpus, &mut track.coverage.background)
    {
        *advice +=
            &format!(" It names the machine's {count} CPUs: if the JVM had fewer, give `cpus`.");
    }
    run.stalls.add_to(&mut track, &run.settings);
    Ok(track.finish(start, end))
}

fn empty_track(jvm: Jvm, number: usize) -> TrackBuilder {
    let collector = jvm.collector.unwrap_or(Collector::HotSpot);
    let name = match jvm.pid {
        Some(pid) => format!("{collector}, pid {pid}"),
        None => collector.to_string(),
    };
    let name = if number > 1 { format!("{name}, run {number}") } else { name };
    let mut track = Track::builder(name, collector, Application::Threads);
    let cpus = jvm.cpus.into_iter().flatten().next();
    track.processors.extend(cpus.map(|count| ProcessorCount { at: Nanos::ZERO, count }));
    track.background_is_wall_time = true;
    track.settings = jvm.settings;
    flags::complete(&mut track.settings, collector);
    track
}

fn add_background(track: &mut TrackBuilder, Leaf { name, start, end, collection, busy }: Leaf) {
    let workers = track.settings.concurrent_workers.unwrap_or(1);
    let reported = busy.share_of(end - start).filter(|_| track.collector == Collector::Shenandoah);
    let intensity = reported.filter(|&it| it > 0.0).map_or(workers as f32, |it| it.max(1.0) as f32);
    let span = Span::new(Category::Background, Affects::Machine, name, start, end);
    track.add_outside_pauses(Span { intensity, collection, ..span });
}

/// The track's spans are its pauses so far, in order.
fn add_safepoints(track: &mut TrackBuilder, safepoints: impl Iterator<Item = SafepointEvents>) {
    for SafepointEvents { start, end, reaching, operation } in safepoints {
        let last_pause = track.spans[..track.spans.partition_point(|it| it.start < end)].last();
        let label = operation.unwrap_or_else(|| track.names.intern("Safepoint"));
        let for_gc = last_pause.is_some_and(|pause| pause.end > start)
            || vocabulary::is_gc_operation(&track.names[label]);
        track.safepoints.push(Safepoint { start, end, reaching, label, for_gc });
    }
}
