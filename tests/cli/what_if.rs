//! `what-if` against second runs of the same work, whose figures are read off their own logs.

use serde_json::Value;

use crate::shell::Shell;

fn shell(recording: &str) -> Shell {
    let shell = Shell::new();
    shell.copy(&format!("sizing/{recording}.log.gz"), "gc.log.gz");
    shell
}

fn what_if(recording: &str, settings: &str) -> Value {
    let flags: Vec<_> = settings.split_whitespace().map(|it| format!("--set {it}")).collect();
    shell(recording).json(&format!("what-if gc.log.gz {}", flags.join(" ")))
}

#[track_caller]
fn assert_within(figure: &Value, share: f64, real: f64) {
    let [predicted, low, high] =
        ["predicted", "low", "high"].map(|it| figure[it].as_f64().unwrap());
    assert!((predicted / real - 1.0).abs() <= share, "{figure} for {real}");
    assert!(low <= predicted && predicted <= high, "{figure}");
}

#[test]
fn collections_are_within_a_fifth_of_a_second_run() {
    for (recording, settings, real) in [
        ("go-gogc100", "GOGC=50", 135),
        ("go-gogc100", "GOGC=off GOMEMLIMIT=200MiB", 29),
        ("go-gogc400", "GOGC=100", 59),
        ("go-limit200", "GOGC=100 GOMEMLIMIT=off", 59),
        ("g1-xmn128", "-Xmn32m", 139),
        ("parallel-xmn128", "-Xmn32m", 169),
        ("serial-xmn128", "-Xmn32m", 157),
        ("serial-xmx128", "-Xms448m -Xmx448m", 12),
        ("shenandoah-xmx448", "-Xms224m -Xmx224m", 17),
        ("node-semi16", "--max-semi-space-size=4", 612),
    ] {
        assert_within(&what_if(recording, settings)["collections"], 0.2, real.into());
    }
}

#[test]
fn the_pacers_peak_is_within_three_tenths_of_a_second_run() {
    for (settings, real) in
        [("GOGC=50", 78), ("GOGC=400", 373), ("GOGC=off GOMEMLIMIT=200MiB", 192)]
    {
        assert_within(
            &what_if("go-gogc100", settings)["peak_heap_bytes"],
            0.3,
            (real << 20).into(),
        );
    }
}

#[test]
fn a_larger_heap_ends_the_full_collections() {
    let full = &what_if("serial-xmx128", "-Xms448m -Xmx448m")["full_collections"];
    assert_eq!((&full["now"], &full["predicted"]), (&5.into(), &0.into()));
}

#[test]
fn the_present_settings_are_inferred() {
    for (recording, setting) in [
        ("go-gogc100", "GOGC=100"),
        ("go-gogc400", "GOGC=400"),
        ("go-limit200", "GOGC=off"),
        ("go-limit200", "GOMEMLIMIT=200MiB"),
        ("g1-xmn128", "-Xmn128m"),
        ("serial-xmn128", "-Xmn128m"),
        ("node-semi16", "--max-semi-space-size=16"),
    ] {
        shell(recording).run("what-if gc.log.gz").exits(0).prints(setting);
    }
    assert_eq!(what_if("go-gogc100", "")["present"][0]["inferred"], true);
}

#[test]
fn where_the_model_does_not_apply_there_is_a_reason_and_no_number() {
    for (recording, settings, reason) in [
        ("go-gogc100", "GOMEMLIMIT=30MiB", "does not fit"),
        ("go-gogc100", "GOGC=off", "never runs"),
        ("serial-xmx128", "-Xmx48m", "does not fit"),
        ("shenandoah-xmx448", "-Xmx40m", "does not fit"),
        ("g1-xmn128", "-Xmn1g", "young generation does not fit"),
        ("node-pretenured", "--max-semi-space-size=64", "straight into the old generation"),
    ] {
        let answer = what_if(recording, settings);
        assert!(
            answer["collections"].is_null() && answer["peak_heap_bytes"].is_null(),
            "{settings}"
        );
        assert!(answer["reason"].as_str().unwrap().contains(reason), "{}", answer["reason"]);
    }
}

#[test]
fn another_runtimes_setting_is_refused() {
    shell("go-gogc100").run("what-if gc.log.gz --set -Xmx1g").refuses("GOGC=");
}

#[test]
fn the_plot_marks_the_present_setting_without_a_new_one() {
    let shell = shell("go-gogc100");
    shell.run("what-if gc.log.gz --format svg").exits(0).prints("This run").prints("GOGC=800");
}

#[test]
fn the_eden_for_a_goal_gives_that_pause_in_what_if() {
    let goal = &shell("g1-xmn128").json("prediction gc.log.gz --goal 2ms")["goal"]["largest"];
    // The survivors take 9 MiB beside eden.
    let young = (goal["eden_bytes"].as_u64().unwrap() >> 20) + 9;
    assert_within(&what_if("g1-xmn128", &format!("-Xmn{young}m"))["young_pause_ns"], 0.15, 2e6);
}

#[test]
fn a_trace_that_starts_in_mid_run_implies_no_memory_limit() {
    let shell = Shell::new();
    for name in ["go1.21-memstats", "go1.23-burst"] {
        let answer = shell.copy(&format!("go/{name}.trace.gz"), "trace").json("what-if trace");
        let is_inferred = |setting: &&Value| setting["inferred"] == true;
        let inferred = answer["present"].as_array().unwrap().iter().filter(is_inferred);
        assert_eq!(inferred.map(|it| &it["value"]).collect::<Vec<_>>(), ["GOGC=100"], "{name}");
    }
}
