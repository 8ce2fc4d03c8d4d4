//! Uploading, describing, fetching and deleting.

use reqwest::Method;
use reqwest::blocking::Response;
use reqwest::blocking::multipart::{Form, Part};

use crate::common::{BINARY, Server, fixture, header, isolated, json, problem, testdata};
use crate::support::{SAMPLE, files_in, gc_log, listed, padded_log};

fn post_form(server: &Server, files: &[(&str, &str)]) -> Response {
    let part =
        |(name, text): &(&str, &str)| Part::text(text.to_string()).file_name(name.to_string());
    let form = files.iter().fold(Form::new(), |form, file| form.part("file", part(file)));
    server.request(Method::POST, "/api/traces").multipart(form).send().unwrap()
}

#[test]
fn an_upload_is_described_handed_back_and_deleted() {
    let server = Server::start();
    let response = server.post("/api/traces?name=shop", fixture(SAMPLE));
    assert_eq!(response.status(), 201);
    let path = header(&response, "location");
    let summary = json(response);
    let id = &blake3::hash(&fixture(SAMPLE)).to_hex()[..32];
    assert_eq!(summary["id"], id);
    assert_eq!(summary["name"], "shop");
    assert_eq!(summary["url"], format!("/traces/{id}"));
    assert_eq!(summary["runtime"], "go");
    assert_eq!(summary["tracks"][0]["fidelity"]["stw"], "measured");
    assert_eq!(server.json(&path), summary);
    assert_eq!(server.get(&format!("{path}/raw")).bytes().unwrap(), fixture(SAMPLE));

    server.json(&format!("{path}/mmu"));
    assert_eq!(server.delete(&path).status(), 204);
    for gone in ["", "/mmu", "/raw"] {
        problem(server.get(&format!("{path}{gone}")), 404);
    }
    problem(server.delete(&path), 404);
    assert_eq!(files_in(&server.store()).len(), 0);
}

#[test]
fn the_same_content_keeps_its_first_name_until_it_is_deleted() {
    let server = Server::start();
    let path = format!("/api/traces/{}", server.upload_bytes("first", gc_log(3)));
    let again = server.post("/api/traces?name=second", gc_log(3));
    assert_eq!(again.status(), 200);
    assert_eq!(json(again)["name"], "first");
    server.delete(&path);
    server.upload_bytes("third", gc_log(3));
    assert_eq!(server.json(&path)["name"], "third");
}

#[test]
fn a_form_of_one_file_is_the_same_trace_as_the_file() {
    let server = Server::start();
    let log = padded_log(0, 3 << 20); // past the 2 MB at which axum stops by default
    let summary = json(post_form(&server, &[(r"C:\logs/gc.log", &log)]));
    assert_eq!(summary["name"], "gc.log");
    assert_eq!(summary["id"], server.upload_bytes("raw", log));
}

#[test]
fn the_files_of_a_form_are_one_rotated_log_in_any_order() {
    let server = Server::start();
    let log = gc_log(6);
    let (old, new) = log.split_at(log.find("[4.000s]").unwrap());
    let summary = json(post_form(&server, &[("gc.log", new), ("gc.log.0", old)]));
    assert_eq!(summary["name"], "gc.log");
    assert_eq!(summary["tracks"].as_array().unwrap().len(), 1);
    assert_eq!(summary["tracks"][0]["pauses"], 6);
    assert_eq!(json(post_form(&server, &[("gc.log.0", old), ("gc.log", new)])), summary);
    assert_eq!(files_in(&server.store()).len(), 3);

    let with_empty = json(post_form(&server, &[("a", ""), ("gc.log", new), ("gc.log.0", old)]));
    let raw = server.get(&format!("/api/traces/{}/raw", with_empty["id"].as_str().unwrap()));
    assert!(header(&raw, "content-disposition").contains("\"gc.log.tar\""));
    let rotated = post_form(&server, &[("gc.log", ""), ("gc.log.1", new), ("gc.log.0", old)]);
    assert_eq!(json(rotated)["name"], "gc.log");
}

#[test]
fn the_forms_name_each_refused_file_and_a_second_delete_is_no_error() {
    let server = Server::start();
    let files = [("a.txt", "one".to_owned()), ("good.log", gc_log(3)), ("b.txt", "two".to_owned())];
    let form = files.into_iter().fold(Form::new(), |form, (name, text)| {
        form.part("file", Part::text(text).file_name(name))
    });
    let page =
        server.request(Method::POST, "/traces").multipart(form).send().unwrap().text().unwrap();
    assert!(
        ["Added 1 of 3", "a.txt: ", "b.txt: "].iter().all(|part| page.contains(part)),
        "{page}"
    );

    let delete = listed(&server, "", "url")[0].clone() + "/delete";
    assert_eq!(header(&server.post(&delete, ""), "location"), "/?deleted=good.log");
    assert_eq!(server.post(&delete, "").status(), 303);
    server.text("/?deleted=good.log&utm_source=chat");
}

#[test]
fn a_refusal_says_why_and_leaves_nothing() {
    let server = Server::start();
    assert!(problem(server.post("/api/traces", ""), 422).contains("empty"));
    problem(server.post("/api/traces", "Dear diary,\nnothing was collected today.\n"), 422);
    problem(post_form(&server, &[("a.txt", "one"), ("b.txt", "two")]), 422);
    assert!(problem(post_form(&server, &[("", "")]), 400).contains("no file"));
    assert!(problem(server.post("/api/traces?nmae=x", gc_log(3)), 400).contains("`nmae`"));
    for kind in ["multipart/form-data", "multipart/form-data; boundary=x"] {
        let cut = server.request(Method::POST, "/api/traces").header("content-type", kind);
        problem(cut.body("--x\r\nContent-Disposition: form-data\r\n\r\n[0.0").send().unwrap(), 400);
    }
    assert_eq!(files_in(&server.store()).len(), 0);
}

#[test]
fn a_name_stays_text_in_the_download_header() {
    let server = Server::start();
    let id = server.upload_bytes("é \"x\"\r\nSet-Cookie: a", gc_log(3));
    let raw = server.get(&format!("/api/traces/{id}/raw"));
    assert_eq!(header(&raw, "content-type"), "application/octet-stream");
    assert_eq!(
        header(&raw, "content-disposition"),
        "attachment; filename=\"___x___Set-Cookie__a\"; \
         filename*=UTF-8''%C3%A9%20%22x%22%20%20Set-Cookie%3A%20a"
    );
}

#[test]
fn files_on_the_command_line_are_there_from_the_start() {
    let server = Server::with(&[testdata(SAMPLE).to_str().unwrap()]);
    assert_eq!(listed(&server, "", "name"), ["sample.trace.gz"]);
    assert_eq!(server.post("/api/traces", fixture(SAMPLE)).status(), 200);
}

#[cfg(target_os = "linux")]
#[test]
fn a_bare_file_opens_the_browser_on_its_page() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    let (browser, opened) = (folder.path().join("browser"), folder.path().join("opened"));
    std::fs::write(&browser, format!("#!/bin/sh\nprintf %s \"$1\" >'{}'\n", opened.display()))
        .unwrap();
    std::fs::set_permissions(&browser, PermissionsExt::from_mode(0o700)).unwrap();
    let server = Server::spawn(isolated(BINARY).arg(testdata(SAMPLE)).env("BROWSER", browser));
    let page = server.url.clone() + &listed(&server, "", "url")[0];
    crate::common::eventually("the browser is opened", || {
        std::fs::read_to_string(&opened).is_ok_and(|url| url == page)
    });
    assert!(server.log().contains(&format!("A copy is kept in {}", server.store().display())));
}
