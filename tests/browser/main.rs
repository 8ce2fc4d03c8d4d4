//! The pages in a real browser.

#![allow(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

#[path = "../common/mod.rs"]
mod common;
mod driver;

use common::{BINARY, Server, eventually, isolated, testdata};
use driver::Browser;
use fantoccini::key::Key;

const SAMPLE: &str = "go/sample.trace.gz";
const BURST: &str = "go/go1.23-burst.trace.gz";
const CURVE: &str = "#curve .wide svg";
const TIMELINE: &str = "#detail .wide .frame";

fn parameter(browser: &Browser, name: &str) -> u64 {
    let url = url::Url::parse(&browser.url()).unwrap();
    url.query_pairs().find(|(key, _)| key == name).unwrap().1.parse().unwrap()
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn from_an_upload_to_a_comparison() {
    let (server, browser) = (Server::start(), Browser::start());
    browser.open(&server.url);
    browser.pick_files(&[&testdata(BURST)]);
    browser.reaches("/traces/");
    let api = format!("/api{}", browser.url().trim_start_matches(&server.url));
    assert!(
        browser
            .text(".verdict")
            .contains(server.json(&format!("{api}/findings"))["explanation"].as_str().unwrap())
    );

    // A toggle redraws in place, and Back undoes it.
    let with_assists = browser.html(CURVE);
    browser.run("window.neverReloaded = true");
    browser.click("#include-assist");
    browser.reaches("include=stw,background&");
    assert_ne!(browser.html(CURVE), with_assists);
    browser.back();
    eventually("the first curve is back", || {
        browser.run("return document.getElementById('include-assist').checked") == true
    });
    assert_eq!(browser.html(CURVE), with_assists);

    // From the curve to the worst windows of that length, and on to the timeline.
    browser.drag("#curve .wide .frame", 100.0, 100.0);
    browser.reaches("section=worst&window=");
    let window = browser.url().split("window=").nth(1).unwrap().replace("#detail", "");
    let worst = &server.json(&format!("{api}/worst?window={window}"))["windows"][0];
    assert!(browser.text(".windows li").contains(worst["causes"][0]["name"].as_str().unwrap()));
    browser.click(".windows a");
    browser.reaches("section=timeline");
    let (from, to) = (parameter(&browser, "from"), parameter(&browser, "to"));
    assert!(from <= worst["start_ns"].as_u64().unwrap() && worst["end_ns"].as_u64().unwrap() <= to);

    browser.drag(TIMELINE, -100.0, 150.0);
    eventually("the drag zooms in", || parameter(&browser, "from") > from);
    assert!(parameter(&browser, "to") < to);
    assert_eq!(browser.run("return window.neverReloaded"), true);

    // A copied link opens the same view.
    let (link, timeline) = (browser.url(), browser.html("#detail .wide svg"));
    browser.open(&server.url);
    browser.open(&link);
    assert_eq!(browser.html("#detail .wide svg"), timeline);
    browser.click("#zoom-reset");
    eventually("the range is gone", || !browser.url().contains("from="));

    browser.open(&server.url);
    browser.click("#sample");
    browser.reaches("/traces/");
    browser.open(&server.url);
    browser.click(".listing tr:nth-child(2) [name=before]");
    browser.click(".listing tr:nth-child(1) [name=after]");
    browser.click("#compare");
    browser.reaches("/compare?side=");
    let curves = browser.html(CURVE);
    assert!(curves.contains("go1.23-burst") && curves.contains("sample"));
    browser.click("#include-assist");
    browser.reaches("include=stw,background&");
    assert_ne!(browser.html(CURVE), curves);
    browser.assert_quiet_and_only_at(&server.url);
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn the_same_way_is_open_without_javascript() {
    let (server, browser) = (Server::start(), Browser::without_javascript());
    browser.open(&server.url);
    browser.pick_files(&[&testdata(BURST)]);
    browser.click("#upload button");
    browser.reaches("/traces/");
    let with_assists = browser.html(CURVE);
    browser.click("#include-assist");
    browser.click(".flags button");
    browser.reaches("include=stw&include=background&view");
    assert!(!browser.is_ticked("#include-assist"));
    assert_ne!(browser.html(CURVE), with_assists);
    browser.click(".windows a");
    browser.click("#zoom-out");
    browser.click(".confirm summary");
    browser.click(".confirm button");
    assert_eq!(browser.text("#traces .empty"), "No traces yet.");
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn the_keyboard_reads_the_curve_and_picks_from_it() {
    let (server, browser) = (Server::start(), Browser::start());
    let id = server.upload(SAMPLE);
    browser.open(&format!("{}/traces/{id}?windows=1ms,10ms,100ms", server.url));
    browser.press("#curve figure", &Key::Right);
    let mmu =
        server.json(&format!("/api/traces/{id}/mmu?windows=100ms"))["mmu"][0].as_f64().unwrap();
    assert_eq!(browser.text(".readout"), format!("100 ms\nMinimum: {:.1}%", mmu * 100.0));
    browser.press("#curve figure", &Key::Enter);
    browser.reaches("window=100ms");
    browser.press("#include-sweep", " ");
    browser.reaches("sweep");
    assert_eq!(browser.run("return document.activeElement.id"), "include-sweep");
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn mistakes_are_explained_where_they_are_made() {
    let (server, browser) = (Server::start(), Browser::start());
    browser.open(&server.url);
    browser.pick_files(&[&testdata("go/go1.16-burst.expected.json"), &testdata(SAMPLE)]);
    assert!(browser.text(".listing").contains("sample.trace.gz"));
    assert!(browser.text("#uploads .failed").contains("expected.json"));
    browser.click(".listing a");
    browser.press("#field-window", &format!("soon{}", Key::Enter));
    assert!(browser.text("#alert:not([hidden])").contains("`window` cannot be `soon`"));
    assert!(!browser.url().contains("soon"));
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn every_section_fits_a_phone() {
    let (server, browser) = (Server::start(), Browser::start());
    browser.resize(375, 700);
    let page = format!("{}/traces/{}", server.url, server.upload(SAMPLE));
    browser.open(&page);
    let tabs =
        browser.run("return [...document.querySelectorAll('.tabs a')].map((tab) => tab.href)");
    for url in
        tabs.as_array().unwrap().iter().map(|tab| tab.as_str().unwrap()).chain([&*server.url])
    {
        browser.open(url);
        assert_eq!(
            browser.run("return document.documentElement.scrollWidth <= innerWidth"),
            true,
            "{url}"
        );
    }
    browser.assert_quiet_and_only_at(&server.url);
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn the_report_needs_no_server() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("report.html");
    assert!(
        isolated(BINARY)
            .arg("report")
            .arg(testdata(SAMPLE))
            .arg("-o")
            .arg(&file)
            .status()
            .unwrap()
            .success()
    );
    let (browser, url) = (Browser::start(), format!("file://{}", file.display()));
    browser.open(&url);
    browser.press("#curve figure", &Key::Right);
    assert!(browser.text(".readout").contains("Minimum"));
    assert_eq!(browser.run("return document.querySelectorAll('a, form').length"), 0);
    browser.assert_quiet_and_only_at(&url);
}
