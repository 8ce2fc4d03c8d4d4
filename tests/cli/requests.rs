//! Verdicts against measured requests, on a real service that both its GC and a lock made slow.

use jiff::Timestamp;

use crate::common::fixture;
use crate::shell::Shell;

const ASK: &str = "gc.log --budget 100ms --requests requests.csv";

fn service() -> Shell {
    let shell = Shell::new();
    shell.copy("requests/mixed-gc.log.gz", "gc.log");
    shell.copy("requests/mixed-requests.csv.gz", "requests.csv");
    shell
}

/// The slow requests, and those of them that did not mostly wait for the lock, by the service's
/// own record of when it held that.
fn slow_and_unheld() -> (u64, u64) {
    let holds = String::from_utf8(fixture("requests/mixed-holds.txt")).unwrap();
    let requests = fixture("requests/mixed-requests.csv.gz");
    let requests = std::io::read_to_string(flate2::read::GzDecoder::new(&*requests)).unwrap();
    let holds: Vec<f64> = holds.split_whitespace().filter_map(|word| word.parse().ok()).collect();
    let (mut slow, mut unheld) = (0, 0);
    for (start, millis) in requests.lines().skip(1).filter_map(|row| row.split_once(',')) {
        let start = start.parse::<Timestamp>().unwrap().as_millisecond() as f64;
        let millis: f64 = millis.parse().unwrap();
        let held = |hold: &[f64]| hold[1].min(start + millis) - hold[0].max(start) >= millis / 2.0;
        slow += u64::from(millis > 100.0);
        unheld += u64::from(millis > 100.0 && !holds.chunks(2).any(held));
    }
    (slow, unheld)
}

#[test]
fn the_gc_is_blamed_for_its_own_slow_requests_whatever_the_clock() {
    let (shell, (slow, unheld)) = (service(), slow_and_unheld());
    let answer = shell.json(&format!("findings {ASK}"));
    let started: Timestamp = answer["started_at"].as_str().unwrap().parse().unwrap();
    let skewed = started + jiff::SignedDuration::from_millis(3_601_500);
    for (flags, clock) in [(String::new(), "stamps"), (format!("--started {skewed}"), "fitted")] {
        let answer = shell.json(&format!("findings {ASK} {flags}"));
        let measured = &answer["measured"];
        assert_eq!((&answer["verdict"], &measured["clock"]), (&"gc".into(), &clock.into()));
        assert_eq!((&measured["count"], &measured["over_budget"]), (&800.into(), &slow.into()));
        assert!(measured["slow_by_gc"].as_u64().unwrap().abs_diff(unheld) <= 3, "{measured}");
    }
}

#[test]
fn requests_lists_the_slowest_and_the_bursts() {
    service()
        .run(&format!("requests {ASK}"))
        .exits(0)
        .prints("Without the GC")
        .prints("Bursts of slow");
}

#[test]
fn a_log_that_cannot_be_read_is_named() {
    let shell = service();
    shell.write("requests.csv", "time,duration_ms\n1772373800.25,120\n");
    shell.run(&format!("findings {ASK}")).refuses("requests.csv: `time` could be");
    let answer = shell.json(&format!("findings {ASK} --requests-format end=time"));
    assert!(answer["explanation"].as_str().unwrap().contains("different periods"));
    shell.run("findings gc.log --requests-format end=time").refuses("--requests");
}
