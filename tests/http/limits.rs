//! Uploads and connections that are too large, too slow or too many.

use std::io::{Cursor, Write};
use std::time::Duration;

use reqwest::Method;
use reqwest::blocking::Body;
use reqwest::blocking::multipart::{Form, Part};

use crate::common::{Server, eventually, header, problem};
use crate::support::{SlowUpload, connect, files_in, gc_log, padded_log, server_under};

#[test]
fn max_upload_holds_however_the_body_is_sent() {
    let log = gc_log(20);
    let server = Server::with(&["--max-upload", &log.len().to_string()]);
    let post = || server.request(Method::POST, "/api/traces");
    let file = |text: &str| Part::text(text.to_owned()).file_name("gc.log");
    let over = log.clone() + "\n";
    for request in [
        post().body(over.clone()),
        post().body(Body::new(Cursor::new(over.clone()))),
        post().multipart(Form::new().part("file", file(&over))),
        post().multipart(Form::new().part("file", file(&log)).part("file", file("\n"))),
    ] {
        assert!(problem(request.send().unwrap(), 413).contains("--max-upload"));
    }
    assert_eq!(files_in(&server.store()).len(), 0);
    assert_eq!(
        post().multipart(Form::new().part("file", file(&log))).send().unwrap().status(),
        201
    );
    assert_eq!(server.post("/api/traces", log).status(), 200);
}

#[test]
fn a_client_that_sends_everything_before_it_reads_still_gets_its_refusal() {
    let log = padded_log(0, 40 << 20); // more than the sockets' buffers hold
    for (flags, status) in [(["--max-upload", "1MB"], 413), (["--token", "secret"], 401)] {
        let server = Server::with(&flags);
        let (mut upload, rest) = SlowUpload::half(&server, &log);
        upload.send(rest);
        assert_eq!(upload.status(), status);
    }
}

#[test]
fn a_client_that_asks_first_is_refused_before_it_sends() {
    let server = Server::start();
    let ask = |length: u64| {
        SlowUpload::begin(&server, &format!("Expect: 100-continue\r\nContent-Length: {length}"))
            .status()
    };
    assert_eq!((ask(4_000_000_000), ask(4_000_000_001)), (100, 413));
}

#[test]
fn max_unpacked_holds() {
    let server = Server::with(&["--max-unpacked", "1MB"]);
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(padded_log(0, 3_000_000).as_bytes()).unwrap();
    assert!(problem(server.post("/api/traces", packed.finish().unwrap()), 413).contains("unpack"));
    assert_eq!(files_in(&server.store()).len(), 0);
}

#[test]
fn a_form_may_not_have_files_without_end() {
    let server = Server::start();
    let form = (0..257).fold(Form::new(), |form, _| form.part("f", Part::text("x").file_name("x")));
    let response = server.request(Method::POST, "/api/traces").multipart(form).send().unwrap();
    assert!(problem(response, 413).contains("256 files"));
}

#[test]
fn a_form_with_the_wrong_boundary_or_an_unknown_field_is_refused() {
    let server = Server::start();
    let post = || server.request(Method::POST, "/api/traces");
    let unbounded = post().header("content-type", "multipart/form-data; boundary=nowhere");
    let refusal = unbounded.body(padded_log(0, 5 << 20)).send().unwrap();
    assert!(problem(refusal, 400).contains("boundary is not in it"));
    let form = Form::new().part("file", Part::text(gc_log(3)).file_name("gc.log"));
    let refusal = post().multipart(form.text("nmae", "mine")).send().unwrap();
    assert!(problem(refusal, 400).contains("\"nmae\" is unknown"));
}

#[test]
fn a_stalled_upload_times_out() {
    let server = Server::with(&["--stall-timeout", "1s"]);
    assert_eq!(SlowUpload::half(&server, &gc_log(20)).0.status(), 400);
    assert_eq!(files_in(&server.store()).len(), 0);
}

#[test]
fn uploads_past_the_most_at_once_are_refused_while_answers_go_on() {
    let server = Server::with(&["--stall-timeout", "10m"]);
    let id = server.upload_bytes("gc.log", gc_log(3));
    let held: Vec<_> = (0..128).map(|_| SlowUpload::half(&server, &gc_log(4)).0).collect();
    eventually("all are under way", || server.metric("uploads_under_way") == 128);
    let refused = server.post("/api/traces", gc_log(5));
    assert_eq!(header(&refused, "retry-after"), "5");
    problem(refused, 429);
    server.json(&format!("/api/traces/{id}/mmu"));

    drop(held);
    eventually("hanging up frees their places", || server.metric("uploads_under_way") == 0);
    assert_eq!(files_in(&server.store()).len(), 3);
    server.upload_bytes("later", gc_log(5));
}

#[cfg(unix)]
#[test]
fn idle_connections_make_room_for_new_ones_and_busy_ones_are_answered() {
    let server = server_under("-n 128");
    let log = gc_log(30);
    let (mut upload, rest) = SlowUpload::half(&server, &log);
    eventually("it is under way", || server.metric("uploads_under_way") == 1);
    let _idle: Vec<_> = (0..200).map(|_| connect(&server)).collect();
    // Idle connections close by themselves after 75 s.
    let health = crate::common::client().get(format!("{}/healthz", server.url));
    assert_eq!(health.timeout(Duration::from_secs(60)).send().unwrap().status(), 200);
    upload.send(rest);
    assert_eq!(upload.status(), 201);
}

#[cfg(unix)]
#[test]
fn a_low_soft_limit_on_open_files_is_raised() {
    let server = server_under("-S -n 64");
    let _idle: Vec<_> = (0..100).map(|_| connect(&server)).collect();
    assert!(server.metric("connections") > 100);
}

#[cfg(unix)]
#[test]
fn a_limit_on_file_size_is_a_507() {
    let server = server_under("-f 200");
    assert!(problem(server.post("/api/traces", padded_log(0, 1 << 20)), 507).contains("ulimit -f"));
    assert_eq!(files_in(&server.store()).len(), 0);
    server.upload_bytes("small", gc_log(3));
}
