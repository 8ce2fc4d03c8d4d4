//! What the JVM's `-XX:` flags say of its settings. JDK 8's logs and flight recordings list them.

use crate::model::{Collector, Nanos, Settings};

/// More than a JVM has for its collector.
const MAX_SHOWN: usize = 100;
/// An unset size is the largest number that its type holds.
const UNSET_SIZE: u64 = 1 << 48;
const UNSET_MILLIS: u64 = 1 << 31;

/// A flag's value. A flag that holds text is never read, since that may be a secret.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Switch(bool),
    Number(u64),
}

/// The flags of `-XX:MaxHeapSize=134217728 -XX:+UseG1GC`.
pub fn parse(line: &str) -> impl Iterator<Item = (&str, Value)> {
    line.split_ascii_whitespace().filter_map(|word| {
        let flag = word.strip_prefix("-XX:")?;
        Some(match flag.split_once('=') {
            Some((name, number)) => (name, Value::Number(number.parse().ok()?)),
            None => (flag.strip_prefix(['+', '-'])?, Value::Switch(flag.starts_with('+'))),
        })
    })
}

/// The collector that a flag turns on.
pub fn collector((name, value): (&str, Value)) -> Option<Collector> {
    let collector = match name {
        "UseG1GC" => Collector::G1,
        "UseConcMarkSweepGC" => Collector::Cms,
        "UseShenandoahGC" => Collector::Shenandoah,
        "UseParallelGC" | "UseParallelOldGC" => Collector::Parallel,
        "UseSerialGC" => Collector::Serial,
        _ => return None,
    };
    (value == Value::Switch(true)).then_some(collector)
}

/// Puts a flag's value in its field, if it has one.
pub fn apply(settings: &mut Settings, name: &str, value: Value) {
    let Value::Number(number @ 1..UNSET_SIZE) = value else { return };
    let count = u32::try_from(number).ok();
    match name {
        "MaxHeapSize" => settings.max_heap = Some(number),
        "InitialHeapSize" => settings.initial_heap = Some(number),
        "MinHeapSize" => settings.min_heap = Some(number),
        "SoftMaxHeapSize" => settings.soft_limit = Some(number),
        "MaxNewSize" => settings.max_young = Some(number),
        "G1HeapRegionSize" => settings.region_size = Some(number),
        "ParallelGCThreads" => settings.parallel_workers = count,
        "ConcGCThreads" => settings.concurrent_workers = count,
        "MaxGCPauseMillis" if number < UNSET_MILLIS => {
            settings.pause_goal = Some(Nanos::from_millis(number));
        }
        _ => {}
    }
}

/// Lists a flag that was given to the JVM, if it bears on the collector.
pub fn show(settings: &mut Settings, name: &str, value: Value) {
    let has = |words: &str| words.split(' ').any(|word| name.contains(word));
    let is_of_zgc = matches!(name.as_bytes(), [b'Z', b'A'..=b'Z', ..]);
    let is_shown = (is_of_zgc
        || has("GC G1 CMS Shenandoah Heap New Survivor Tenuring Adaptive Metaspace PermSize")
        || has("CodeCacheSize RAM ProcessorCount PreTouch LargePages HugePages Deduplication"))
        && !has("Print Log Dump")
        && name.len() <= 64
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let flag = match value {
        Value::Switch(is_on) => format!("-XX:{}{name}", if is_on { '+' } else { '-' }),
        Value::Number(number) => format!("-XX:{name}={number}"),
    };
    if is_shown && settings.flags.len() < MAX_SHOWN && !settings.flags.contains(&flag) {
        settings.flags.push(flag);
    }
}

/// Derives what needs several flags, and drops what the JVM reports though it has no effect.
pub fn complete(settings: &mut Settings, collector: Collector) {
    let was_given = |name, size| settings.flags.contains(&format!("-XX:{name}={size}"));
    let has_generations = !matches!(collector, Collector::Zgc | Collector::Shenandoah);
    settings.max_young = settings.max_young.filter(|_| has_generations);
    settings.young_is_fixed = (settings.max_young)
        .is_some_and(|size| was_given("NewSize", size) && was_given("MaxNewSize", size));
    settings.soft_limit = settings.soft_limit.filter(|&soft| Some(soft) < settings.max_heap);
    if collector == Collector::Zgc {
        settings.pause_goal = None;
    }
}
