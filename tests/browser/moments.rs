//! Getting to a moment, which never changes what the answers are about.

use crate::common::{Server, eventually};
use crate::driver::{Browser, ZONE};
use crate::{CURVE, SAMPLE, TROUBLED};

const TIMELINE: &str = "#detail .wide .frame";

/// The two numbers of `mark` or `zoom`.
fn ends(browser: &Browser, name: &str) -> Option<(u64, u64)> {
    let value = browser.parameter(name)?;
    value.split_once(',').map(|(from, to)| (from.parse().unwrap(), to.parse().unwrap()))
}

#[test]
#[ignore = "needs Chromium, Firefox and their drivers"]
fn looking_at_a_moment_keeps_the_range_and_the_verdict() {
    let server = Server::start();
    for browser in Browser::both() {
        let query = "budget=5ms&from=100ms&include=stw,assist";
        let api = browser.open_trace(&server, SAMPLE, query);
        let state = || [".story", "#findings", ".range"].map(|part| browser.text(part));
        let (before, windows) = (state(), browser.text(".windows"));
        assert_eq!(browser.count("#verdict.bad"), 1);
        browser.run("window.neverReloaded = true");

        browser.click(".windows a");
        browser.reaches("mark=");
        let worst = server.json(&format!("{api}/worst?from=100ms&include=stw,assist&ties=longest"));
        assert_eq!(ends(&browser, "mark").unwrap().0, worst["windows"][0]["event_start_ns"]);
        assert_eq!(state(), before);

        browser.drag(TIMELINE, -100.0, 150.0);
        browser.reaches("zoom=");
        assert_eq!(state(), before);

        browser.click("#findings .show");
        eventually("the zoom is gone", || ends(&browser, "zoom").is_none());
        assert_eq!(state(), before);
        assert_eq!(browser.parameter("include").unwrap(), "stw,assist");
        assert_eq!(browser.value("#field-budget"), "5 ms");

        browser.click("#tab-worst");
        assert_eq!(browser.text(".windows"), windows);
        assert_eq!(browser.run("return window.neverReloaded"), true);
    }
}

#[test]
#[ignore = "needs Chromium, Firefox and their drivers"]
fn a_pasted_timestamp_goes_there_in_one_step() {
    let server = Server::start();
    for browser in Browser::both() {
        let api = browser.open_trace(&server, TROUBLED, "started=2026-03-01T14:03:18Z");
        let pause = server.json(&format!("{api}/pauses"))["longest"][0].take();
        let middle =
            pause["start_ns"].as_u64().unwrap() + pause["duration_ns"].as_u64().unwrap() / 2;
        let millis = 18_000 + middle / 1_000_000;
        browser.enter(
            "#field-at",
            &format!("2026-03-01 14:03:{}.{:03} UTC", millis / 1000, millis % 1000),
        );
        browser.shows("#moment", &format!("collection {}", pause["collection"]));
        assert_eq!((browser.parameter("from"), browser.focused()), (None, "detail".into()));

        browser.click("#local-zone");
        browser.shows(".facts", "2026-03-01 23:03:18");
        assert_eq!(browser.parameter("tz").unwrap(), ZONE);
        browser.enter("#field-at", "23:03:19");
        browser.shows("#moment", "from 2026-03-01 23:03:18.000 JST");
        browser.enter("#field-at", "2026-02-28 23:03:19");
        browser.shows("#alert", "outside this track");
    }
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_log_without_dates_asks_for_its_start() {
    let (server, browser) = (Server::start(), Browser::start());
    let id = server.upload_bytes("gc.log", crate::gctrace(7, 1..100));
    browser.open(&format!("{}/traces/{id}", server.url));
    browser.enter("#field-at", "14:00:50 UTC");
    browser.shows("#alert", "has no dates");
    browser.click("#scope");
    browser.enter("#field-started", "2026-03-01 14:00:00");
    browser.shows(".facts", "2026-03-01 14:00:00 to");
    browser.click("#go-to button");
    browser.shows("#moment", "2026-03-01 14:00:4");
}

#[test]
#[ignore = "needs Chromium, Firefox and their drivers"]
fn the_plots_open_moments_and_choose_ranges() {
    let server = Server::start();
    for browser in Browser::both() {
        let api = browser.open_trace(&server, TROUBLED, "");
        let whole = browser.html(CURVE);
        browser.drag("#run .wide .frame", 20.0, 20.0);
        browser.reaches("mark=");
        assert_eq!(browser.html(CURVE), whole);

        browser.click("#use-as-range");
        browser.reaches("from=");
        assert_ne!(browser.html(CURVE), whole);
        browser.back();
        eventually("Back undoes it", || browser.count(".range") == 0);
        assert_eq!(browser.html(CURVE), whole);

        browser.drag("#run .wide .frame", -100.0, 150.0);
        browser.reaches("from=");
        // A copied link opens the same view.
        let (link, part) = (browser.url(), browser.html(CURVE));
        browser.open(&server.url);
        browser.open(&link);
        assert_eq!(browser.html(CURVE), part);
        browser.click("#whole-track");
        eventually("the range is gone", || browser.parameter("from").is_none());

        browser.drag("#curve .wide .frame", 100.0, 100.0);
        browser.reaches("worst.window=");
        let window = browser.parameter("worst.window").unwrap();
        let worst = server.json(&format!("{api}/worst?window={window}&ties=longest"));
        browser.shows(".windows li", worst["windows"][0]["causes"][0]["name"].as_str().unwrap());
    }
}
