//! Each rule on a recording that has its problem and on one that does not, and the verdict's rule.

use std::fs::File;
use std::io::Read;

use super::*;
use crate::analysis::{Scope, Source};
use crate::model::{
    Affects, Application, Collector, Coverage, PerCategory, Placement, ProcessorCount, Runtime,
    Safepoint, Span, Trace, Track, Warning,
};
use crate::read::{self, Limits};

const HEALTHY_G1: &str = "jvm/g1-17-healthy.log.gz";
const TROUBLED_G1: &str = "jvm/g1-25-troubled.log.gz";
const STEADY_GO: &str = "go/go1.25-steady.trace.gz";
const ROOMY_ZGC: &str = "jvm/zgc-25-generational.log.gz";
const TIGHT_ZGC: &str = "jvm/zgc-17-stalls.log.gz";

fn ms(millis: u64) -> Nanos {
    Nanos::from_millis(millis)
}

fn open(name: &str) -> File {
    File::open(format!("{}/testdata/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn recording(name: &str) -> Source {
    Source::local(name, read::trace(open(name), Limits::default()).unwrap())
}

fn judged(source: &Source, budget: Nanos) -> Findings {
    let query = FindingsQuery { budget: Some(budget), work: Some(ms(1)) };
    Findings::compute(&source.select(Scope::default()).unwrap(), &query).unwrap()
}

fn finding(name: &str, code: &str) -> Option<Finding> {
    judged(&recording(name), ms(10)).findings.into_iter().find(|finding| finding.code == code)
}

fn codes(findings: &Findings) -> Vec<&str> {
    findings.findings.iter().map(|finding| finding.code).collect()
}

#[test]
fn each_rule_tells_a_sick_recording_from_a_sound_one() {
    let shenandoah = "jvm/shenandoah-17-tight.log.gz";
    let roomy_shenandoah = "jvm/shenandoah-17-roomy.log.gz";
    for (code, sick, knob, sound) in [
        ("mark-assists", "go/go1.23-burst.trace.gz", "GOGC", STEADY_GO),
        ("allocation-stalls", TIGHT_ZGC, "-XX:SoftMaxHeapSize", ROOMY_ZGC),
        ("allocation-pacing", shenandoah, "-XX:ConcGCThreads", roomy_shenandoah),
        ("degenerated-cycles", shenandoah, "-XX:ShenandoahAllocSpikeFactor", roomy_shenandoah),
        ("full-collections", TROUBLED_G1, "-Xmx", "jvm/g1-17-safepoint.log.gz"),
        ("full-collections", "jvm/cms-8-failures.log.gz", "-XX:CMSInitiating", HEALTHY_G1),
        ("evacuation-failures", TROUBLED_G1, "-XX:G1ReservePercent", HEALTHY_G1),
        (
            "humongous-allocations",
            TROUBLED_G1,
            "-XX:G1HeapRegionSize",
            "jvm/g1-17-ergo-burst.log.gz",
        ),
        ("explicit-gc", "jvm/g1-17-safepoint.log.gz", "InvokesConcurrent", TROUBLED_G1),
        ("explicit-gc", "go/go1.26-gctrace-mixed.log.gz", "runtime.GC", "go/go1.16-gctrace.log.gz"),
        ("explicit-gc", "v8/node20-chatty.log.gz", "--expose-gc", "v8/node20-nvp.log.gz"),
        ("slow-safepoints", TROUBLED_G1, "-XX:+SafepointTimeout", HEALTHY_G1),
        ("other-stops", "go/go1.21-memstats.trace.gz", "runtime/metrics", STEADY_GO),
        (
            "unbalanced-workers",
            "jvm/g1-17-unbalanced.log.gz",
            "ParallelGCThreads",
            "jvm/g1-17-ergo-burst.log.gz",
        ),
        ("back-to-back-cycles", TIGHT_ZGC, "-Xmx", ROOMY_ZGC),
        ("growing-heap", "v8/node20-oom.log.gz", "--heapsnapshot-signal", "v8/node20-nvp.log.gz"),
        (
            "long-marking-steps",
            "v8/node20-chatty.log.gz",
            "--max-semi-space",
            "v8/node22-verbose.log.gz",
        ),
        ("long-pauses", "jvm/g1-17-restart.log.gz", "-XX:MaxGCPauseMillis", ROOMY_ZGC),
        ("frequent-pauses", "v8/node20-nvp.log.gz", "--max-semi-space-size", HEALTHY_G1),
    ] {
        let found = finding(sick, code).unwrap_or_else(|| panic!("no {code} in {sick}"));
        assert!(found.advice.contains(knob), "{code}: {}", found.advice);
        assert!(found.from_ns < found.to_ns, "{code} has no window");
        assert!(finding(sound, code).is_none(), "{code} in {sound}");
    }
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
        let evidence = finding(TROUBLED_G1, code).unwrap().evidence;
        assert!(evidence.contains(&says.replace("{}", &count.to_string())), "{count}: {evidence}");
    }
}

#[test]
fn assists_name_the_function_that_floods_the_heap() {
    let found = finding("go/go1.23-burst.trace.gz", "mark-assists").unwrap();
    assert!(found.evidence.contains("main.flood"), "{}", found.evidence);
}

#[test]
fn sound_recordings_have_no_findings() {
    for (name, budget) in [("go/go1.26-idle.trace.gz", 2), (STEADY_GO, 10), (HEALTHY_G1, 50)] {
        let findings = judged(&recording(name), ms(budget));
        assert_eq!(
            (findings.judgement.verdict, codes(&findings)),
            (Verdict::NotGc, vec![]),
            "{name}"
        );
    }
}

#[test]
fn stalls_convict_without_pauses_or_a_cpu_count() {
    let source = recording("jvm/zgc-25-plain.log.gz");
    let findings = judged(&source, ms(10));
    assert_eq!(
        (findings.judgement.verdict, codes(&findings)),
        (Verdict::Gc, vec!["allocation-stalls"])
    );
    assert_eq!(judged(&source, ms(1000)).judgement.verdict, Verdict::CannotTell);
}

#[test]
fn a_log_without_times_can_convict_but_not_acquit() {
    let source = recording("jvm/g1-17-none.log.gz");
    let findings = judged(&source, ms(10));
    assert_eq!(findings.judgement.verdict, Verdict::Gc);
    assert_eq!(findings.findings[0].url, "?track=0&section=pauses&budget=10000000&work=1000000");
    assert_eq!(judged(&source, ms(1000)).judgement.verdict, Verdict::CannotTell);
}

/// Ten seconds on four processors, all measured, with the spans given in milliseconds.
fn made(spans: &[(Category, u64, u64)], alter: impl FnOnce(&mut Trace)) -> Source {
    let mut track = Track::new("made", Collector::G1, Application::Threads);
    track.coverage = PerCategory::from_fn(|_| Coverage::MEASURED);
    track.processors.push(ProcessorCount { at: Nanos::ZERO, count: 4 });
    let label = track.names.intern("work");
    for &(category, start, end) in spans {
        let (start, end) = (ms(start), ms(end));
        match category {
            Category::Stw => track.spans.push(Span::pause(label, start, end)),
            Category::Safepoint => {
                track.safepoints.push(Safepoint {
                    start,
                    end,
                    reaching: None,
                    label,
                    for_gc: false,
                });
            }
            Category::Background => {
                let span = Span::new(category, Affects::Machine, label, start, end);
                track.spans.push(Span { intensity: 4.0, ..span });
            }
            _ => {
                let lane = Some(track.lanes.intern("worker"));
                track
                    .spans
                    .push(Span { lane, ..Span::new(category, Affects::Lane, label, start, end) });
            }
        }
    }
    track.close(Nanos::ZERO, ms(10_000));
    let (tracks, warnings) = (vec![track], Vec::new());
    let mut trace = Trace { runtime: Runtime::Jvm, format: String::new(), tracks, warnings };
    alter(&mut trace);
    Source::local("made", trace)
}

fn verdict_on(spans: &[(Category, u64, u64)], alter: impl FnOnce(&mut Trace)) -> Verdict {
    judged(&made(spans, alter), ms(10)).judgement.verdict
}

#[test]
fn the_budget_covers_the_pause_and_the_work() {
    assert_eq!(verdict_on(&[(Category::Stw, 100, 109)], |_| {}), Verdict::NotGc);
    assert_eq!(verdict_on(&[(Category::Stw, 100, 110)], |_| {}), Verdict::Gc);
    assert_eq!(verdict_on(&[(Category::Assist, 100, 110)], |_| {}), Verdict::Gc);
}

#[test]
fn a_rare_delay_is_told_from_a_slow_p99() {
    // Requests that start in the first 41 ms of a 50 ms pause miss: 0.4% of 10 s for each pause.
    let pauses = [1000, 2000, 3000].map(|start| (Category::Stw, start, start + 50));
    let [rare, common] =
        [1, 3].map(|count| judged(&made(&pauses[..count], |_| {}), ms(10)).judgement);
    assert_eq!((rare.worst_ns, rare.p99_ns), (Some(ms(51)), Some(ms(1))));
    assert!(rare.headline.ends_with("rarely") && rare.explanation.contains("slow p99.9"));
    assert!(!common.headline.ends_with("rarely") && common.explanation.contains("1 in 100 miss"));
}

#[test]
fn a_pause_that_ends_the_file_still_counts() {
    assert_eq!(verdict_on(&[(Category::Stw, 9_900, 10_000)], |_| {}), Verdict::Gc);
}

#[test]
fn short_pauses_in_a_row_get_a_finding_with_their_window() {
    let mut source = made(&[(Category::Stw, 100, 106), (Category::Stw, 106, 112)], |_| {});
    source.url = Some("/traces/abc".to_owned());
    let findings = judged(&source, ms(10));
    assert_eq!(
        (findings.judgement.verdict, codes(&findings)),
        (Verdict::Gc, vec!["clustered-delays"])
    );
    let Finding { from_ns, to_ns, url, .. } = &findings.findings[0];
    assert!(*from_ns <= ms(100) && *to_ns >= ms(112) && *to_ns - *from_ns < ms(40));
    assert_eq!(
        *url,
        format!(
            "/traces/abc?track=0&from={}&to={}&section=timeline&budget=10000000&work=1000000",
            from_ns.0, to_ns.0
        )
    );
}

#[test]
fn background_work_alone_never_convicts() {
    assert_eq!(verdict_on(&[(Category::Background, 100, 5000)], |_| {}), Verdict::CannotTell);
    assert_eq!(verdict_on(&[(Category::Background, 100, 105)], |_| {}), Verdict::NotGc);
}

#[test]
fn other_stops_are_not_the_gcs_fault() {
    let stops = [(Category::Safepoint, 1, 2), (Category::Safepoint, 100, 200)];
    let findings = judged(&made(&stops, |_| {}), ms(10));
    assert_eq!(
        (findings.judgement.verdict, codes(&findings)),
        (Verdict::NotGc, vec!["other-stops"])
    );
    let together = [(Category::Stw, 100, 106), (Category::Safepoint, 106, 112)];
    assert_eq!(verdict_on(&together, |_| {}), Verdict::CannotTell);
}

#[test]
fn no_gap_acquits() {
    let gaps: [fn(&mut Trace); 5] = [
        |trace| trace.tracks[0].coverage.assist = Coverage::absent(""),
        |trace| trace.tracks[0].coverage.safepoint = Coverage::absent(""),
        |trace| trace.tracks[0].placement = Placement::Unplaced { advice: String::new() },
        |trace| trace.warnings.push(Warning::new("only-long-pauses", "")),
        |trace| trace.warnings.push(Warning::new("not-yet-invented", "")),
    ];
    for (index, gap) in gaps.into_iter().enumerate() {
        assert_eq!(verdict_on(&[(Category::Stw, 100, 101)], gap), Verdict::CannotTell, "{index}");
        assert_eq!(verdict_on(&[(Category::Stw, 100, 150)], gap), Verdict::Gc, "{index}");
    }
}

#[test]
fn a_spread_total_acquits_only_if_it_would_fit_all_at_once() {
    for (total, verdict) in [(5, Verdict::NotGc), (50, Verdict::CannotTell)] {
        let spread = |trace: &mut Trace| {
            let track = &mut trace.tracks[0];
            track.coverage.assist = Coverage::estimated("");
            track.spans[0] = track.spans[0].holding(ms(total));
        };
        assert_eq!(verdict_on(&[(Category::Assist, 0, 1000)], spread), verdict);
    }
}

#[test]
fn budget_and_work_default_from_each_other() {
    let both = |budget, work| FindingsQuery { budget, work }.budget_and_work();
    assert_eq!(both(None, None), Ok((ms(10), ms(1))));
    assert_eq!(both(Some(ms(200)), None), Ok((ms(200), ms(20))));
    assert_eq!(both(None, Some(ms(50))), Ok((ms(500), ms(50))));
    assert_eq!(both(Some(Nanos(1)), None), Ok((Nanos(1), Nanos(1))));
    assert!(both(Some(ms(1)), Some(ms(2))).is_err());
}
