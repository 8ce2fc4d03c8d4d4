//! Findings on real recordings: each with its problem and without, and the settings advised.

use std::fs::File;
use std::io::Read;

use bytesize::{GIB, MIB};

use super::*;
use crate::analysis::verdict::Verdict;
use crate::analysis::what_if::{Growth, Limits};
use crate::analysis::{Scope, Source};
use crate::answers::query::parse;
use crate::model::{Frame, Track, Version};
use crate::{read, runtimes};

const HEALTHY_G1: &str = "jvm/g1-17-healthy.log.gz";
const TROUBLED_G1: &str = "jvm/g1-25-troubled.log.gz";
const STEADY_GO: &str = "go/go1.25-steady.trace.gz";
const BURSTY_GO: &str = "go/go1.23-burst.trace.gz";
const ROOMY_ZGC: &str = "jvm/zgc-25-generational.log.gz";
const TIGHT_ZGC: &str = "jvm/zgc-17-stalls.log.gz";
const NODE: &str = "v8/node20-nvp.log.gz";

fn open(name: &str) -> File {
    File::open(format!("{}/testdata/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn altered(name: &str, alter: impl FnOnce(&mut Track)) -> Source {
    let mut trace = read::trace(open(name), read::Limits::default()).unwrap();
    alter(&mut trace.tracks[0]);
    Source::local(name, trace)
}

fn recording(name: &str) -> Source {
    altered(name, |_| {})
}

/// `scope` and `query` are query strings.
fn ask(source: &Source, scope: &str, query: &str) -> Findings {
    let selection = source.select(parse(scope).unwrap()).unwrap();
    Findings::compute(&selection, &parse(query).unwrap()).unwrap()
}

fn findings(source: &Source, budget: &str) -> Findings {
    ask(source, "", &format!("budget={budget}&work=100us"))
}

fn finding(source: &Source, code: &str) -> Option<Finding> {
    findings(source, "9.1ms").findings.into_iter().find(|finding| finding.code == code)
}

fn all_settings(source: &Source, budget: &str) -> String {
    let findings = findings(source, budget).findings;
    findings.into_iter().flat_map(|it| it.settings).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_rule_tells_a_troubled_recording_from_a_healthy_one() {
    let [shenandoah, roomy] = ["tight", "roomy"].map(|it| format!("jvm/shenandoah-17-{it}.log.gz"));
    let (burst, chatty) = ("jvm/g1-17-ergo-burst.log.gz", "v8/node20-chatty.log.gz");
    let mut faults = Vec::new();
    for (code, troubled, says, healthy) in [
        ("mark-assists", BURSTY_GO, "GOGC=", STEADY_GO),
        ("allocation-stalls", TIGHT_ZGC, "-Xmx", ROOMY_ZGC),
        ("allocation-pacing", &shenandoah, "-Xmx", &roomy),
        ("degenerated-cycles", &shenandoah, "-Xmx", &roomy),
        ("full-collections", TROUBLED_G1, "-Xmx", "jvm/g1-17-safepoint.log.gz"),
        ("full-collections", "jvm/cms-8-failures.log.gz", "-Xmx", HEALTHY_G1),
        ("evacuation-failures", TROUBLED_G1, "-Xmx", HEALTHY_G1),
        ("humongous-allocations", TROUBLED_G1, "-XX:G1HeapRegionSize=", burst),
        ("explicit-gc", "jvm/g1-17-safepoint.log.gz", "InvokesConcurrent", TROUBLED_G1),
        ("explicit-gc", "go/go1.26-gctrace-mixed.log.gz", "runtime.GC", "go/go1.16-gctrace.log.gz"),
        ("explicit-gc", chatty, "--expose-gc", NODE),
        ("slow-safepoints", TROUBLED_G1, "-XX:+SafepointTimeout", HEALTHY_G1),
        ("other-stops", "go/go1.21-memstats.trace.gz", "runtime/metrics", STEADY_GO),
        ("unbalanced-workers", "jvm/g1-17-unbalanced.log.gz", "ParallelGCThreads", burst),
        ("back-to-back-cycles", TIGHT_ZGC, "-Xmx", ROOMY_ZGC),
        ("growing-heap", "v8/node20-oom.log.gz", "--heapsnapshot-signal", NODE),
        ("long-marking-steps", chatty, "--heap-growing-percent=", "v8/node22-verbose.log.gz"),
        ("long-pauses", "jvm/g1-17-restart.log.gz", "-XX:", ROOMY_ZGC),
        ("frequent-pauses", NODE, "semi-space", HEALTHY_G1),
    ] {
        let found = finding(&recording(troubled), code);
        let is_treated =
            |it: &Finding| it.advice.contains(says) || it.settings.concat().contains(says);
        if !found.as_ref().is_some_and(|it| is_treated(it) && it.from_ns < it.to_ns) {
            faults.push(format!("{code} in {troubled}: {found:?}"));
        }
        faults.extend(finding(&recording(healthy), code).map(|it| format!("{healthy}: {it:?}")));
    }
    assert_eq!(faults.join("\n"), "");
}

#[test]
fn the_evidence_counts_what_the_log_prints() {
    let mut log = String::new();
    flate2::read::GzDecoder::new(open(TROUBLED_G1)).read_to_string(&mut log).unwrap();
    for (code, words, says) in [
        ("full-collections", "Pause Full", "{} full collections"),
        ("evacuation-failures", "(Evacuation Failure", "{} failed evacuations"),
        ("humongous-allocations", "(G1 Humongous Allocation)", "set off {} of"),
    ] {
        let count = log.lines().filter(|line| line.contains(words) && line.ends_with("ms")).count();
        let evidence = finding(&recording(TROUBLED_G1), code).unwrap().evidence;
        assert!(evidence.contains(&says.replace("{}", &count.to_string())), "{count}: {evidence}");
    }
}

#[test]
fn assists_name_the_programs_function_and_never_the_runtimes() {
    let found = finding(&recording(BURSTY_GO), "mark-assists").unwrap();
    assert!(found.advice.contains("Allocate less in main.flood"), "{}", found.advice);

    let in_the_runtime = altered(BURSTY_GO, |track| {
        let frame = track.stacks.values().iter().find_map(|it| it.first().copied()).unwrap();
        let function = track.names.intern("runtime.traceAdvance");
        let stack = track.stacks.intern(&vec![Frame { function, ..frame }]);
        track.spans.iter_mut().for_each(|span| span.stack = Some(stack));
        track.waits.iter_mut().for_each(|wait| wait.stack = Some(stack));
    });
    let found = finding(&in_the_runtime, "mark-assists").unwrap();
    assert!(!(found.advice + &found.evidence).contains("runtime."));
}

#[test]
fn healthy_recordings_have_no_findings() {
    for (name, budget) in
        [("go/go1.26-idle.trace.gz", "2ms"), (STEADY_GO, "20ms"), (HEALTHY_G1, "50ms")]
    {
        let found = findings(&recording(name), budget);
        let codes: Vec<_> = found.findings.iter().map(|it| it.code).collect();
        assert_eq!((found.judgement.verdict, codes), (Verdict::NotGc, vec![]), "{name}");
    }
}

#[test]
fn a_larger_heap_comes_with_its_start_its_gain_and_its_cost() {
    let source = recording(TROUBLED_G1);
    let (track, found) = (&source.trace.tracks[0], finding(&source, "full-collections").unwrap());
    let limits = runtimes::of(track).parse(&found.settings).unwrap();
    let (now, new) = (track.settings.max_heap.unwrap(), limits.heap.unwrap());
    assert!(new > now && limits.initial == Some(new), "{:?}", found.settings);
    let expected = found.expected.unwrap();
    assert_eq!(
        (expected.full_collections, expected.extra_memory_bytes),
        (Some(0), Some(new - now))
    );
    assert_eq!(finding(&source, "evacuation-failures").unwrap().settings, found.settings);
}

#[test]
fn no_young_size_is_advised_whose_pauses_are_predicted_to_miss_the_budget() {
    let (mut advised, mut withheld) = (0, 0);
    for name in [NODE, "v8/node22-verbose.log.gz", "jvm/g1-17-unbalanced.log.gz"] {
        let source = recording(name);
        for millis in [10, 30, 50, 100, 1000] {
            for found in findings(&source, &format!("{millis}ms")).findings {
                withheld += usize::from(found.advice.contains("which miss the budget"));
                let settings = found.settings.concat();
                if ["-Xmn", "NewSize", "semi-space"].iter().any(|it| settings.contains(it)) {
                    let longest = found.expected.unwrap().longest_pause_ns.unwrap();
                    // What may still miss it is a mark-compact, and the advice says so.
                    let fits = longest <= Nanos::from_millis(millis);
                    assert_eq!(found.advice.contains("still misses"), !fits, "{name}: {found:?}");
                    assert!(fits || name.starts_with("v8"), "{name}: {found:?}");
                    advised += usize::from(fits);
                }
            }
        }
    }
    assert!(advised >= 3 && withheld >= 3, "{advised} advised, {withheld} withheld");
}

#[test]
fn a_heap_that_the_machine_cannot_hold_is_not_advised() {
    let source = altered(TIGHT_ZGC, |track| track.settings.memory = track.settings.max_heap);
    let found = finding(&source, "allocation-stalls").unwrap();
    assert!(found.settings.is_empty() && found.advice.contains("add memory"), "{found:?}");
}

#[test]
fn settings_follow_the_version() {
    let on = |name, version| altered(name, |it| it.settings.version = Version::parse(version));
    for (version, switch) in [
        ("unknown", None),
        ("1.8.0", None),
        ("11.0.30", None),
        ("17.0.1", Some("-XX:-UseG1GC -XX:+UseZGC")),
        ("21.0.1", Some("-XX:-UseG1GC -XX:+UseZGC -XX:+ZGenerational")),
        ("25", Some("-XX:-UseG1GC -XX:+UseZGC")),
    ] {
        // No young generation is collected in 100 µs.
        let settings = all_settings(&on(HEALTHY_G1, version), "200us");
        assert_eq!(settings.contains("ZGenerational"), version.starts_with("21"), "{settings}");
        assert!(switch.map_or(!settings.contains("ZGC"), |it| settings.contains(it)), "{settings}");
    }
    for (version, grows) in [("17", false), ("21", true)] {
        let source = altered(TROUBLED_G1, |track| {
            track.settings.version = Version::parse(version);
            track.settings.region_size = Some(32 * MIB);
        });
        assert_eq!(all_settings(&source, "1s").contains("G1HeapRegionSize"), grows);
    }
}

#[test]
fn a_native_image_gets_none_of_hotspots_flags() {
    let source = altered(TROUBLED_G1, |track| track.settings.native_image = true);
    let found = findings(&source, "5ms").findings;
    assert!(found.len() > 2);
    for finding in found {
        assert!(finding.settings.is_empty() && !finding.advice.contains("-XX"), "{finding:?}");
    }
}

#[test]
fn a_link_marks_the_moment_and_keeps_the_users_range() {
    let mut source = recording(TROUBLED_G1);
    source.url = Some("/traces/abc".to_owned());
    let found = ask(&source, "from=100ms&tz=%2B01:00", "budget=5ms&rate=200");
    let url = &found.findings[0].url;
    assert!(url.starts_with("/traces/abc?track=0&section=timeline&mark="), "{url}");
    assert!(url.ends_with("&from=100ms&tz=%2B01%3A00&budget=5ms&rate=200"), "{url}");

    let without_times = findings(&recording("jvm/g1-17-none.log.gz"), "5ms");
    assert_eq!(without_times.findings[0].url, "?track=0&section=pauses&budget=5ms&work=100us");
}

#[test]
fn findings_have_dates_where_the_track_has() {
    let started = "started=2026-03-01T14:00:00Z";
    let found = ask(&recording(TIGHT_ZGC), started, "");
    let Finding { evidence, started_at, .. } = &found.findings[0];
    assert!(evidence.contains("at 2026-03-01"), "{evidence}");
    assert!(started_at.as_ref().unwrap().starts_with("2026-03-01T14:00:0"));
}

#[test]
fn without_a_budget_none_is_spoken_of() {
    let source = recording(TROUBLED_G1);
    let found = without_budget(&source.select(Scope::default()).unwrap());
    assert!(found.iter().any(|finding| finding.code == "full-collections"));
    for Finding { title, evidence, advice, breaks_budget, .. } in found {
        assert!(!breaks_budget && ![title, evidence, advice].concat().contains("budget"));
    }
}

#[test]
fn settings_are_read_as_their_runtime_reads_them() {
    let profile = |name| runtimes::of(&recording(name).trace.tracks[0]);
    let (go, java, node) = (profile(STEADY_GO), profile(HEALTHY_G1), profile(NODE));
    let none = Limits::default();
    for (profile, text, limits, spelled) in [
        (go, "GOGC=off", Limits { growth: Some(Growth::Unlimited), ..none }, "GOGC=off"),
        (go, "GOMEMLIMIT=1GiB", Limits { memory: Some(GIB), ..none }, "GOMEMLIMIT=1024MiB"),
        (java, "-Xmx1m -XX:MaxHeapSize=2048M", Limits { heap: Some(2 * GIB), ..none }, "-Xmx2g"),
        (java, "-Xmn65536k", Limits { young: Some(64 * MIB), ..none }, "-Xmn64m"),
        (
            node,
            "--max_old_space_size=64",
            Limits { old: Some(64 * MIB), ..none },
            "--max-old-space-size=64",
        ),
    ] {
        assert_eq!(profile.parse(&[text.to_owned()]), Ok(limits));
        assert_eq!(profile.spell(&limits), [spelled]);
    }
    for (profile, text) in [
        (go, "GOMEMLIMIT=1GB"),
        (go, "-Xmx1g"),
        (java, "-Xmx1.5g"),
        (java, "-Xmx99999999999t"),
        (java, "-Xmxé"),
        (node, "--max-old-space-size=1g"),
    ] {
        assert!(profile.parse(&[text.to_owned()]).is_err(), "{text}");
    }
    assert_eq!([java.size("64m"), node.size("64"), go.size("64 MiB")], [const { Ok(64 * MIB) }; 3]);
}
