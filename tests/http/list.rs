//! The list of traces.

use std::fs;

use serde_json::Value;

use crate::common::{Server, problem};
use crate::support::{files_in, gc_log, listed};

#[test]
fn it_is_newest_first_and_searched_by_name() {
    let server = Server::start();
    for (seconds, name) in (2..).zip(["Checkout 1", "search", "checkout 2"]) {
        server.upload_bytes(name, gc_log(seconds));
    }
    assert_eq!(listed(&server, "", "name"), ["checkout 2", "search", "Checkout 1"]);
    assert_eq!(listed(&server, "q=CHECK", "name"), ["checkout 2", "Checkout 1"]);
    assert_eq!(server.json("/api/traces?limit=3")["next"], Value::Null);
    for query in ["limit=0", "limit=1001", "cursor=12"] {
        problem(server.get(&format!("/api/traces?{query}")), 400);
    }
}

#[test]
fn a_cursor_holds_its_place_through_uploads_and_deletes() {
    let server = Server::start();
    let ids: Vec<_> = (2..5).map(|n| server.upload_bytes(&n.to_string(), gc_log(n))).collect();
    let next = server.json("/api/traces?limit=1")["next"].as_str().unwrap().to_owned();
    server.delete(&format!("/api/traces/{}", ids[2]));
    server.upload_bytes("later", gc_log(9));
    assert_eq!(listed(&server, &format!("cursor={next}"), "name"), ["3", "2"]);
}

#[test]
fn ten_thousand_traces_are_paged_with_one_read_of_each_record() {
    let first = Server::start();
    let id = first.upload_bytes("gc.log", gc_log(3));
    let records = first.store().join("records");
    let record = fs::read_to_string(&files_in(&records)[0]).unwrap();
    for copy in (1..10_000).map(|number| format!("{number:032x}")) {
        fs::write(records.join(format!("{copy}.json")), record.replace(&id, &copy)).unwrap();
    }

    let server = Server::on(&first.store());
    let (mut seen, mut cursor) = (std::collections::HashSet::new(), Some(String::new()));
    while let Some(at) = cursor {
        let page = server.json(&format!("/api/traces?limit=500&cursor={at}"));
        for trace in page["traces"].as_array().unwrap() {
            assert!(seen.insert(trace["id"].to_string()));
        }
        cursor = page["next"].as_str().map(str::to_owned);
    }
    assert_eq!(seen.len(), 10_000);
    server.upload_bytes("newest", gc_log(4));
    assert_eq!(listed(&server, "limit=1", "name"), ["newest"]);
    assert_eq!(server.metric("records_read_total"), 10_001);
}
