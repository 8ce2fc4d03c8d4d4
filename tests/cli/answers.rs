//! The commands that put one question to one file.

use std::fs;
use std::io::Read;

use crate::common::fixture;
use crate::shell::{Shell, assert_near, pausing, runs};

const ANSWERS: [&str; 14] = [
    "findings",
    "mmu",
    "worst",
    "latency",
    "requests",
    "assists",
    "pauses",
    "phases",
    "overhead",
    "rates",
    "prediction",
    "timeline",
    "collections",
    "heap",
];

#[test]
fn every_answer_comes_in_every_form() {
    let shell = Shell::new();
    shell.copy("jvm/zgc-17-stalls.log.gz", "<a&b>.log");
    for answer in ANSWERS {
        let in_form = |format| shell.run(&format!("{answer} <a&b>.log --format {format}"));
        shell.run("--help").prints(answer);
        assert!(in_form("table").exits(0).stdout.lines().count() > 0, "{answer}");
        assert_eq!(in_form("json").exits(0).json()["subject"], "<a&b>.log", "{answer}");
        let csv = in_form("csv");
        let mut rows = csv::Reader::from_reader(csv.exits(0).stdout.as_bytes());
        assert!(
            rows.headers().unwrap().len() > 1 && rows.records().all(|row| row.is_ok()),
            "{answer}"
        );
        let svg = in_form("svg");
        let svg = roxmltree::Document::parse(&svg.exits(0).stdout).unwrap();
        assert!(
            svg.descendants().any(|node| node.text().is_some_and(|it| it.contains("<a&b>"))),
            "{answer}"
        );
    }
}

#[test]
fn the_figures_are_those_on_paper() {
    let shell = Shell::new();
    shell.write("gc.log", pausing(20));
    assert_near(&shell.json("mmu gc.log --windows 100ms")["mmu"][0], 0.8);
    assert_eq!(shell.json("latency gc.log --work 5ms")["worst_ns"], 25_000_000);
    let findings = shell.json("findings gc.log --budget 15ms --work 5ms");
    assert_eq!((&findings["verdict"], &findings["worst_ns"]), (&"gc".into(), &25_000_000.into()));
    assert_eq!(findings["findings"][0]["code"], "long-pauses");
    // The log has no safepoint lines.
    assert_eq!(shell.json("findings gc.log --budget 1s")["verdict"], "cannot-tell");
}

#[test]
fn a_threads_stalls_add_up_to_what_the_log_prints() {
    let (name, mut log) = ("jvm/zgc-17-stalls.log.gz", String::new());
    flate2::read::GzDecoder::new(&*fixture(name)).read_to_string(&mut log).unwrap();
    let stalls = log.lines().filter_map(|line| line.split_once(" Stall (churn-0) "));
    let millis: Vec<f64> =
        stalls.map(|(_, rest)| rest.trim_end_matches("ms").parse().unwrap()).collect();

    let assists = Shell::new().copy(name, "gc.log").json("assists gc.log -n 1");
    let top = &assists["payers"][0];
    assert_eq!((&top["thread"], &top["count"]), (&"churn-0".into(), &millis.len().into()));
    assert_near(&top["total_ns"], millis.iter().sum::<f64>() * 1e6);
    assert!(assists["unlisted"].as_u64() > Some(0));
}

#[test]
fn assists_in_two_halves_add_up_to_the_whole() {
    let shell = Shell::new();
    shell.copy("go/sample.trace.gz", "trace");
    let whole = shell.json("assists trace");
    assert_eq!(whole["payers"][0]["function"], "main.exportOrders");
    let inside_longest = whole["payers"][0]["max_at_ns"].as_u64().unwrap() + 1000;
    let half =
        |flag| shell.json(&format!("assists trace {flag} {inside_longest}"))["total_ns"].as_u64();
    assert_eq!(whole["total_ns"], half("--to").unwrap() + half("--from").unwrap());
}

#[test]
fn requests_are_listed_slowest_first_or_say_how_to_get_some() {
    let shell = Shell::new();
    shell.copy("go/sample.trace.gz", "trace").copy("go/go1.16-gctrace.log.gz", "gctrace");
    let answer = shell.json("requests trace -n 5");
    let requests = answer["requests"].as_array().unwrap();
    let durations: Vec<_> = requests.iter().map(|it| it["duration_ns"].as_u64().unwrap()).collect();
    assert!(durations.len() == 5 && durations.is_sorted_by(|a, b| a >= b));
    assert_eq!(requests[0]["name"], "GET /export");
    shell.run("requests gctrace").exits(0).prints("trace.NewTask");
}

#[test]
fn a_file_without_times_has_statistics_but_no_curve() {
    let shell = Shell::new();
    shell.copy("jvm/g1-17-none.log.gz", "gc.log");
    shell.run("mmu gc.log").refuses("-Xlog");
    shell.run("pauses gc.log --from 1ms").refuses("has no times");
    assert!(shell.json("pauses gc.log")["count"].as_u64() > Some(0));
}

#[test]
fn the_caveats_of_a_csv_go_to_standard_error() {
    let ran = runs().run("mmu 10 --include stw,safepoint --format csv");
    assert!(ran.exits(0).stderr.contains("safepoint (absent)") && !ran.stdout.contains("absent"));
}

#[test]
fn the_manuals_examples_work() {
    let shell = Shell::new();
    let manual = include_str!("../../docs/commands.md").lines();
    let examples: Vec<_> = manual.filter_map(|line| line.strip_prefix("mmuscope ")).collect();
    assert!(examples.len() > 5);
    for example in examples {
        for path in example.split(' ').filter(|word| word.starts_with("testdata/")) {
            shell.copy(&path["testdata/".len()..], path);
        }
        shell.run(example).exits(0);
    }
}

#[test]
fn a_report_is_one_file_that_loads_nothing() {
    let shell = Shell::new();
    shell.write("gc.log", pausing(20));
    assert_eq!(shell.run("report gc.log --budget 10ms -o report.html").exits(0).stdout, "");
    let html = fs::read_to_string(shell.path("report.html")).unwrap();
    assert!(html.contains("The GC breaks a budget of 10 ms") && html.contains("<svg"));
    for outside in ["src=\"/", "src=\"http", "href=\"/", "@import"] {
        assert!(!html.contains(outside), "{outside}");
    }
    shell.run("report gc.log -o no/such/folder.html").refuses("cannot write");
}

#[test]
fn half_of_a_leaking_run_tells_when_it_runs_out_of_memory() {
    let shell = Shell::new();
    shell.copy("heap/parallel-leak.log.gz", "java").copy("heap/go-leak.log.gz", "go");
    // The rates and the time of death are those in testdata/heap/README.md.
    for (question, bytes_per_second) in [("java --to 30s", 2.03e6), ("java", 2.03e6), ("go", 2.1e6)]
    {
        let rate = shell.json(&format!("heap {question}"))["growth"]["bytes_per_hour"].as_f64();
        assert!((rate.unwrap() / 3600.0 / bytes_per_second - 1.0).abs() < 0.1, "{question}");
    }
    for (question, died) in [("java", 56.7), ("go --limit 128MiB", 56.2)] {
        let half = shell.json(&format!("heap {question} --to 30s"));
        let seconds = half["growth"]["reaches_limit_ns"].as_f64().unwrap() / 1e9;
        assert!((seconds / died - 1.0).abs() < 0.1, "{question}: {seconds}");
    }
    shell.run("heap java --to 30s").prints("reaches the limit of 128.0 MiB in");
}

#[test]
fn growth_that_only_the_pauses_slow_down_is_still_growth() {
    // It ends with "JavaScript heap out of memory".
    Shell::new().copy("v8/node20-oom.log.gz", "gc.log").run("heap gc.log").prints("grows by");
}

#[test]
fn a_cache_that_fills_is_no_leak() {
    for name in ["shenandoah", "go", "node"] {
        let shell = Shell::new();
        let heap = shell.copy(&format!("heap/{name}-cache.log.gz"), "gc.log").json("heap gc.log");
        assert!(heap["growth_is_known"] == true && heap["growth"].is_null(), "{name}");
    }
}

#[test]
fn the_longest_collections_and_worst_events_are_those_that_the_log_prints() {
    let (name, mut log) = ("heap/parallel-leak.log.gz", String::new());
    flate2::read::GzDecoder::new(&*fixture(name)).read_to_string(&mut log).unwrap();
    let pause = |line: &str| {
        let number = line.split_once("GC(")?.1.split_once(") Pause")?.0.parse::<u64>().ok()?;
        Some((line.strip_suffix("ms")?.rsplit_once(' ')?.1.parse::<f64>().ok()?, number))
    };
    let mut pauses: Vec<_> = log.lines().filter_map(pause).collect();
    pauses.sort_by(|a, b| b.0.total_cmp(&a.0));

    let shell = Shell::new();
    let listed = shell.copy(name, "gc.log").json("collections gc.log --sort longest -n 5");
    assert_eq!(listed["total"], pauses.len());
    for (rank, &(millis, number)) in pauses[..5].iter().enumerate() {
        assert_eq!(listed["collections"][rank]["index"], number);
        assert_near(&listed["collections"][rank]["pause_ns"], millis * 1e6);
    }
    let worst = &shell.json("worst gc.log --ties longest")["windows"][0];
    let lasted =
        worst["event_end_ns"].as_f64().unwrap() - worst["event_start_ns"].as_f64().unwrap();
    assert!(lasted >= pauses[0].0 * 1e6 - 1.0);
}
