//! Uploading, the list of traces, and comparing.

use crate::common::{Server, eventually, testdata};
use crate::driver::Browser;
use crate::{CURVE, SAMPLE, gctrace};

fn stored(server: &Server) -> usize {
    server.json("/api/traces")["traces"].as_array().unwrap().len()
}

#[test]
#[ignore = "needs Chromium, Firefox and their drivers"]
fn from_an_upload_to_a_comparison() {
    for browser in Browser::both() {
        let server = Server::start();
        browser.open(&server.url);
        browser.pick_files(&[&testdata("go/go1.23-burst.trace.gz")]);
        browser.shows("h1", "go1.23-burst");
        browser.open(&server.url);
        browser.click("#sample");
        browser.shows("h1", "sample");
        browser.open(&server.url);
        browser.click(".listing tr:nth-child(2) [name=before]");
        browser.click(".listing tr:nth-child(1) [name=after]");
        browser.click("#compare");
        browser.reaches("/compare?side=");
        let curves = browser.html(CURVE);
        assert!(curves.contains("go1.23-burst") && curves.contains("sample"));
        browser.click("#include-assist");
        browser.reaches("include=stw,background");
        assert_ne!(browser.html(CURVE), curves);
        browser.enter("#field-cpus", "64");
        browser.reaches("cpus=64");
        assert!(!browser.is_ticked("#include-assist"));
    }
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn no_upload_is_lost_or_hidden_on_a_slow_link() {
    let (server, browser) = (Server::start(), Browser::start());
    server.upload(SAMPLE);
    browser.open(&server.url);
    browser.delay_requests(1500);
    let [a, b, c] = [1, 2, 3].map(|pause| gctrace(pause, 1..5));
    browser.drop_files(&[("a.log", &a), ("bad.txt", "no log"), ("b.log", &b)]);
    browser.drop_files(&[("c.log", &c)]);
    browser.click(".listing a");
    browser.enter("#search", "log");
    browser.reaches("q=log");
    browser.shows("#uploads .failed", "bad.txt");
    browser.shows(".listing", "c.log");
    assert_eq!((stored(&server), browser.count("#uploads li")), (4, 4));
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn ticks_survive_searching_and_compare_stays_in_view() {
    let (server, browser) = (Server::start(), Browser::start());
    let ids: Vec<String> =
        (1..40).map(|n| server.upload_bytes(&format!("run-{n}.log"), gctrace(n, 1..5))).collect();
    browser.open(&server.url);
    browser.click("[name=before]");
    let button = "document.getElementById('compare').getBoundingClientRect().bottom";
    assert_eq!(browser.run(&format!("return {button} <= innerHeight")), true);
    browser.click(".listing a");
    browser.shows("h1", "run-39");
    browser.back();
    browser.shows("#ticked", "1 under Before");
    browser.click("#compare");
    browser.shows("#alert", "one under After");
    browser.click("#alert");
    browser.enter("#search", "run-1.log");
    browser.reaches("q=run-1");
    browser.click("[name=after]");
    browser.click("#compare");
    browser.reaches(&format!("side={}&side={}", ids[38], ids[0]));
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn the_list_tells_of_repeats_and_deletions() {
    for start in [Browser::start, Browser::without_back_forward_cache] {
        let (server, browser) = (Server::start(), start());
        let log = gctrace(1, 1..5);
        server.upload_bytes("first.log", log.clone());
        browser.open(&server.url);
        browser.drop_files(&[("again.log", &log)]);
        browser.shows("#uploads", "Already stored as first.log");

        browser.click(".listing a");
        browser.click("#more");
        browser.click("#delete");
        browser.shows("#deleted", "Deleted first.log");
        browser.back();
        browser.back();
        browser.shows("#traces", "No traces yet");
    }
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn the_parts_of_a_rotated_log_can_be_joined() {
    let (server, browser) = (Server::start(), Browser::start());
    browser.open(&server.url);
    browser.drop_files(&[("gc.log", &gctrace(1, 5..9)), ("gc.log.0", &gctrace(1, 1..5))]);
    browser.click("#join");
    browser.shows(".summary .figures", "In 16 pauses");
    eventually("there is one trace", || stored(&server) == 1);
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn the_offer_to_join_outlasts_another_upload() {
    let (server, browser) = (Server::start(), Browser::start());
    browser.open(&server.url);
    browser.delay_requests(500);
    browser.drop_files(&[("other.log", &gctrace(2, 1..5))]);
    browser.drop_files(&[("gc.log", &gctrace(1, 5..9)), ("gc.1.log", &gctrace(1, 1..5))]);
    browser.shows(".listing", "other.log");
    browser.click("#join");
    eventually("both are stored", || stored(&server) == 2);
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn without_scripts_each_refused_file_is_named() {
    let (server, browser) = (Server::start(), Browser::without_javascript());
    browser.open(&server.url);
    let bad = ["go/go1.16-burst.expected.json", "go/README.md"];
    browser.pick_files(&[&testdata(bad[0]), &testdata(SAMPLE), &testdata(bad[1])]);
    browser.click("#upload button");
    let problem = browser.text("#problem");
    assert!(problem.contains("expected.json") && problem.contains("README.md"), "{problem}");
    assert_eq!(stored(&server), 1);
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn from_a_label_to_its_trend_and_the_comparison_of_a_change() {
    let (server, browser) = (Server::start(), Browser::start());
    for build in 1..=16 {
        let log = gctrace(if build > 8 { 60 } else { 10 } + build % 3, 1..20 + build);
        let query = format!("name=gc.log&label=service=shop&label=build={build}");
        assert_eq!(server.post(&format!("/api/traces?{query}"), log).status(), 201);
    }
    browser.open_trace(&server, SAMPLE, "");
    browser.click("#more");
    browser.enter("#labels", "service=search");
    browser.shows("h1", "service=search");

    browser.open(&server.url);
    browser.click(".label[href*=shop]");
    browser.reaches("label=");
    assert_eq!(browser.count(".listing tbody tr"), 16);
    browser.click("#trend");
    browser.shows(".compare", "build 9");
    browser.click("figure a.mark");
    browser.shows(".facts", "gc.log (build 8)");
    browser.shows(".differences", "After against Before");
    browser.shows(".change.bad", "worse");
}
