//! A JVM's curves for the categories that the JVM itself gives no figure for, worked out on paper.

use crate::common::Server;

/// On four CPUs, in milliseconds: the world stops at 98 for a pause from 100 to 101, two workers
/// mark until 201, and two threads stall from 150 to 170 and from 155 to 165.
const ZGC: &str = "\
[1000ns][info][gc] Using The Z Garbage Collector
[2000ns][info][gc,init] CPUs: 4 total, 4 available
[3000ns][info][gc,init] Concurrent Workers: 2
[97000000ns][info][gc,start] GC(0) Garbage Collection (Warmup)
[101000000ns][info][gc,phases] GC(0) Pause Mark Start 1.000ms
[101000000ns][info][safepoint] Safepoint \"ZMarkStart\", Time since last: 98000000 ns, \
Reaching safepoint: 2000000 ns, At safepoint: 1000000 ns, Total: 3000000 ns
[165000000ns][info][gc] Allocation Stall (second) 10.000ms
[170000000ns][info][gc] Allocation Stall (first) 20.000ms
[201000000ns][info][gc,phases] GC(0) Concurrent Mark 100.000ms
[1000000000ns][info][gc] GC(0) Garbage Collection (Warmup) 90M(70%)->30M(23%)
";

#[test]
fn stalls_concurrent_work_and_safepoints_each_take_their_share() {
    let server = Server::start();
    let id = server.upload_bytes("paper.log", ZGC);
    for (query, on_paper) in [
        ("include=stw&windows=10ms", 1.0 - 1.0 / 10.0),
        ("include=safepoint&windows=10ms", 1.0 - 2.0 / 10.0),
        ("include=stw,safepoint&windows=10ms", 1.0 - 3.0 / 10.0),
        ("include=background&windows=200ms", 1.0 - 2.0 * 100.0 / 800.0),
        ("include=background&windows=200ms&cpus=8", 1.0 - 2.0 * 100.0 / 1600.0),
        ("include=background&windows=200ms&view=per-proc", 1.0),
        ("include=assist&windows=10ms", 1.0 - 20.0 / 40.0),
        ("include=assist&windows=20ms", 1.0 - 30.0 / 80.0),
        ("include=assist&windows=40ms&view=per-proc", 1.0 - 20.0 / 40.0),
        ("include=assist&windows=10ms&from=165ms", 1.0 - 5.0 / 40.0),
        ("windows=100ms", 1.0 - (200.0 + 30.0 + 2.0) / 400.0),
    ] {
        let mmu = server.json(&format!("/api/traces/{id}/mmu?{query}"))["mmu"][0].as_f64().unwrap();
        assert!((mmu - on_paper).abs() < 1e-9, "{query}: {mmu}, not {on_paper}");
    }
}

#[test]
fn work_that_needs_a_cpu_count_is_absent_until_it_has_one() {
    let server = Server::start();
    let id =
        server.upload_bytes("paper.log", ZGC.replace("CPUs: 4 total, 4 available", "Memory: 1G"));
    let curve =
        |query| server.json(&format!("/api/traces/{id}/mmu?include=assist&windows=10ms{query}"));
    let (without, with) = (curve(""), curve("&cpus=4"));
    assert_eq!(without["fidelity"]["assist"], "absent");
    assert!(without["caveats"][0].as_str().unwrap().contains("`cpus`"));
    assert_eq!((&with["fidelity"]["assist"], &with["mmu"][0]), (&"measured".into(), &0.5.into()));
}

#[test]
fn the_default_windows_do_not_change_with_the_flags() {
    let server = Server::start();
    let id = server.upload_bytes("paper.log", ZGC);
    let windows = |query| server.json(&format!("/api/traces/{id}/mmu?{query}"))["window_ns"].take();
    let usual = windows("");
    assert_eq!(
        (usual.as_array().unwrap().len(), &usual[0], &usual[127]),
        (128, &1000.into(), &1_000_000_000.into())
    );
    assert_eq!(windows("include=&view=per-proc"), usual);
}
