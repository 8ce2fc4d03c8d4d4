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

    let sections =
        Recording::questions().filter(|name| !["mmu", "findings", "tracks"].contains(name));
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
    assert_eq!(server.get(&format!("/traces/{id}?utm_source=chat&colour=red")).status(), 200);
    for query in ["include=asist", "section=nowhere", "from=5s", "track=1", "period=soon", "at=9s"]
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

#[test]
fn each_caveat_appears_once() {
    let server = Server::start();
    for name in ["jvm/zgc-17-stalls.log.gz", "v8/node20-nvp.log.gz", "v8/node24-events-cut.json.gz"]
    {
        let api = format!("/api/traces/{}", server.upload(name));
        let report = server.text(&format!("{api}/report.html?budget=10s"));
        let findings = server.json(&format!("{api}/findings"));
        let warnings = findings["warnings"].as_array().unwrap().iter().map(|it| &it["message"]);
        let caveats: Vec<_> =
            findings["caveats"].as_array().unwrap().iter().chain(warnings).collect();
        assert!(!caveats.is_empty(), "{name}");
        // The verdict may give one as its reason, so only the lists of notes count.
        let notes = report.split("<li>").skip(1).chain(report.split("class=\"warning\">").skip(1));
        let notes: Vec<_> = notes.filter_map(|note| note.split(['<', '&']).next()).collect();
        for caveat in caveats {
            let sentences = caveat.as_str().unwrap().split(['\'', '`', '-']).next().unwrap();
            let ending = sentences.rsplit(". ").next().unwrap();
            assert!(
                notes.iter().filter(|note| note.contains(ending)).count() <= 1,
                "{name}: {ending}"
            );
            assert!(report.contains(ending), "{name}: {ending}");
        }
    }
}

#[test]
fn only_what_applies_is_offered() {
    let server = Server::start();
    let page = |name| server.text(&format!("/traces/{}?section=latency", server.upload(name)));
    let (go, java) = (page(SAMPLE), page("jvm/parallel-25.log.gz"));
    for id in ["tab-requests", "tab-assists", "include-assist", "include-sweep", "view-per-proc"] {
        assert!(go.contains(id) && !java.contains(id), "{id}");
    }
}

#[test]
fn a_report_keeps_one_collections_phases_apart_from_the_whole_runs() {
    let server = Server::start();
    let api = format!("/api/traces/{}", server.upload("jvm/g1-25-troubled.log.gz"));
    let report = |query| server.text(&format!("{api}/report.html?{query}"));
    let phases = |report: &str| {
        let section = report.split("aria-label=\"Phases\"").nth(1).unwrap();
        section.split("<ul").next().unwrap().split("</section>").next().unwrap().trim().to_owned()
    };
    let with_collection = report("section=phases&collection=6");
    assert!(with_collection.contains("<h3>Collection 6:"));
    assert_eq!(phases(&with_collection), phases(&report("")));
}

#[test]
fn the_budget_that_always_holds_is_not_broken() {
    let server = Server::start();
    for name in ["jvm/g1-25-troubled.log.gz", "jvm/zgc-17-stalls.log.gz", "v8/node20-nvp.log.gz"] {
        let path = format!("/traces/{}", server.upload(name));
        let page = server.text(&path);
        assert!(!page.contains("breaks") && !page.contains("budget of"), "{name}");
        let before = page.split("</b> always").next().unwrap();
        let link = before.rsplit("href=\"").next().unwrap().split('"').next().unwrap();
        let judged = server.text(&format!("{path}{}", link.replace("&#38;", "&")));
        assert!(
            judged.contains("card summary good") || judged.contains("card summary unknown"),
            "{name}"
        );
    }
}
