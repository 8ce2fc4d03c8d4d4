//! Labels, renaming, and the figures that the list and a trend show.

use reqwest::Method;
use reqwest::blocking::Response;
use reqwest::blocking::multipart::{Form, Part};
use serde_json::{Value, json};

use crate::common::{Server, eventually, header, json, problem};
use crate::support::{edit_json, files_in, gc_log, listed};

fn upload(server: &Server, query: &str, log: String) -> String {
    let summary = json(server.post(&format!("/api/traces?{query}"), log));
    format!("/api/traces/{}", summary["id"].as_str().unwrap())
}

fn patch(server: &Server, trace: &str, body: &Value) -> Response {
    server.request(Method::PATCH, trace).body(body.to_string()).send().unwrap()
}

#[test]
fn uploads_set_labels_and_the_list_filters_by_them() {
    let server = Server::start();
    let first = upload(&server, "name=a&label=service=shop&label=query=a%3Db,c", gc_log(3));
    upload(&server, "name=b&label=service=search", gc_log(4));
    let form = Form::new().part("file", Part::text(gc_log(5)).file_name("c"));
    let form = form.text("label", "service=shop").text("label", "build=2, env=ci");
    server.request(Method::POST, "/api/traces").multipart(form).send().unwrap();
    assert_eq!(listed(&server, "label=service=shop", "name"), ["c", "a"]);
    assert_eq!(listed(&server, "label=service=shop&label=env=ci", "name"), ["c"]);
    assert_eq!(listed(&server, "q=SEARCH", "name"), ["b"]);
    assert_eq!(files_in(&server.store()).len(), 9);

    upload(&server, "name=again&label=service=cart", gc_log(3));
    assert_eq!(server.json(&first)["labels"], json!({"service": "cart", "query": "a=b,c"}));
    assert_eq!(listed(&server, "label=service=cart", "name"), ["a"]);
}

#[test]
fn a_patch_merges_and_reaches_every_replica_and_answer() {
    let one = Server::start();
    let other = Server::on(&one.store());
    let trace = upload(&one, "name=old&label=keep=1&label=drop=1", gc_log(3));
    let plot = format!("{trace}/mmu.svg");
    assert!(other.text(&plot).contains("old"));
    assert_eq!(listed(&other, "", "name"), ["old"]);
    for name in ["first", "later"] {
        let summary = json(patch(
            &one,
            &trace,
            &json!({"name": name, "labels": {"drop": null, "add": name}}),
        ));
        assert_eq!(
            (&summary["name"], &summary["labels"]),
            (&name.into(), &json!({"keep": "1", "add": name}))
        );
        eventually("the replica follows", || other.json(&trace) == summary);
        assert!(other.text(&plot).contains(name));
        assert_eq!(listed(&other, &format!("label=add={name}"), "name"), [name]);
    }

    let edit = one.request(Method::POST, &format!("{}/edit", trace.replace("/api", "")));
    let edit = edit.header("content-type", "application/x-www-form-urlencoded");
    // The page was made before the rename, and before `add` was set.
    let form = "name=old&shown_name=old&labels=zones%3Da,b&shown_labels=keep%3D1&back=budget%3D5ms";
    let response = edit.body(form).send().unwrap();
    assert!(header(&response, "location").ends_with("?budget=5ms"));
    assert_eq!(one.json(&trace)["labels"], json!({"zones": "a,b", "add": "later"}));
    assert_eq!(one.json(&trace)["name"], "later");

    one.delete(&trace);
    assert_eq!(files_in(&one.store()).len(), 0);
}

/// Each replica sets labels of its own on one trace, all at once.
pub fn no_label_is_lost_among(replicas: &[Server]) {
    let trace = &upload(&replicas[0], "name=shared", gc_log(3));
    std::thread::scope(|scope| {
        for (replica, server) in replicas.iter().enumerate() {
            scope.spawn(move || {
                for key in 0..12 {
                    json(patch(
                        server,
                        trace,
                        &json!({"labels": {format!("{replica}.{key}"): "x"}}),
                    ));
                }
            });
        }
    });
    for server in replicas {
        let count = || server.json(trace)["labels"].as_object().unwrap().len();
        eventually("every label shows", || count() == 12 * replicas.len());
    }
}

#[test]
fn replicas_of_a_folder_lose_no_label() {
    let one = Server::start();
    no_label_is_lost_among(&[Server::on(&one.store()), one]);
}

#[test]
fn a_bad_label_changes_nothing() {
    let server = Server::start();
    for label in ["build", "=1", "a+b=1", "build=", "build=%1B%5B2J"] {
        problem(server.post(&format!("/api/traces?label={label}"), gc_log(3)), 400);
    }
    let trace = upload(&server, "name=kept", gc_log(3));
    let too_many: Value = (0..33).map(|index| (format!("k{index}"), "v")).collect();
    for body in [
        json!({"nmae": "x"}),
        json!({"labels": {"build": 1}}),
        json!({"name": "x", "labels": too_many}),
    ] {
        problem(patch(&server, &trace, &body), 400);
    }
    assert_eq!(files_in(&server.store()).len(), 3);
}

#[test]
fn the_list_and_a_trend_have_figures_without_opening_a_trace() {
    let first = Server::start();
    let mut traces = Vec::new();
    for build in 0..16 {
        let pause = format!("{}.{:03}ms", if build < 8 { 10 } else { 40 }, build * 37 % 100);
        let log = gc_log(9).replace("10.000ms", &pause);
        traces.push(upload(&first, &format!("label=service=shop&label=build={build}"), log));
    }
    let dated = gc_log(3).replace("[0.005s]", "[2026-03-01T12:00:00.005+0000][0.005s]");
    upload(&first, "label=service=search", dated);

    let server = Server::on(&first.store());
    assert_eq!(listed(&server, "label=service=search", "recorded_at"), ["2026-03-01T12:00:00Z"]);
    let figures = server.json("/api/traces?label=build=0")["traces"][0]["figures"].take();
    assert_eq!(
        (&figures["longest_pause_ns"], &figures["mmu_100ms"]),
        (&json!(10_000_000), &json!(0.9))
    );
    let trend = server.json("/api/trend?label=service=shop");
    assert_eq!(trend["points"][15]["labels"]["build"], "15");
    let changes = trend["changes"].as_array().unwrap();
    assert!(
        !changes.is_empty() && changes.iter().all(|change| change["index"] == 8),
        "{changes:?}"
    );
    assert!(server.text("/trend?label=service=shop&utm_source=ci").contains("build 8"));
    assert_eq!(server.metric("snapshots_read_total"), 0);

    let curves = server.json("/api/trend?label=build=0&windows=20ms");
    assert_eq!(curves["points"][0]["figures"]["utilization"], json!([0.5]));

    // A record of the first release has no figures.
    let record = first.store().join(traces[3].replace("/api/traces", "records") + ".json");
    edit_json(&record, |record| drop(record["figures"].take()));
    assert_eq!(server.json("/api/trend?label=service=shop"), trend);
    assert_eq!(server.metric("snapshots_read_total"), 2);
}
