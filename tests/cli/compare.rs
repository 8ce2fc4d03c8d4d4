//! `mmuscope compare`, and `/api/compare`, which must agree with it.

use serde_json::Value;

use crate::common::{Server, fixture, problem};
use crate::shell::{Shell, assert_near, pausing, runs, serial_log};

/// The second side's value of the first figure with this code.
fn second<'a>(comparison: &'a Value, code: &str) -> &'a Value {
    let figures = comparison["figures"].as_array().unwrap();
    &figures.iter().find(|figure| figure["code"] == code).unwrap()["values"][1]
}

#[test]
fn a_side_is_the_median_and_range_of_its_runs() {
    let both =
        runs().json("compare --baseline 60 --baseline 30 --baseline 40 10 20 --windows 100ms");
    for (side, expected) in [[0.6, 0.4, 0.7], [0.85, 0.8, 0.9]].into_iter().enumerate() {
        for (field, value) in ["mmu", "mmu_low", "mmu_high"].into_iter().zip(expected) {
            assert_near(&both["sides"][side][field][0], value);
        }
    }
    assert_near(&second(&both, "mmu")["difference"], 0.25);
    // The ranges do not overlap, but so few runs this far apart prove nothing.
    assert_eq!(second(&both, "mmu")["outcome"], "within-noise");
    assert!(both["caveats"][0].as_str().unwrap().contains("runs a side would show it"));
}

#[test]
fn a_difference_has_an_interval_that_decides_its_outcome() {
    let shell = runs();
    for millis in [11, 41, 42] {
        shell.write(&millis.to_string(), pausing(millis));
    }
    let line = "compare --baseline 40 --baseline 41 --baseline 42 10 11 12 --windows 100ms";
    let both = shell.json(&format!("{line} --titles Before,After"));
    let (mmu, interval) = (second(&both, "mmu"), &second(&both, "mmu")["interval"]);
    assert_eq!(mmu["outcome"], "better");
    assert!((0.2..0.3).contains(&interval["low"].as_f64().unwrap()), "{interval}");
    assert!((0.3..0.4).contains(&interval["high"].as_f64().unwrap()), "{interval}");
    assert!(
        both["conclusions"][0].as_str().unwrap().starts_with("Against Before, After is better")
    );
    assert_eq!(both["caveats"], Value::Array(Vec::new()));
    let one_against_three = shell.json("compare --baseline 40 10 11 12");
    assert_eq!(second(&one_against_three, "longest-pause")["outcome"], "within-noise");
    shell.run("compare 10 10").exits(0).prints("more than once");
}

#[test]
fn overlapping_ranges_are_noise_and_single_runs_get_a_warning() {
    let shell = runs();
    shell.run("compare --baseline 10 --baseline 40 30 60").exits(0).prints("B is within the noise");
    shell.run("compare 10 40").exits(0).prints("B is worse in MMU").prints("A single run");
}

#[test]
fn a_gain_is_shown_with_the_heap_that_paid_for_it() {
    let shell = runs();
    shell.write("roomy", serial_log(1..=3, 10, 400));
    // The means are three quarters of 400 and of 100 MiB.
    let both = shell.json("compare 40 roomy");
    assert_near(&second(&both, "mean-heap")["difference"], f64::from(225 << 20));
    assert!(both["conclusions"][0].as_str().unwrap().contains("225.0 MiB more heap"));
}

#[test]
fn runs_of_different_lengths_are_compared_by_shares() {
    let shell = runs();
    shell.write("long", serial_log(1..=30, 10, 100));
    let both = shell.json("compare 10 long --from 0 --windows 100ms");
    assert!(second(&both, "pause-share")["difference"].as_f64().unwrap().abs() < 1e-6);
    assert!(both["caveats"].to_string().contains("to 30 s"));
}

#[test]
fn a_file_that_hides_work_does_not_win_by_it() {
    let shell = Shell::new();
    shell.copy("jvm/zgc-17-stalls.log.gz", "zgc").copy("v8/node20-chatty.log.gz", "node");
    let both = shell.json("compare zgc node");
    assert_eq!(second(&both, "mean-utilization")["outcome"], "not-comparable");
    assert!(both["caveats"].to_string().contains("fidelity differs: background"));
}

#[test]
fn a_log_that_has_lost_collections_does_not_win_by_it() {
    let shell = runs();
    shell.write("holed", serial_log(1..=1, 10, 100) + &serial_log(3..=3, 10, 100));
    assert_eq!(second(&shell.json("compare 10 holed"), "pause-share")["outcome"], "not-comparable");
}

#[test]
fn too_few_sides_too_many_or_no_curve_are_refused() {
    let shell = runs();
    shell.run("compare 10").refuses("at least two sides");
    shell.run("compare --baseline 10").refuses("at least one run");
    shell.run("compare 10 10 10 10 10 10 10").refuses("the limit is 6");
    shell.copy("jvm/g1-17-none.log.gz", "untimed").run("compare 10 untimed").refuses("untimed: ");
}

#[test]
fn the_route_gives_what_the_command_does() {
    let server = Server::start();
    let [a, b, c] =
        [10, 20, 40].map(|millis| server.upload_bytes(&millis.to_string(), pausing(millis)));
    let sides = format!("side={a},{b}:0&side={c}");
    let from_command = runs().json("compare --baseline 10 --baseline 20 40 --quantiles 0.99");
    assert_eq!(server.json(&format!("/api/compare?{sides}&quantiles=0.99")), from_command);
    roxmltree::Document::parse(&server.text(&format!("/api/compare.svg?{sides}"))).unwrap();
    assert!(server.text(&format!("/api/compare.csv?{sides}")).contains("\nmmu,100000000,B,40,0.6"));

    for (query, status, words) in [
        (format!("side={a}"), 400, "at least two sides"),
        (format!("side={a}&side={b}:x"), 400, "ID:TRACK"),
        (format!("side={a}&side={b}:7"), 400, "`track` 7"),
        (format!("side={a}&side={}", "0".repeat(a.len())), 404, "0000"),
    ] {
        let detail = problem(server.get(&format!("/api/compare?{query}")), status);
        assert!(detail.contains(words), "{query}: {detail}");
    }
}

#[test]
fn each_side_is_held_to_the_budget() {
    let shell = runs();
    shell.write("10", crate::shell::with_safepoints(10));
    let both = shell.json("compare --baseline 12 --baseline 40 10 --budget 20ms --work 2ms");
    let [before, after] = [0, 1].map(|side| &both["sides"][side]["budget"]);
    assert_eq!((&before["kept"], &before["runs_broken"]), (&false.into(), &1.into()));
    assert_eq!((&after["kept"], &after["worst_ns"]), (&true.into(), &12_000_000.into()));
    assert!(both["conclusions"][0].as_str().unwrap().contains("B keeps the budget of 20 ms"));
    assert_eq!(shell.json("compare 10 40")["sides"][0]["budget"], Value::Null);
}

/// Twelve runs of one Go program, and six of it with `GOGC=300`.
#[test]
fn an_unchanged_program_seldom_differs_and_a_changed_one_does() {
    let shell = Shell::new();
    let archive = flate2::read::GzDecoder::new(std::io::Cursor::new(fixture("noise/runs.tgz")));
    for entry in tar::Archive::new(archive).entries().unwrap() {
        let entry = entry.unwrap();
        let name = entry.path().unwrap().display().to_string();
        shell.write(&name, std::io::read_to_string(entry).unwrap());
    }
    let outcomes = |baselines: &[usize], side: &str, others: &[usize]| {
        let baselines = baselines.iter().map(|run| format!("--baseline same-{run}.log"));
        let words: Vec<_> =
            baselines.chain(others.iter().map(|run| format!("{side}-{run}.log"))).collect();
        shell.json(&format!("compare {}", words.join(" ")))["figures"].to_string()
    };
    let mut alarms = 0;
    for seed in 0..100_usize {
        let mut order: Vec<usize> = (1..=12).collect();
        order.sort_by_key(|run| *blake3::hash(format!("{seed} {run}").as_bytes()).as_bytes());
        let runs = 2 + seed % 2;
        let found = outcomes(&order[..runs], "same", &order[runs..2 * runs]);
        alarms += usize::from(found.contains(r#""better""#) || found.contains(r#""worse""#));
        if seed < 4 {
            assert!(
                outcomes(&order[..3], "changed", &[1 + seed, 2 + seed, 3 + seed])
                    .contains(r#""better""#)
            );
        }
    }
    assert!(alarms <= 8, "{alarms} false alarms in 100");
}
