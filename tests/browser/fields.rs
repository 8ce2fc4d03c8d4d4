//! Fields and boxes: their units, their refusals, and what is typed in them.

use crate::common::{Server, eventually};
use crate::driver::Browser;
use crate::{CURVE, SAMPLE, TROUBLED};

#[test]
#[ignore = "needs Chromium, Firefox and their drivers"]
fn fields_read_and_show_units() {
    let server = Server::start();
    for browser in Browser::both() {
        browser.open_trace(&server, TROUBLED, "section=prediction&utm_source=chat");
        assert!(!browser.text("#verdict").contains("budget of"));
        browser.enter("#field-budget", "50");
        browser.shows("#verdict h2", "budget of 50 ms");
        assert_eq!(browser.value("#field-budget"), "50 ms");
        assert_eq!(browser.parameter("budget").unwrap(), "50ms");

        browser.press("#field-prediction-goal", "10");
        browser.enter("#field-prediction-eden", "64m");
        browser.reaches(&format!("prediction.eden={}", 64 << 20));
        assert_eq!(browser.parameter("prediction.goal").unwrap(), "10ms");
        assert_eq!(browser.value("#field-prediction-eden"), "64.0 MiB");
    }
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn mistakes_are_explained_in_our_own_words() {
    let (server, browser) = (Server::start(), Browser::start());
    browser.open_trace(&server, SAMPLE, "");
    browser.enter("#field-worst-window", "soon");
    browser.shows("#alert", "Window: “soon” is not a duration");
    assert!(!browser.url().contains("soon"));
    browser.click("#scope");
    for count in ["many", "0"] {
        browser.enter("#field-cpus", count);
        browser.shows("#alert", &format!("cannot be {count}"));
        assert!(browser.text("#alert").contains("whole number"));
    }
}

#[test]
#[ignore = "needs Chromium, Firefox and their drivers"]
fn typing_survives_a_click_on_a_flag() {
    let server = Server::start();
    for browser in Browser::both() {
        browser.open_trace(&server, "v8/node20-nvp.log.gz", "");
        let before = browser.html(CURVE);
        for (field, text) in
            [("#field-budget", "25"), ("#field-cpus", "4"), ("#field-worst-n", "3")]
        {
            browser.press(field, text);
        }
        browser.click("#include-assist");
        browser.reaches("include=stw,background&");
        assert_ne!(browser.html(CURVE), before);
        let values = ["#field-budget", "#field-cpus", "#field-worst-n"].map(|it| browser.value(it));
        assert_eq!(values, ["25 ms", "4", "3"]);
        browser.shows(".facts", "4 CPUs");
    }
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn boxes_agree_with_the_plot_after_a_refusal_and_offline() {
    let (mut server, browser) = (Server::start(), Browser::start());
    browser.open_trace(&server, SAMPLE, "");
    browser.press("#field-budget", "soon");
    browser.click("#include-assist");
    browser.shows("#alert", "Latency budget");
    assert!(browser.is_ticked("#include-assist"));

    browser.enter("#field-budget", "5");
    eventually("the alert is gone", || browser.count("#alert[hidden]") == 1);
    server.process.kill();
    browser.click("#view-per-proc");
    browser.shows("#alert", "cannot be reached");
    assert!(browser.is_ticked("#view-system"));
}
