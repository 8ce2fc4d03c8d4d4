//! What the pages do with a server: request logs, signing in, and a server that is busy.

use std::io::Write;

use crate::SAMPLE;
use crate::common::{Server, eventually};
use crate::driver::Browser;

const TOKEN: &str = "a-token-for-the-browser-tests";

/// A request each 10 ms for a minute. Those that meet a pause of `gctrace(200, ..)` wait for it.
fn requests() -> String {
    let row = |millis: u32| {
        let duration = 1 + 200_u32.saturating_sub(millis % 1000);
        format!("2026-03-01T14:00:{:02}.{:03}Z,{duration}\n", millis / 1000, millis % 1000)
    };
    "start,duration_ms\n".to_owned() + &(1000..59_000).step_by(10).map(row).collect::<String>()
}

fn open_paused_program(server: &Server, browser: &Browser) {
    let id = server.upload_bytes("gc.log", crate::gctrace(200, 1..60));
    browser.open(&format!("{}/traces/{id}?budget=100ms", server.url));
}

#[test]
#[ignore = "needs Chromium, Firefox and their drivers"]
fn a_dropped_request_log_is_judged_and_can_be_removed() {
    let server = Server::start();
    for browser in Browser::both() {
        open_paused_program(&server, &browser);
        browser.drop_files(&[("notes.txt", "not a request log")]);
        eventually("the form opens", || browser.count(".popover[open] #attach") == 1);
        browser.drop_files(&[("requests.csv", &requests())]);
        browser.shows("#verdict", "5,800");
        assert_eq!(browser.count("#measured"), 1);
        browser.click("#request-log");
        browser.click("#detach button");
        browser.shows("#request-log", "Attach");
        assert_eq!(browser.parameter("budget").unwrap(), "100ms");
    }
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_request_log_is_attached_without_scripts() {
    let (server, browser) = (Server::start(), Browser::without_javascript());
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, requests()).unwrap();
    open_paused_program(&server, &browser);
    browser.click("#request-log");
    browser.press("#request-started", "2026-03-01T14:00:00Z");
    browser.press("#request-file", file.path().to_str().unwrap());
    browser.click("#attach button");
    browser.text("#measured");
    assert!(browser.text("#verdict").contains("5,800"));
}

#[test]
#[ignore = "needs Chromium, Firefox and their drivers"]
fn signing_in_keeps_the_link_and_signing_out_leaves_nothing() {
    let mut server = Server::with(&["--token", TOKEN]);
    server.token = Some(TOKEN.to_owned());
    for browser in Browser::both() {
        browser.open_trace(&server, SAMPLE, "section=pauses#detail");
        browser.enter("[name=token]", TOKEN);
        browser.shows("h1", "sample.trace.gz");
        assert!(browser.url().ends_with("section=pauses#detail"));
        browser.click(".masthead form button");
        browser.shows("h1", "Sign in");
        browser.back();
        browser.reaches("pauses");
        browser.shows("h1", "Sign in");
    }
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_busy_server_is_asked_again() {
    let (server, browser) = (Server::start(), Browser::start());
    browser.open_trace(&server, SAMPLE, "");
    browser.run(
        "const real = fetch;
         window.busy = true;
         window.fetch = async (...all) =>
           busy ? new Response('', {status: 503, headers: {'retry-after': '1'}}) : real(...all);",
    );
    browser.click("#include-sweep");
    browser.shows("#alert", "Trying again in 1 s");
    browser.run("window.busy = false");
    browser.reaches("sweep");
    assert_eq!(browser.count("#alert[hidden]"), 1);
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_superseded_fetch_is_aborted() {
    let (server, browser) = (Server::start(), Browser::start());
    browser.open_trace(&server, SAMPLE, "");
    let aborted = browser.run(
        "const [real, signals] = [fetch, []];
         window.fetch = (url, options) => (signals.push(options.signal), real(url, options));
         for (const id of ['include-sweep', 'quantile-0.99']) document.getElementById(id).click();
         return signals.map((signal) => signal.aborted);",
    );
    assert_eq!(aborted, serde_json::json!([true, false]));
    browser.reaches("quantiles=0.99");
    assert!(browser.is_ticked("#include-sweep"));
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_followed_log_refreshes_and_keeps_what_is_being_typed() {
    let mut log = tempfile::NamedTempFile::new().unwrap();
    let server = Server::with(&["--follow", log.path().to_str().unwrap()]);
    let browser = Browser::start();
    browser.open(&server.url);
    browser.click(".listing a");
    browser.shows("h1", "Waiting");
    log.write_all(crate::gctrace(5, 1..10).as_bytes()).unwrap();
    browser.shows("#live", "live");
    browser.enter("#go-to input:not([type=hidden])", "garbage");
    browser.shows("#alert", "garbage");
    browser.press("#field-budget", "2");
    log.write_all(crate::gctrace(70, 10..11).as_bytes()).unwrap();
    browser.shows("#verdict h2", "70 ms");
    assert_eq!(
        (browser.value("#field-budget"), browser.focused()),
        ("2".into(), "field-budget".into())
    );
    drop(server);
    browser.shows("#live", "not connected");
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_followed_log_that_is_slow_to_redraw_says_how_long_it_waits() {
    let mut log = tempfile::NamedTempFile::new().unwrap();
    log.write_all(crate::gctrace(5, 1..10).as_bytes()).unwrap();
    let server = Server::with(&["--follow", log.path().to_str().unwrap()]);
    let browser = Browser::start();
    browser.open(&server.url);
    browser.click(".listing a");
    browser.shows("#live", "live");
    browser.delay_requests(500);
    browser.shows("#live", "redrawn every");
}
