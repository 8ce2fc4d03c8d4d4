//! Heavy questions: memory, queues, cancellation and streaming.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::LazyLock;

use reqwest::Method;

use crate::common::{BINARY, Server, eventually, header, isolated, problem};
use crate::support::{connect, edit_json, files_in, gc_log, only_file, padded_log};

const RUNNING: &str = r#"jobs_running{queue="large"}"#;
const WAITING: &str = r#"jobs_waiting{queue="large"}"#;

/// Its model takes some 10 MB, so questions about it are large jobs.
static LARGE_LOG: LazyLock<String> = LazyLock::new(|| gc_log(60_000));

/// A server that has not loaded the large log yet, and the trace's path.
fn with_large_trace(flags: &[&str]) -> (Server, String, Server) {
    let first = Server::start();
    let trace = format!("/api/traces/{}", first.upload_bytes("large", LARGE_LOG.as_str()));
    let server = Server::with(&[flags, &["--store", first.store().to_str().unwrap()]].concat());
    (server, trace, first)
}

/// Asks, and reads nothing. Dropping the result hangs up.
fn ask(server: &Server, path: &str) -> TcpStream {
    let mut stream = connect(server);
    write!(stream, "GET {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n").unwrap();
    stream
}

/// A question that takes far longer than any test waits, which no other `seed` asks.
fn ask_heavy(server: &Server, trace: &str, seed: usize) -> TcpStream {
    let windows = Vec::from_iter((0..1024).map(|index| format!("{}ms", 1 + seed + index)));
    ask(server, &format!("{trace}/mmu?quantiles=0.01&windows={}", windows.join(",")))
}

#[test]
fn work_stops_when_its_client_hangs_up() {
    let (server, trace, _store) = with_large_trace(&[]);
    server.text(&format!("{trace}/mmu?windows=1s"));
    let client = ask_heavy(&server, &trace, 0);
    eventually("it runs", || server.metric(RUNNING) == 1);
    drop(client);
    eventually("its memory is free", || server.metric("memory_reserved_bytes") == 0);
    assert_eq!(server.metric("answers_cancelled_total"), 1);
    assert_eq!(server.metric("answers_computed_total"), 1);
}

#[test]
fn twenty_heavy_questions_share_one_model_and_hold_up_nothing_else() {
    let (server, trace, _store) = with_large_trace(&["--cache", "0"]);
    let clients = Vec::from_iter((0..20).map(|seed| ask_heavy(&server, &trace, seed)));
    eventually("two run", || (server.metric(RUNNING), server.metric(WAITING)) == (2, 18));

    assert_eq!(server.json(&format!("{trace}/pauses"))["count"], 60_000);
    assert_eq!(server.metric("snapshots_read_total"), 1);
    let small = server.upload_bytes("small", gc_log(3));
    server.text(&format!("/traces/{small}"));
    server.upload_bytes("parsed in the other queue", padded_log(0, 1 << 20));
    assert_eq!(server.metric(WAITING), 18);

    drop(clients);
    eventually("all have gone", || server.metric(WAITING) + server.metric(RUNNING) == 0);
}

#[test]
fn past_the_memory_limit_a_question_waits_and_then_gets_a_503() {
    let (server, trace, _store) = with_large_trace(&["--memory", "60MB", "--queue-timeout", "1s"]);
    let heavy = ask_heavy(&server, &trace, 0);
    eventually("it runs", || server.metric(RUNNING) == 1);
    let refused = server.get(&format!("{trace}/pauses"));
    assert_eq!(header(&refused, "retry-after"), "5");
    assert!(problem(refused, 503).contains("busy"));
    server.upload_bytes("small", gc_log(3));

    drop(heavy);
    eventually("it has stopped", || server.metric("memory_reserved_bytes") == 0);
    server.json(&format!("{trace}/pauses"));
}

#[test]
fn nothing_is_loaded_for_a_bad_query_or_one_that_can_never_fit() {
    let (server, trace, first) = with_large_trace(&["--memory", "2MB"]);
    let page = trace.replace("/api", "");
    for path in [
        format!("{trace}/mmu?view=sideways"),
        format!("{trace}/report.html?view=sideways"),
        format!("{page}?view=sideways"),
        format!("{page}/mmu?mode=sideways"),
    ] {
        assert_eq!(server.get(&path).status(), 400, "{path}");
    }
    assert!(problem(server.get(&format!("{trace}/mmu")), 503).contains("--memory of 2.0 MB"));
    assert_eq!(header(&server.get(&page), "retry-after"), "");
    assert!(server.json("/api/trend?windows=1s")["points"][0]["figures"]["gc_share"].is_null());
    assert_eq!(server.metric("snapshots_read_total"), 0);

    // A record of the first release does not give the size.
    edit_json(&only_file(&first.store(), "records"), |record| drop(record["model_bytes"].take()));
    let server = Server::with(&["--memory", "2MB", "--store", first.store().to_str().unwrap()]);
    assert!(problem(server.get(&format!("{trace}/mmu")), 503).contains("--memory"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_compressed_upload_that_outgrows_the_memory_is_stopped() {
    let server = Server::with(&["--memory", "20MB"]);
    let packed = zstd::encode_all(gc_log(1_000_000).as_bytes(), 1).unwrap();
    assert!(problem(server.post("/api/traces", packed), 413).contains("--memory"));
    assert_eq!(files_in(&server.store()).len(), 0);
    server.upload_bytes("small", gc_log(3));
}

#[cfg(target_os = "linux")]
#[test]
fn the_default_memory_follows_the_limit_of_the_process() {
    let server = crate::support::server_under("-v 4000000");
    assert!((1..=4_000_000 * 1024 / 2).contains(&server.metric("memory_limit_bytes")));
}

#[test]
fn a_view_that_outgrows_its_trace_is_admitted_again_for_its_real_size() {
    let stall = |second: u64| {
        format!("[{second}.500s][info][gc] Allocation Stall (t{}) 1.000ms\n", second % 200)
    };
    let pause = |second: u64| {
        format!("[{second}.000s][info][gc,phases] GC({second}) Pause Mark Start 1.000ms\n")
    };
    let events = String::from_iter((1..=2_000).map(|second| pause(second) + &stall(second)));
    let log = "[0.005s][info][gc] Using The Z Garbage Collector\n".to_owned() + &events;
    // 200 lanes of 2,000 pauses take 29 MB.
    for (memory, status) in [("20MB", 503), ("200MB", 200)] {
        let server = Server::with(&["--memory", memory]);
        let curve =
            format!("/api/traces/{}/mmu?windows=10ms", server.upload_bytes("z", log.clone()));
        server.json(&curve);
        assert_eq!(server.get(&format!("{curve}&view=per-proc")).status(), status);
    }
}

#[test]
fn a_long_answer_is_streamed_whole_and_a_slow_reader_keeps_no_slot() {
    let server = Server::start();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, &*LARGE_LOG).unwrap();
    let name = file.path().file_name().unwrap().to_str().unwrap();
    let trace = format!("/api/traces/{}", server.upload_bytes(name, LARGE_LOG.as_str()));
    let path = format!("{trace}/overhead?period=3s");
    let response = server.get(&path);
    assert_eq!(header(&response, "transfer-encoding"), "chunked");
    let again =
        server.request(Method::GET, &path).header("if-none-match", header(&response, "etag"));
    let printed = isolated(BINARY)
        .args(["overhead", "--period=3s", "--format=json"])
        .arg(file.path())
        .output()
        .unwrap();
    assert!(response.bytes().unwrap() == printed.stdout.trim_ascii_end());
    assert_eq!(again.send().unwrap().status(), 304);

    eventually("all is written", || server.metric("memory_reserved_bytes") == 0);
    let mut slow = ask(&server, &format!("{trace}/prediction")); // more than the sockets' buffers hold
    slow.read_exact(&mut [0; 1]).unwrap();
    eventually("it leaves its slot", || server.metric(RUNNING) == 0);
    assert!(server.metric("memory_reserved_bytes") > 0);
    drop(slow);
    eventually("its memory is free", || server.metric("memory_reserved_bytes") == 0);
}
