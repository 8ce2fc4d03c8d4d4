//! A request log that is attached to a stored trace.

use std::fs;

use reqwest::Method;
use reqwest::blocking::multipart::{Form, Part};
use serde_json::Value;

use crate::common::{BINARY, Server, eventually, header, isolated, json, problem};
use crate::support::{STARTED, age, files_in, gc_log, listed, only_file, request_log};

/// Uploads a log of 20 s, and attaches requests of which `slow` are slow. Returns the trace's path.
pub fn attach(server: &Server, slow: u64) -> String {
    let trace = format!("/api/traces/{}", server.upload_bytes("gc.log", gc_log(20)));
    let path = format!("{trace}/request-log?started={STARTED}&name=load.jtl");
    let response = server.put(&path, request_log(20, slow));
    assert_eq!(response.status(), 200);
    assert_eq!(json(response)["count"], 200);
    trace
}

pub fn over_budget(server: &Server, trace: &str) -> Value {
    server.json(&format!("{trace}/findings?budget=100ms"))["measured"]["over_budget"].take()
}

#[test]
fn it_is_attached_replaced_and_removed_on_every_replica() {
    let one = Server::start();
    let other = Server::on(&one.store());
    let trace = format!("/api/traces/{}", one.upload_bytes("gc.log", gc_log(20)));
    let etag = || header(&one.get(&format!("{trace}/findings")), "etag");
    let without = etag();
    assert_eq!(over_budget(&other, &trace), Value::Null);
    for slow in [3, 5] {
        attach(&one, slow);
        assert_eq!(over_budget(&one, &trace), slow);
        eventually("the replica follows", || over_budget(&other, &trace) == slow);
        assert_eq!(other.text(&format!("{trace}/request-log")), request_log(20, slow));
        assert_eq!(files_in(&one.store()).len(), 5);
    }
    assert_ne!(etag(), without);
    assert_eq!(other.json(&trace), one.json(&trace));
    assert_eq!(one.json(&trace)["request_log"]["name"], "load.jtl");

    assert_eq!(one.delete(&format!("{trace}/request-log")).status(), 204);
    assert_eq!(etag(), without);
    eventually("the replica follows", || over_budget(&other, &trace) == Value::Null);
    assert_eq!(files_in(&one.store()).len(), 3);
}

#[test]
fn a_refused_log_leaves_the_one_before() {
    let server = Server::start();
    let trace = attach(&server, 3);
    let path = format!("{trace}/request-log");
    problem(server.put(&path, "nothing was requested today\n"), 422);
    assert!(
        problem(server.put(&format!("{path}?started=noon"), request_log(20, 1)), 400)
            .contains("date")
    );
    problem(server.put(&format!("/api/traces/{:032x}/request-log", 1), request_log(20, 1)), 404);
    assert_eq!((over_budget(&server, &trace), files_in(&server.store()).len()), (3.into(), 5));
}

#[test]
fn it_takes_the_write_token() {
    let mut server = Server::with(&["--token", "write", "--read-token", "read"]);
    server.token = Some("write".to_owned());
    let trace = attach(&server, 3);
    server.token = Some("read".to_owned());
    let path = format!("{trace}/request-log");
    for response in [server.put(&path, request_log(20, 1)), server.get(&path), server.delete(&path)]
    {
        problem(response, 403);
    }
    assert_eq!(over_budget(&server, &trace), 3);
}

#[test]
fn it_goes_with_its_trace_and_does_not_come_back() {
    let server = Server::start();
    let trace = attach(&server, 3);
    let objects = files_in(&server.store().join("request-logs"));
    let objects = Vec::from_iter(objects.iter().map(|file| (file, fs::read(file).unwrap())));
    server.delete(&trace);
    assert_eq!(files_in(&server.store()).len(), 0);

    // As a delete that crashed, or one by the first release, leaves them.
    for (file, content) in objects {
        fs::write(file, content).unwrap();
        age(file);
    }
    server.upload_bytes("gc.log", gc_log(20));
    assert_eq!(over_budget(&server, &trace), Value::Null);
    let _sweeper = Server::on(&server.store());
    eventually("they are swept", || files_in(&server.store()).len() == 3);
}

#[test]
fn it_survives_a_kill_a_sweep_and_the_repair_of_its_record() {
    let mut first = Server::start();
    let trace = attach(&first, 3);
    first.process.kill();
    let stem = only_file(&first.store(), "uploads").file_name().unwrap().display().to_string();
    let replaced = first.store().join(format!("request-logs/{stem}.{}", "f".repeat(32)));
    fs::write(&replaced, request_log(20, 1)).unwrap();
    files_in(&first.store()).iter().for_each(|file| age(file));

    let server = Server::on(&first.store());
    eventually("the sweep takes a replaced log", || !replaced.exists());
    assert_eq!(over_budget(&server, &trace), 3);

    fs::write(only_file(&first.store(), "records"), "{").unwrap();
    server.upload_bytes("gc.log", gc_log(20));
    assert_eq!(over_budget(&Server::on(&first.store()), &trace), 3);
}

#[test]
fn a_damaged_log_is_an_error_until_it_is_attached_again() {
    for damaged in 0..2 {
        let first = Server::start();
        let trace = attach(&first, 3);
        fs::write(&files_in(&first.store().join("request-logs"))[damaged], request_log(20, 4))
            .unwrap();
        let server = Server::on(&first.store());
        for route in ["findings", "request-log"] {
            assert!(
                problem(server.get(&format!("{trace}/{route}")), 500).contains("attach it again")
            );
        }
        server.put(&format!("{trace}/request-log?started={STARTED}"), request_log(20, 3));
        assert_eq!(over_budget(&server, &trace), 3);
    }
}

#[test]
fn the_pages_forms_attach_and_remove_it() {
    let server = Server::start();
    let page = format!("/traces/{}", server.upload_bytes("gc.log", gc_log(20)));
    let form = Form::new().part("file", Part::text(request_log(20, 2)).file_name("load.jtl"));
    let form = form.text("format", "").text("started", STARTED).text("back", "budget=5ms&x=\r\n");
    let post = server.request(Method::POST, &format!("{page}/request-log")).multipart(form);
    assert_eq!(header(&post.send().unwrap(), "location"), format!("{page}?budget=5ms&x=%0D%0A"));
    assert_eq!(over_budget(&server, &format!("/api{page}")), 2);

    let post = server.request(Method::POST, &format!("{page}/request-log/delete")).body("back=");
    let post = post.header("content-type", "application/x-www-form-urlencoded");
    assert_eq!(header(&post.send().unwrap(), "location"), page);
    assert_eq!(over_budget(&server, &format!("/api{page}")), Value::Null);
}

#[test]
fn the_command_attaches_it_to_its_one_file() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("gc.log"), gc_log(20)).unwrap();
    fs::write(folder.path().join("load.jtl"), request_log(20, 2)).unwrap();
    let serve = |files: &[&str]| {
        let mut command = isolated(BINARY);
        command.arg("serve").args(files).args(["--requests", "load.jtl"]).current_dir(&folder);
        command
    };
    let server = Server::spawn(&mut serve(&["gc.log"]));
    let summary = server.json(&format!("/api{}", listed(&server, "", "url")[0]));
    assert_eq!(summary["request_log"]["count"], 200);

    // No store can be made here, so even a server that ignored the mistake would not stay up.
    let refused = serve(&["gc.log", "gc.log", "--store", BINARY, "--listen", "127.0.0.1:0"])
        .output()
        .unwrap();
    assert!(String::from_utf8(refused.stderr).unwrap().contains("one FILE"));
}
