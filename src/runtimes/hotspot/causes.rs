//! HotSpot's troubles that are not about the heap's size.

use bytesize::{GIB, MIB};

use super::{is_from, size, sizes};
use crate::model::{CollectionKind, Collector, Size, Track, Trigger};
use crate::runtimes::case::round_up;
use crate::runtimes::knob::binary_size;
use crate::runtimes::{Case, Treatment};

const LEAST_METASPACE: u64 = 128 * MIB;
const DEFAULT_CODE_CACHE: u64 = 240 * MIB;
const LARGEST_CODE_CACHE: u64 = 2 * GIB;

/// The value of a size flag, where the file lists it.
fn stated_size(track: &Track, prefix: &str) -> Option<u64> {
    track.settings.flags.iter().rev().find_map(|flag| binary_size(flag.strip_prefix(prefix)?))
}

pub fn metadata(case: &Case<'_>) -> Treatment {
    let track = case.selection.track;
    let used = |it| track.details(it).generations.metadata.map(|change| change.before);
    let fulls = case.selection.collections().iter().filter(|it| it.trigger == Trigger::Metadata);
    let used = fulls.filter_map(used).max();
    let new = round_up(used.unwrap_or(0).saturating_mul(3).max(LEAST_METASPACE));
    let held = used.map(|bytes| format!(" It holds {}.", Size(bytes))).unwrap_or_default();
    let reason = format!("Class metadata filled up, not the heap.{held}");
    if track.settings.version.is_some() && !is_from(track, 8) {
        let flags = ["PermSize", "MaxPermSize"].map(|name| format!("-XX:{name}={}", size(new)));
        return Treatment::set(flags, reason)
            .expecting(None, Some(new - used.unwrap_or(0).min(new)));
    }
    let limit = stated_size(track, "-XX:MaxMetaspaceSize=").filter(|&limit| limit < new);
    Treatment::set([format!("-XX:MetaspaceSize={}", size(new))], reason)
        .also_set(limit.map(|_| format!("-XX:MaxMetaspaceSize={}", size(new))))
        .and("Below that size it sets off no collection, and takes only the memory that it uses.")
        .and(if limit.is_some() {
            ""
        } else {
            "Raise -XX:MaxMetaspaceSize too if you set it lower."
        })
}

pub fn code_cache(case: &Case<'_>) -> Treatment {
    let present = stated_size(case.selection.track, "-XX:ReservedCodeCacheSize=");
    let new = round_up(present.unwrap_or(0).max(DEFAULT_CODE_CACHE).saturating_mul(2));
    Treatment::set(
        [format!("-XX:ReservedCodeCacheSize={}", size(new.min(LARGEST_CODE_CACHE)))],
        "The cache of compiled code sets off these collections, not the heap. They come each time \
         a share of it has filled, so a larger one makes them rarer. It takes only the memory \
         that the code fills. Generating fewer classes removes the cause.",
    )
}

pub fn explicit_calls(case: &Case<'_>, kind: CollectionKind) -> Treatment {
    let collector = case.selection.track.collector;
    let has_cycles = matches!(collector, Collector::G1 | Collector::Cms | Collector::Shenandoah);
    let treatment = match has_cycles && kind == CollectionKind::Full {
        true => Treatment::set(
            ["-XX:+ExplicitGCInvokesConcurrent"],
            "Each call then starts a concurrent cycle, with only short pauses.",
        ),
        false => Treatment::set(
            ["-XX:+DisableExplicitGC"],
            "The calls are then ignored, which is safe unless direct buffers rely on them to be freed.",
        ),
    };
    treatment.and("It takes no more memory. Better still, remove the calls to System.gc().")
}

pub fn tools(trigger: Trigger) -> Treatment {
    Treatment::advice(match trigger {
        Trigger::Inspection => {
            "A tool asked for a heap dump or a class histogram. Pass -all to jcmd, or leave out \
             jmap's `live`, to skip the collection."
        }
        _ => {
            "These come from outside the program: from jcmd GC.run, or from an agent or profiler. \
             No setting stops them. Find the job or the person that asks."
        }
    })
}

pub fn gc_locker(case: &Case<'_>) -> Treatment {
    let collector = case.selection.track.collector;
    let pinning = match collector {
        Collector::G1 => "From JDK 22, G1 collects in spite of them.",
        _ => "Shenandoah, and G1 from JDK 22, collect in spite of them.",
    };
    let mut rarer =
        sizes::larger_young(case, "often fills while native code runs").unwrap_or_default();
    rarer.expected.iter_mut().for_each(|it| it.gc_time_ns = None);
    let change = match rarer.settings.is_empty() {
        true => "only shorter sections shorten the stalls",
        false => "the stalls get rarer, and only shorter sections shorten them",
    };
    rarer
        .and(case.beyond_settings(change))
        .and(
            "No collection can start while a thread is in a JNI critical section, as it is in \
             Deflater, Inflater and many native codecs. Pass them smaller arrays, or direct buffers.",
        )
        .and(pinning)
        .titled("The GCLocker holds off collections, and threads stall")
}

pub fn slow_safepoints(case: &Case<'_>) -> Treatment {
    let track = case.selection.track;
    let advice = "Look first for CPU throttling, swapping or more busy threads than CPUs. Otherwise \
                  a thread is in a long loop or array copy: -XX:+SafepointTimeout with \
                  -XX:SafepointTimeoutDelay (in ms) names it.";
    // The other collectors have these by default.
    match matches!(track.collector, Collector::Serial | Collector::Parallel | Collector::Cms) {
        true if is_from(track, 11) => Treatment::set(
            ["-XX:+UseCountedLoopSafepoints", "-XX:LoopStripMiningIter=1000"],
            "Long loops can then be stopped, at a small cost in speed and none in memory.",
        )
        .and(advice),
        _ => Treatment::advice(advice),
    }
}

pub fn unbalanced_workers(case: &Case<'_>) -> Treatment {
    let counts = case.selection.track.settings.parallel_workers.zip(case.selection.cpu_count());
    match counts.filter(|(workers, cpus)| workers > cpus) {
        // G1 refuses more concurrent workers than parallel ones.
        Some((workers, cpus)) => Treatment::set(
            [
                format!("-XX:ParallelGCThreads={cpus}"),
                format!("-XX:ConcGCThreads={}", cpus.div_ceil(4)),
            ],
            format!("{workers} workers take turns on fewer CPUs. It takes no more memory."),
        ),
        None => Treatment::advice(
            "Keep -XX:ParallelGCThreads within the CPUs that the process really gets. If it is, \
             one worker has a job that cannot be split, such as a long linked list or a deep stack.",
        ),
    }
}
