//! One process's events as a track.

use super::collections::{self, Gathered};
use super::event::Activity;
use super::header::Header;
use super::process::{Process, Suspension, Timed};
use crate::model::{
    Affects, Application, AssistKind, Category, Collection, CollectionId, CollectionKind,
    Collector, Coverage, HeapSample, LimitExceeded, Nanos, PerCategory, PhaseId, PhaseRole,
    PhaseTiming, ProcessorCount, Safepoint, Settings, Span, Track, TrackBuilder, Version,
};

/// The reasons for a suspension that are the collector's.
const FOR_COLLECTION: u32 = 1;
/// A background collection's final pause, or a change of the number of heaps.
const FOR_PREPARATION: u32 = 6;

const BACKGROUND: &str = "Background gen 2";
const RECORD_WAITS: &str = "Record with `dotnet-trace collect --profile gc-collect`, whose private \
                            provider times the waits to allocate large objects.";

/// A suspension that is the collector's.
struct Pause {
    suspension: Suspension,
    /// The index of its collection.
    owner: Option<usize>,
}

pub fn of(mut process: Process, pid: Option<u64>, header: &Header) -> Result<Track, LimitExceeded> {
    let name = pid.map_or("process".to_owned(), |pid| format!("process {pid}"));
    let mut track = Track::builder(name, Collector::Dotnet, Application::Threads);
    let end = header.time(process.last_ticks);
    let mut collections = collections::gather(std::mem::take(&mut process.collection_events));
    process.suspensions.sort_by_key(|suspension| suspension.start);
    let pauses = match_pauses(&process.suspensions, &mut collections);

    track.wall_clock_start = header.started;
    track.processors.extend(header.cpus.map(|count| ProcessorCount { at: Nanos::ZERO, count }));
    track.settings = settings(&process, &collections);
    track.background_is_wall_time = true;
    let may_have_waited =
        !process.has_private_events && collections.iter().any(|it| it.is_background);
    track.coverage = PerCategory {
        stw: Coverage::MEASURED,
        background: Coverage::estimated(
            "A trace gives the wall time of background collections, not their CPU time.",
        ),
        assist: if may_have_waited { Coverage::absent(RECORD_WAITS) } else { Coverage::MEASURED },
        sweep: Coverage::NOT_APPLICABLE,
        safepoint: Coverage::MEASURED,
    };
    add_collections(&mut track, &collections, end);
    add_pauses(&mut track, &pauses, &collections)?;
    add_safepoints(&mut track, &process.suspensions);
    add_concurrent_work(&mut track, &process.activities, &collections)?;
    Ok(track.finish(Nanos::ZERO, end))
}

/// Gives each pause its collection, and each collection the extent of its pause.
fn match_pauses(suspensions: &[Suspension], collections: &mut [Gathered]) -> Vec<Pause> {
    let for_gc = suspensions.iter().filter(|it| is_for_gc(it));
    let mut pauses: Vec<_> = for_gc.map(|&suspension| Pause { suspension, owner: None }).collect();
    // A pause is requested while the one before it may still run, but they end in order.
    pauses.sort_by_key(|pause| pause.suspension.end);
    for (index, collection) in collections.iter_mut().enumerate() {
        let first = pauses.partition_point(|pause| pause.suspension.end < collection.start);
        let holds = |pause: &&mut Pause| pause.suspension.start <= collection.start;
        if let Some(pause) = pauses.get_mut(first).filter(holds) {
            // Of two that start in one pause the second owns it: the first runs in the background.
            pause.owner = Some(index);
            collection.start = pause.suspension.start;
            collection.is_background &= collection.end.is_none_or(|end| end > pause.suspension.end);
            if !collection.is_background {
                collection.end = Some(pause.suspension.end);
            }
        }
    }
    let background = background_indexes(collections);
    for pause in pauses.iter_mut().filter(|pause| pause.suspension.reason == FOR_PREPARATION) {
        let running = running_at(pause.suspension.suspended, &background, collections);
        pause.owner = pause.owner.or(running);
    }
    pauses
}

fn background_indexes(collections: &[Gathered]) -> Vec<usize> {
    (0..collections.len()).filter(|&index| collections[index].is_background).collect()
}

/// The one of the `background` collections that is under way.
fn running_at(time: Nanos, background: &[usize], collections: &[Gathered]) -> Option<usize> {
    let started = background.partition_point(|&index| collections[index].start <= time);
    let latest = *background[..started].last()?;
    collections[latest].end.is_none_or(|end| time < end).then_some(latest)
}

fn is_for_gc(suspension: &Suspension) -> bool {
    [FOR_COLLECTION, FOR_PREPARATION].contains(&suspension.reason)
}

fn add_collections(track: &mut TrackBuilder, collections: &[Gathered], track_end: Nanos) {
    let last_background = collections.iter().rposition(|collection| collection.is_background);
    for (index, gathered) in collections.iter().enumerate() {
        let (kind, name) = match gathered.generation {
            _ if gathered.is_background => (CollectionKind::Concurrent, BACKGROUND),
            0 => (CollectionKind::Young, "Gen 0"),
            1 => (CollectionKind::Young, "Gen 1"),
            _ => (CollectionKind::Full, "Blocking gen 2"),
        };
        // Without an end it is still running, or its end was lost.
        let is_running = Some(index) == last_background;
        let end = gathered.end.unwrap_or(if is_running { track_end } else { gathered.start });
        let (name, (cause, trigger)) = (track.names.intern(name), gathered.cause());
        let collection = Collection {
            cause: Some(track.names.intern(&cause)),
            trigger,
            heap: gathered.heap(),
            live: gathered.live().into(),
            details: track.details.add(&gathered.details()),
            ..Collection::new(gathered.number.into(), kind, name, gathered.start, end)
        };
        if let Some(heap) = collection.heap {
            let samples = [(gathered.start, heap.before), (end, heap.after)];
            track.heap.extend(samples.map(|(at, used)| HeapSample::new(at, used, None)));
        }
        track.add_collection(collection);
    }
}

fn add_pauses(
    track: &mut TrackBuilder,
    pauses: &[Pause],
    collections: &[Gathered],
) -> Result<(), LimitExceeded> {
    for &Pause { suspension: Suspension { start, suspended, end, reason }, owner } in pauses {
        let gathered = owner.map(|index| &collections[index]);
        let is_first_of_two = gathered.is_some_and(|it| it.is_background && it.start == start);
        let label = match owner.map(|index| (&collections[index], track.collections[index].name)) {
            Some((gathered, name)) if !gathered.is_background => name,
            Some(_) if is_first_of_two => track.names.intern("Background initial pause"),
            Some(_) => track.names.intern("Background final pause"),
            None if reason == FOR_PREPARATION => track.names.intern("GC preparation"),
            None => track.names.intern("GC pause"),
        };
        let collection = owner.map(CollectionId::from);
        let pause = Span { collection, ..Span::pause(label, start, end) };
        track.spans.push(pause);
        let root = track.phases.node(None, label, PhaseRole::Pause)?;
        time(track, root, &pause, pause.length());
        let phases = gathered.filter(|_| !is_first_of_two).into_iter().flat_map(Gathered::phases);
        // .NET 8 often writes a clock reading where the time of `Compact` belongs.
        let phases = phases.filter(|&(_, duration)| duration <= pause.length());
        for (name, duration) in [("Suspend", suspended - start)].into_iter().chain(phases) {
            let name = track.names.intern(name);
            let phase = track.phases.node(Some(root), name, PhaseRole::Pause)?;
            time(track, phase, &pause, duration);
        }
    }
    Ok(())
}

fn add_safepoints(track: &mut TrackBuilder, suspensions: &[Suspension]) {
    for suspension in suspensions {
        let label = match suspension.reason {
            0 => "SuspendOther",
            FOR_COLLECTION => "SuspendForGC",
            2 => "SuspendForAppDomainShutdown",
            3 => "SuspendForReJIT",
            4 => "SuspendForShutdown",
            5 | 7 => "SuspendForDebugger",
            FOR_PREPARATION => "SuspendForGCPrep",
            _ => "Suspend",
        };
        let (label, for_gc) = (track.names.intern(label), is_for_gc(suspension));
        let Suspension { start, suspended, end, .. } = *suspension;
        // Another's request may wait for a running pause, which is no time to stop the threads.
        let reaching = for_gc.then(|| suspended - start);
        track.safepoints.push(Safepoint { start, end, reaching, label, for_gc });
    }
}

/// The background threads' work, and the waits for it.
fn add_concurrent_work(
    track: &mut TrackBuilder,
    activities: &[Timed],
    collections: &[Gathered],
) -> Result<(), LimitExceeded> {
    let background = background_indexes(collections);
    let mut is_timed = vec![false; collections.len()];
    for &Timed { activity, thread, start, end } in activities {
        let owner = running_at(start, &background, collections);
        let (name, role) = match activity {
            Activity::BackgroundMark => ("Background mark", PhaseRole::Concurrent),
            Activity::BackgroundSweep => ("Background sweep", PhaseRole::Concurrent),
            Activity::AllocationWait => ("Large object allocation wait", PhaseRole::Application),
        };
        let label = track.names.intern(name);
        let mut span = Span::new(Category::Background, Affects::Machine, label, start, end);
        if activity == Activity::AllocationWait {
            let lane = Some(track.lanes.intern(&format!("thread {thread}")));
            span = Span { lane, ..Span::assist(AssistKind::AllocationStall, label, start, end) };
        } else if let Some(index) = owner {
            is_timed[index] = true;
        }
        add_work(track, Span { collection: owner.map(CollectionId::from), ..span }, role)?;
    }
    // Without the private provider, each heap's thread counts for the whole collection.
    for &index in background.iter().filter(|&&index| !is_timed[index]) {
        let Collection { name, start, end, .. } = track.collections[index];
        let heaps = collections[..=index].iter().rev().take(2).find_map(Gathered::heaps);
        let span = Span {
            intensity: heaps.unwrap_or(1).clamp(1, ProcessorCount::MAX) as f32,
            collection: Some(index.into()),
            ..Span::new(Category::Background, Affects::Machine, name, start, end)
        };
        add_work(track, span, PhaseRole::Concurrent)?;
    }
    Ok(())
}

fn add_work(track: &mut TrackBuilder, span: Span, role: PhaseRole) -> Result<(), LimitExceeded> {
    let phase = track.phases.node(None, span.label, role)?;
    time(track, phase, &span, span.length());
    match span.category {
        // A wait stays whole: its request waits through the pauses too.
        Category::Assist => track.spans.push(span),
        _ => track.add_outside_pauses(span),
    }
    Ok(())
}

fn time(track: &mut TrackBuilder, phase: PhaseId, within: &Span, duration: Nanos) {
    let timing = PhaseTiming { phase, collection: within.collection, at: within.start, duration };
    track.phases.record(timing, None);
}

fn settings(process: &Process, collections: &[Gathered]) -> Settings {
    let given = |size: u64| (size > 0).then_some(size);
    let heaps = collections.iter().filter_map(Gathered::heaps).max();
    Settings {
        // .NET Core 3 gives the number of the .NET Framework's runtime, 4.
        version: process
            .version
            .filter(|version| version[0] >= 5)
            .and_then(|[major, minor]| Version::parse(&format!("{major}.{minor}"))),
        max_heap: given(process.hard_limit),
        max_young: given(process.gen0_size.max(process.gen0_max_budget)),
        young_is_fixed: process.gen0_size > 0,
        parallel_workers: heaps,
        ..Settings::default()
    }
}
