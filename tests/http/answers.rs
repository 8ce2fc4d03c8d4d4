//! The answers' routes: their forms, their refusals and their cache.

use std::io::Read;

use reqwest::Method;

use crate::common::{Server, header, problem};
use crate::support::{SAMPLE, gc_log};

#[test]
fn a_curve_comes_as_json_csv_and_svg() {
    let server = Server::start();
    let mmu = format!("/api/traces/{}/mmu", server.upload_bytes("gc.log", gc_log(5)));
    // Pauses of 10 ms a second apart take all of the worst 10 ms, and half of the worst 20 ms.
    let query = "include=stw&windows=10ms,20ms";
    assert_eq!(server.json(&format!("{mmu}?{query}"))["mmu"], serde_json::json!([0.0, 0.5]));
    for (ending, kind, sign) in
        [("csv", "text/csv", "20000000,0.5"), ("svg", "image/svg+xml", "<svg")]
    {
        let response = server.get(&format!("{mmu}.{ending}?{query}"));
        assert!(header(&response, "content-type").starts_with(kind));
        assert!(response.text().unwrap().contains(sign), "{ending}");
    }
}

#[test]
fn the_caveats_of_a_csv_come_in_a_header() {
    let server = Server::start();
    let id = server.upload_bytes("gc.log", gc_log(3) + "[4.000s] GC(3) Pause Young (5µ% 9M->");
    let response = server.get(&format!("/api/traces/{id}/mmu.csv?include=stw,safepoint"));
    let notes = header(&response, "mmuscope-notes");
    assert!(notes.contains("safepoint (absent)") && notes.contains("5%C2%B5%25"), "{notes}");
}

#[test]
fn every_mistake_under_api_is_a_problem_document() {
    let server = Server::start();
    let trace = format!("/api/traces/{}", server.upload_bytes("gc.log", gc_log(3)));
    for (path, status, word) in [
        (format!("{trace}/mmu?include=asist"), 400, "assist"),
        (format!("{trace}/mmu.svg?widows=1ms"), 400, "windows"),
        (format!("{trace}/mmu?from=2s&to=1s"), 400, "`from`"),
        (format!("{trace}/mnu"), 404, "mmu, worst"),
        (format!("/api/traces/{}/mmu", "0".repeat(32)), 404, "no trace"),
        ("/api/traces/..%2F..%2Frecords".to_owned(), 404, "hex digits"),
        ("/api/traces/%FF".to_owned(), 400, "UTF-8"),
        ("/api/nothing".to_owned(), 404, "openapi.json"),
    ] {
        let detail = problem(server.get(&path), status);
        assert!(detail.contains(word), "{path}: {detail}");
    }
    let put = server.request(Method::PUT, &trace).send().unwrap();
    assert_eq!(header(&put, "allow"), "GET,HEAD,PATCH,DELETE");
    assert!(problem(put, 405).contains("PUT"));
}

#[test]
fn simultaneous_and_later_requests_share_one_computation() {
    let server = Server::start();
    let path = format!("/api/traces/{}/mmu?quantiles=0.99", server.upload(SAMPLE));
    let before = server.metric("answers_computed_total");
    std::thread::scope(|scope| (0..16).for_each(|_| drop(scope.spawn(|| server.text(&path)))));
    server.text(&path);
    assert_eq!(server.metric("answers_computed_total"), before + 1);
    assert_eq!(server.metric("snapshots_read_total"), 0);
}

#[test]
fn the_cache_keeps_to_its_budget_and_a_larger_trace_still_works() {
    let (small, large) = (Server::with(&["--cache", "64KiB"]), Server::start());
    let id = small.upload_bytes("gc.log", gc_log(2_000));
    large.upload_bytes("gc.log", gc_log(2_000));
    for from in 0..20 {
        let path = format!("/api/traces/{id}/mmu?from={from}s");
        assert_eq!(small.text(&path), large.text(&path));
    }
    assert!((1..=64 << 10).contains(&small.metric("cache_bytes")));
    assert!(large.metric("cache_bytes") > 256 << 10);
}

#[test]
fn answers_are_tagged_and_compressed_but_uploads_are_left_alone() {
    let server = Server::start();
    let trace = format!("/api/traces/{}", server.upload_bytes("gc.log", gc_log(50)));
    let get = |route: &str, name, value: &str| {
        server.request(Method::GET, &format!("{trace}/{route}")).header(name, value).send().unwrap()
    };
    let packed = get("mmu", "accept-encoding", "gzip");
    let etag = header(&packed, "etag");
    let mut unpacked = String::new();
    flate2::read::GzDecoder::new(packed).read_to_string(&mut unpacked).unwrap();
    assert_eq!(unpacked, server.text(&format!("{trace}/mmu")));
    assert_eq!(get("mmu", "if-none-match", &format!("\"other\", {etag}")).status(), 304);
    assert_eq!(get("mmu?include=", "if-none-match", &etag).status(), 200);
    assert_eq!(get("raw", "accept-encoding", "gzip").text().unwrap(), gc_log(50));
}

#[test]
fn every_route_in_the_description_answers() {
    let server = Server::start();
    let id = server.upload(SAMPLE);
    let log = "start,duration_ms\n2026-03-01T10:00:00.100Z,12.5\n";
    assert!(server.put(&format!("/api/traces/{id}/request-log"), log).status().is_success());
    let api = server.json("/api/openapi.json");
    let paths = api["paths"].as_object().unwrap();
    let view = &paths["/api/traces/{id}/mmu"]["get"]["parameters"][2];
    assert_eq!(view["name"], "view");
    assert_eq!(view["schema"]["enum"], serde_json::json!(["system", "per-proc"]));
    for (path, item) in paths {
        let query = match path.as_str() {
            "/traces/{id}/mmu" => "?mode=plot".to_owned(),
            _ if path.starts_with("/api/compare") => format!("?side={id}&side={id}"),
            _ => String::new(),
        };
        let response = server.get(&(path.replace("{id}", &id) + &query));
        if response.status() == 422 {
            continue; // a question that a Go trace cannot answer
        }
        assert_eq!(response.status(), 200, "{path}");
        let promised = item["get"]["responses"]["200"]["content"].as_object().unwrap();
        let kind = header(&response, "content-type");
        assert!(promised.keys().any(|promised| kind.starts_with(promised)), "{path}: {kind}");
    }
}
