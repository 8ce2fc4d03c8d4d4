//! The keyboard, a phone, dark mode, and no scripts.

use fantoccini::key::Key;

use crate::common::{Server, testdata};
use crate::driver::Browser;
use crate::{CURVE, SAMPLE, TROUBLED};

#[test]
#[ignore = "needs Chromium, Firefox and their drivers"]
fn the_keyboard_goes_from_the_curve_to_a_pause_and_keeps_its_focus() {
    let server = Server::start();
    for browser in Browser::both() {
        let api = browser.open_trace(&server, SAMPLE, "windows=10ms,100ms");
        browser.press("#curve figure", &Key::Right);
        let mmu = server.json(&format!("{api}/mmu?windows=100ms"))["mmu"][0].as_f64().unwrap();
        assert_eq!(browser.text(".readout"), format!("100 ms\nMinimum: {:.1}%", mmu * 100.0));
        browser.press("#curve figure", &Key::Enter);
        browser.reaches("window=100ms");
        assert_eq!(browser.focused(), "detail");
        browser.press(".windows a", &Key::Enter);
        browser.reaches("mark=");
        assert_eq!(browser.focused(), "detail");

        // Down reaches the other panels, among them the bars of GC work.
        let mut readouts = String::new();
        for key in [Key::Right, Key::Down, Key::Down, Key::Down, Key::Down] {
            browser.press("#detail figure", &key);
            readouts += &browser.text(".readout");
        }
        assert!(readouts.contains("Mean"), "{readouts}");
        assert!(browser.count("#detail .wide a[aria-label*='GC ']") > 0);

        browser.press("#include-sweep", " ");
        browser.reaches("sweep");
        assert_eq!(browser.focused(), "include-sweep");

        browser.press("#scope", &Key::Enter);
        browser.press("#field-from", &Key::Escape);
        assert_eq!((browser.count(".popover[open]"), browser.focused()), (0, "scope".into()));
    }
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn every_page_fits_a_phone() {
    let (server, browser) = (Server::start(), Browser::start());
    browser.resize(375, 700);
    let (go, java) = (server.upload(SAMPLE), server.upload(TROUBLED));
    let sections =
        mmuscope::Recording::questions().filter(|it| !["mmu", "findings", "tracks"].contains(it));
    let pages = sections.map(|section| format!("/traces/{java}?budget=5ms&section={section}"));
    let others = [
        "/".to_owned(),
        format!("/traces/{go}?section=requests"),
        format!("/traces/{java}?collection=3"),
        format!("/compare?side={go}&side={java}"),
    ];
    for path in pages.chain(others) {
        browser.open(&format!("{}{path}", server.url));
        assert_eq!(
            browser.run("return document.documentElement.scrollWidth <= innerWidth"),
            true,
            "{path}"
        );
    }
    let rightmost = "Math.max(...[...document.querySelectorAll('.differences td')].map((it) => it.getBoundingClientRect().right))";
    assert_eq!(browser.run(&format!("return {rightmost} <= innerWidth")), true);
    browser.assert_quiet_and_only_at(&server.url);
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn dark_mode_has_light_text_on_dark_cards() {
    let (server, browser) = (Server::start(), Browser::start());
    browser.prefer_dark();
    browser.open_trace(&server, TROUBLED, "");
    let green = |selector: &str, property: &str| {
        let colour = format!("getComputedStyle(document.querySelector('{selector}')).{property}");
        browser.run(&format!("return Number({colour}.match(/\\d+/g)[1])")).as_u64().unwrap()
    };
    assert!(green("#run", "backgroundColor") < 50);
    assert!(green("#verdict h2", "color") > 150 && green("#run .wide text", "fill") > 150);
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn everything_works_without_scripts() {
    let (server, browser) = (Server::start(), Browser::without_javascript());
    browser.open(&server.url);
    browser.pick_files(&[&testdata(SAMPLE)]);
    browser.click("#upload button");
    browser.reaches("/traces/");
    let with_assists = browser.html(CURVE);
    browser.press("#field-budget", "5");
    browser.click("#include-assist");
    browser.click("#redraw");
    browser.reaches("include=stw&include=background&");
    assert!(!browser.is_ticked("#include-assist"));
    assert_ne!(browser.html(CURVE), with_assists);
    assert_eq!(browser.value("#field-budget"), "5 ms");

    browser.enter("#field-at", "0.5");
    browser.reaches("typed.at=0.5");
    browser.click("#zoom-out");
    browser.reaches("zoom=");
    assert_eq!(browser.parameter("budget").unwrap(), "5ms");
    browser.click("#more");
    browser.click("#delete");
    assert_eq!(browser.text("#traces .empty"), "No traces yet.");
}
