//! The first screen, and the sections below it.

use crate::common::{BINARY, Server, isolated, testdata};
use crate::driver::Browser;
use crate::{SAMPLE, TROUBLED};
use fantoccini::key::Key;

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn the_first_screen_holds_the_summary_the_run_and_the_curve() {
    let (server, browser) = (Server::start(), Browser::start());
    for name in [SAMPLE, TROUBLED, "jvm/zgc-17-stalls.log.gz", "v8/node20-nvp.log.gz"] {
        for query in ["", "budget=10ms"] {
            browser.open_trace(&server, name, query);
            let bottom = browser
                .run("return document.querySelector('.plots').getBoundingClientRect().bottom");
            assert!(bottom.as_f64().unwrap() <= 900.0, "{name} {query}: {bottom}");
        }
    }
    browser.assert_quiet_and_only_at(&server.url);
}

#[test]
#[ignore = "needs Chromium, Firefox and their drivers"]
fn sections_share_no_parameters() {
    let server = Server::start();
    for browser in Browser::both() {
        browser.open_trace(&server, SAMPLE, "budget=10ms&section=latency");
        let verdict = browser.text("#verdict");
        let ids = "[...document.querySelectorAll('[id]')].map((it) => it.id)";
        assert_eq!(browser.run(&format!("return {ids}.length - new Set({ids}).size")), 0);
        browser.enter("#field-latency-work", "20ms");
        browser.reaches("latency.work=20ms");
        assert_eq!(browser.text("#verdict"), verdict);

        browser.click("#tab-requests");
        browser.enter("#field-requests-n", "500");
        browser.reaches("requests.n=500");
        let report = browser.run("return document.getElementById('report').getAttribute('href')");
        assert_eq!(server.get(report.as_str().unwrap()).status(), 200);
    }
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_row_of_the_sorted_collections_opens_its_phases_and_sizes() {
    let (server, browser) = (Server::start(), Browser::start());
    let api = browser.open_trace(&server, TROUBLED, "section=collections");
    browser.click("#sort-time");
    browser.reaches("collections.sort=time");
    assert_eq!(browser.text("#detail tbody a"), "0");
    browser.click("#sort-longest");
    browser.reaches("collections.sort=longest");
    browser.click("#detail tbody a");
    let longest = server.json(&format!("{api}/pauses"))["longest"][0]["collection"].take();
    browser.shows(".collection h3", &format!("Collection {longest}"));
    browser.shows(".collection", "Mark live objects");
    browser.shows(".collection", "MiB");
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn phases_name_the_costliest_and_sort_and_show_numbers_on_a_phone() {
    let (server, browser) = (Server::start(), Browser::start());
    browser.resize(375, 700);
    let api = browser.open_trace(&server, "jvm/shenandoah-17-tight.log.gz", "section=phases");
    browser.shows("#detail .lead", "The costliest phase is");
    let phases = server.json(&format!("{api}/phases"))["phases"].take();
    for (heading, field) in [("max", "max_ns"), ("total", "total_ns")] {
        browser.click(&format!("#sort-{heading}"));
        browser.reaches(&format!("phases.sort={heading}"));
        let roots = phases.as_array().unwrap().iter().filter(|row| row["depth"] == 0);
        let largest = roots.max_by_key(|row| row[field].as_u64()).unwrap();
        browser.shows(".tree > :nth-child(2) .name", largest["path"][0].as_str().unwrap());
    }
    let total =
        "document.querySelector('.tree > :nth-child(2) :nth-child(4)').getBoundingClientRect()";
    assert_eq!(
        browser.run(&format!("return {total}.width > 0 && {total}.right <= innerWidth")),
        true
    );
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn the_worst_track_comes_first_and_opens() {
    let (server, browser) = (Server::start(), Browser::start());
    // A restart: the second run pauses for longer.
    let id = server.upload_bytes("gc.log", crate::gctrace(3, 1..60) + &crate::gctrace(40, 1..3));
    browser.open(&format!("{}/traces/{id}?track=0", server.url));
    browser.shows("#tracks tbody tr", "40 ms");
    browser.click("#tracks tbody a");
    browser.shows("#verdict h2", "40 ms");
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn the_report_needs_no_server() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("report.html");
    let mut report = isolated(BINARY);
    assert!(
        report.arg("report").arg(testdata(SAMPLE)).arg("-o").arg(&file).status().unwrap().success()
    );
    let (browser, url) = (Browser::start(), format!("file://{}", file.display()));
    browser.open(&url);
    browser.press("#curve figure", &Key::Right);
    browser.shows(".readout", "Minimum");
    assert_eq!(browser.count("a, form, input, button"), 0);
    browser.assert_quiet_and_only_at(&url);
}
