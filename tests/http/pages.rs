//! The pages and plots as a server sends them. `tests/browser` has them at work.

use mmuscope::Recording;

use crate::common::{Server, testdata};
use crate::support::{SAMPLE, files_in, gc_log};

#[test]
fn names_and_log_text_stay_text() {
    let markup = "<img src=x>\"&";
    let server = Server::start();
    let log = gc_log(20)
        .replace("Normal", markup)
        .replace("G1 Evacuation Pause", &format!("{markup}\u{1}\u{FFFF}"));
    let name: String = form_urlencoded::byte_serialize(markup.as_bytes()).collect();
    let id =
        crate::common::json(server.post(&format!("/api/traces?name={name}"), log))["id"].take();
    let id = id.as_str().unwrap();

    let sections = Recording::questions().filter(|name| !["mmu", "findings"].contains(name));
    let pages = sections.map(|section| format!("/traces/{id}?section={section}"));
    let others = [
        format!("/?q={name}"),
        format!("/compare?side={id}&side={id}"),
        format!("/api/traces/{id}/report.html"),
    ];
    for path in pages.chain(others) {
        let page = server.text(&path);
        assert!(page.contains("img src=x") && !page.contains("<img src=x"), "{path}");
    }
    for question in Recording::questions() {
        let svg = server.text(&format!("/api/traces/{id}/{question}.svg"));
        let plot = roxmltree::Document::parse(&svg).unwrap();
        assert!(
            plot.descendants().any(|node| node.text().is_some_and(|text| text.contains(markup))),
            "{question}"
        );
    }
}

#[test]
fn every_recording_has_a_whole_report() {
    let server = Server::start();
    let recordings = files_in(&testdata(""))
        .into_iter()
        .filter(|path| path.extension().is_some_and(|it| it == "gz"));
    let mut reports = 0;
    for path in recordings {
        let response = server.post("/api/traces", std::fs::read(&path).unwrap());
        if response.status() == 422 {
            continue;
        }
        let id = crate::common::json(response)["id"].take();
        let report = server.text(&format!("/api/traces/{}/report.html", id.as_str().unwrap()));
        let fault = ["NaN", "\"inf\"", " inf ", "href=\"/", "src="]
            .into_iter()
            .find(|word| report.contains(word));
        assert_eq!(fault, None, "{}", path.display());
        reports += 1;
    }
    assert!(reports > 30);
}

#[test]
fn a_page_refuses_what_its_answers_would() {
    let server = Server::start();
    let id = server.upload(SAMPLE);
    for query in
        ["include=asist", "section=nowhere", "colour=red", "from=5s", "track=1", "period=soon"]
    {
        assert_eq!(server.get(&format!("/traces/{id}?{query}")).status(), 400, "{query}");
    }
}

#[test]
fn a_findings_link_opens_its_page_with_the_same_budget() {
    let server = Server::start();
    let id = server.upload("jvm/g1-25-troubled.log.gz");
    let findings = server.json(&format!("/api/traces/{id}/findings?budget=3ms"));
    let findings = findings["findings"].as_array().unwrap();
    assert!(findings.len() > 2);
    for finding in findings {
        assert!(server.text(finding["url"].as_str().unwrap()).contains("a budget of 3 ms"));
    }
}

#[test]
fn a_track_without_a_curve_says_how_to_record_one() {
    let server = Server::start();
    let page = server.text(&format!("/traces/{}", server.upload("jvm/g1-17-none.log.gz")));
    assert!(
        page.contains("has no curve") && page.contains("-Xlog:gc*") && !page.contains("MMU at")
    );
}
