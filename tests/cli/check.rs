//! `mmuscope check`: 0 when met, 1 when broken, 2 when it cannot be told.

use crate::shell::{Shell, assert_near, pausing, runs, serial_log};

#[test]
fn limits_hold_up_to_their_very_edge() {
    let shell = runs();
    for (line, status) in [
        ("20 --min-mmu 100ms=0.8", 0),
        ("20 --min-mmu 100ms=0.81", 1),
        ("20 --min-mmu 100ms=0.8 --min-mmu 40ms=0.6", 1),
        ("20 --max-pause 20ms", 0),
        ("20 --max-pause 19.9ms", 1),
        ("10 30 --max-pause 20ms", 1),
        // Under a tenth of the 10 ms windows touch a pause, and over a hundredth.
        ("20 --min-mmu 10ms=1 --quantile 0.9", 0),
        ("20 --min-mmu 10ms=1 --quantile 0.99", 1),
    ] {
        shell.run(&format!("check {line}")).exits(status);
    }
}

#[test]
fn a_regression_is_past_the_tolerance_and_outside_the_noise() {
    let shell = runs();
    for millis in [50, 55, 90] {
        shell.write(&millis.to_string(), crate::shell::pausing(millis));
    }
    for (line, status) in [
        ("--baseline 10 20", 1),
        ("--baseline 20 10", 0),
        ("--baseline 10 12", 0),
        ("--baseline 10 12 --tolerance 0.01", 1),
        ("--baseline 10 20 --tolerance 0.1", 0),
        ("--baseline 10 20 --windows 1s", 0),
        ("--baseline 10 --baseline 12 --baseline 40 30", 0),
        ("--baseline 10 --baseline 12 --baseline 20 30 40", 1),
        // From three runs a side the test decides, and not the ranges.
        ("--baseline 10 --baseline 12 --baseline 20 30 40 90", 0),
        ("--baseline 10 --baseline 12 --baseline 20 50 55 60", 1),
    ] {
        shell.run(&format!("check {line}")).exits(status);
    }
}

#[test]
fn default_windows_fit_every_run() {
    let shell = runs();
    let check = shell.json("check --baseline 10 10 --from 1.5s --to 2.2s");
    let windows: Vec<_> =
        check["requirements"].as_array().unwrap().iter().map(|it| &it["window_ns"]).collect();
    assert_eq!(windows, [10_000_000, 100_000_000]);
    shell.run("check --baseline 10 10 --from 2s --to 2.005s").refuses("--windows");
}

#[test]
fn a_window_longer_than_the_run_is_all_of_it_and_says_so() {
    let shell = runs();
    shell.run("check 30 --from 1s --min-mmu 1h=0.96").exits(0).prints("lasts only 2 s");
    shell.run("check 30 --from 1s --min-mmu 1h=0.98").exits(1);
}

#[test]
fn every_track_is_checked_unless_one_is_named() {
    let shell = runs();
    shell.write("restarted", pausing(10) + &pausing(40) + &pausing(10));
    for limit in ["--max-pause 20ms", "--min-mmu 100ms=0.8", "--baseline 10"] {
        shell.run(&format!("check restarted {limit}")).exits(1);
        shell.run(&format!("check restarted {limit} --track 0")).exits(0);
    }
}

#[test]
fn it_never_passes_on_what_the_file_lacks() {
    let shell = runs();
    shell
        .run("check 10 --min-mmu 100ms=0.5 --include stw,safepoint")
        .refuses("safepoint, which is absent");
    shell
        .run("check 10 --baseline 10 --include stw,safepoint")
        .refuses("safepoint, which is absent");
    shell.run("check 10 --min-mmu 100ms=0.95 --include stw,safepoint").exits(1);

    shell.copy("jvm/zgc-25-plain.log.gz", "pauseless").copy("jvm/g1-17-none.log.gz", "untimed");
    for file in ["pauseless", "untimed"] {
        for limit in ["--min-mmu 10ms=0", "--max-pause 1h", "--baseline 10 --windows 10ms"] {
            shell.run(&format!("check {file} {limit}")).refuses("-Xlog");
        }
    }
    shell.run("check untimed --max-pause 1ms").exits(1);
}

#[test]
fn it_never_passes_on_a_log_that_has_lost_collections() {
    let shell = runs();
    shell.write("holed", serial_log(1..=2, 10, 100) + &serial_log(6..=7, 10, 100));
    for limit in ["--max-pause 20ms", "--min-mmu 100ms=0.5", "--baseline 10"] {
        shell.run(&format!("check holed {limit}")).refuses("numbers skip 3");
    }
    shell.run("check holed --max-pause 5ms").exits(1);
}

#[test]
fn stalls_that_cannot_be_weighed_leave_a_curve_undecided() {
    let shell = Shell::new();
    let log = "[0.1s][info][gc] Using The Z Garbage Collector
        [1.000s][info][gc,phases] GC(0) Pause Mark Start 0.010ms
        [2.000s][info][gc] Allocation Stall (main) 400.000ms\n";
    shell.write("gc.log", log.replace("        ", ""));
    shell.run("check gc.log --min-mmu 100ms=0.9").refuses("give --cpus");
    shell.run("check gc.log --min-mmu 100ms=0.9 --cpus 2").exits(1);
    shell.run("check gc.log --max-pause 1ms").exits(0);
}

#[test]
fn tracks_that_end_before_the_range_are_left_out_and_counted() {
    let shell = Shell::new();
    shell.write("restarted", pausing(40) + &serial_log(1..=9, 10, 100));
    shell.run("check restarted --max-pause 20ms --from 5s").exits(0).prints("left out: 1");
    shell.run("check restarted --max-pause 20ms --from 1h").refuses("leave nothing");
}

#[test]
fn a_poorer_recording_cannot_hide_a_regression() {
    let shell = Shell::new();
    shell.copy("v8/node20-nvp.log.gz", "detailed").copy("v8/node20-chatty.log.gz", "plain");
    let line = "check --baseline detailed plain --tolerance 1 --cpus 2";
    shell.run(line).refuses("plain lacks background");
    shell.run(&format!("{line} --include stw")).exits(0);
}

#[test]
fn a_cut_file_is_checked_with_its_warning() {
    let shell = Shell::new();
    let warning =
        shell.copy("v8/node24-events-cut.json.gz", "cut").json("pauses cut")["warnings"][0].clone();
    shell.run("check cut --max-pause 1s").exits(0).prints(warning["message"].as_str().unwrap());
}

#[test]
fn a_check_that_could_not_fail_is_bad_usage() {
    let shell = runs();
    for (line, remedy) in [
        ("check 10", "nothing to check"),
        ("check --max-pause 1ms", "name a FILE"),
        ("check 10 --min-mmu 10ms=0.5 --include=", "--include is empty"),
        ("check 10 --min-mmu 10ms=50", "from 0 to 1"),
        ("check 10 --min-mmu 10ms", "10ms=0.5"),
        ("check 10 --baseline 10 --tolerance NaN", "from 0 to 1"),
        ("check 10 --max-pause 1ms --quantile 0.99", "--quantile applies"),
    ] {
        shell.run(line).refuses(remedy);
    }
}

#[test]
fn the_result_comes_as_text_json_or_markdown() {
    let shell = Shell::new();
    shell.write("a|b_c.log", pausing(20));
    let in_form =
        |format| shell.run(&format!("check a|b_c.log --min-mmu 100ms=0.9 --format {format}"));
    in_form("text").exits(1).prints("GC check failed: 1 of 1 broken.");
    in_form("markdown")
        .exits(1)
        .prints("| FAIL | a\\|b\\_c.log | MMU at 100 ms | 80.0% | at least 90.0% |");
    let check = in_form("json").exits(1).json();
    assert_eq!(
        (&check["status"], &check["requirements"][0]["kind"]),
        (&"fail".into(), &"min-mmu".into())
    );
    assert_near(&check["requirements"][0]["utilization"], 0.8);
}

#[test]
fn a_budget_is_held_to_the_verdict() {
    let shell = runs();
    shell.run("check 10 --budget 20ms").refuses("how long threads take to stop");
    shell.write("10", crate::shell::with_safepoints(10));
    shell.run("check 10 --budget 20ms --work 2ms").exits(0);
    shell.run("check 30 --budget 20ms --work 2ms").exits(1).prints("32 ms");
    shell.run("check 10 --baseline 30 --budget 20ms").exits(0).prints("The baseline breaks");
    shell.copy("jvm/g1-17-none.log.gz", "untimed").run("check untimed --budget 1h").exits(2);
    shell.run("check 10 --max-pause 1s --requests 10").refuses("applies to --budget");
}
