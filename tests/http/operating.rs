//! Logs, metrics, health and stopping.

use std::net::TcpStream;

use serde_json::Value;

use crate::common::{BINARY, Server, eventually, isolated, problem};
use crate::support::{SlowUpload, gc_log, listed};

#[cfg(unix)]
#[test]
fn sigterm_lets_an_upload_under_way_finish() {
    let mut server = Server::start();
    let (log, address) = (gc_log(30), server.url.replace("http://", ""));
    let _idle = TcpStream::connect(&address).unwrap();
    let (mut upload, rest) = SlowUpload::half(&server, &log);
    eventually("it is under way", || server.metric("uploads_under_way") == 1);
    server.process.signal("TERM");
    eventually("the server stops listening", || server.log().contains("stopping"));
    upload.send(rest);
    assert_eq!(upload.status(), 201);
    assert!(server.process.wait().success());
    assert!(!server.log().contains("gave up"));
    assert_eq!(listed(&Server::on(&server.store()), "", "id").len(), 1);
}

#[test]
fn requests_are_logged_as_json_and_counted_by_route() {
    let server = Server::spawn(isolated(BINARY).arg("serve").env("MMUSCOPE_LOG_FORMAT", "json"));
    let path = format!("/api/traces/{}/mmu", server.upload_bytes("gc.log", gc_log(3)));
    problem(server.get(&format!("{path}?view=sideways")), 400);
    let line: Value = serde_json::from_str(server.log().lines().last().unwrap()).unwrap();
    assert_eq!((&line["method"], &line["path"]), (&"GET".into(), &path.into()));
    assert_eq!(line["status"], 400);
    let counted =
        r#"mmuscope_requests_total{route="/api/traces/{id}/mmu",method="GET",status="400"} 1"#;
    assert!(server.text("/metrics").lines().any(|line| line == counted));
}

#[test]
fn readiness_follows_the_store_and_health_does_not() {
    let mut server = Server::with(&["--token", "secret"]);
    let elsewhere = server.store().with_extension("unmounted");
    std::fs::rename(server.store(), &elsewhere).unwrap();
    assert!(!problem(server.get("/readyz"), 503).contains("os error"), "the cause takes a token");
    server.token = Some("secret".to_owned());
    assert!(problem(server.get("/readyz"), 503).contains("os error"));
    problem(server.post("/api/traces", gc_log(3)), 503);
    assert_eq!(server.text("/healthz"), "ok\n");
    std::fs::rename(elsewhere, server.store()).unwrap();
    assert_eq!(server.text("/readyz"), "ok\n");
    server.upload_bytes("gc.log", gc_log(3));
}

#[cfg(unix)]
#[test]
fn the_health_command_tells_a_live_server_from_a_frozen_one() {
    let server = Server::with(&["--token", "secret"]);
    let mut health = isolated(BINARY);
    health.arg("health").env("MMUSCOPE_LISTEN", server.url.replace("http://", ""));
    assert_eq!(health.output().unwrap().status.code(), Some(0));
    server.process.signal("STOP");
    assert_eq!(health.output().unwrap().status.code(), Some(1));
}
