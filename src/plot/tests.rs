use super::*;
use crate::analysis::Source;
use crate::analysis::mmu::Mmu;
use crate::analysis::testing::{ask, collect, ms, source, track};
use crate::analysis::timeline::Timeline;
use crate::model::{CollectionKind, Collector, HeapChange, HeapSample, Nanos};

/// A pause of 5 to 25 ms every 2 s, but for a full collection of 1.5 s after 1234 s.
fn run(pauses: u64) -> Source {
    let mut track = track(Collector::G1);
    for index in 0..pauses {
        let (kind, length) = match index {
            617 => (CollectionKind::Full, ms(1500)),
            _ => (CollectionKind::Young, Nanos::from_micros(5_000 + index * 7919 % 20_000)),
        };
        let (start, before, after) = (ms(index * 2000), 900 << 20, (100 + index % 200) << 20);
        collect(&mut track, kind, start, length).heap = Some(HeapChange { before, after });
        track.heap.extend(
            [(start, before), (start + length, after)].map(|it| HeapSample::new(it.0, it.1, None)),
        );
    }
    source(track, ms(pauses * 2000))
}

fn texts(svg: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let texts = document.descendants().filter(|node| node.has_tag_name("text"));
    texts.filter_map(|node| Some(node.text()?.trim().to_owned())).collect()
}

fn frame(svg: &str, attribute: &str) -> f64 {
    let document = roxmltree::Document::parse(svg).unwrap();
    let frame = document.descendants().find(|node| node.attribute("class") == Some("frame"));
    frame.unwrap().attribute(attribute).unwrap().parse().unwrap()
}

#[test]
fn one_long_pause_among_many_is_labelled_named_and_linked() {
    let timeline: Timeline = ask(&run(50_000), "started=2026-03-01T00:00:00Z", "").unwrap();
    let figure = timeline.events.figure();
    let link = |it: &Moment| format!("?from={}&to={}", it.start_ns.0, it.end_ns.0);
    for width in [360, 780] {
        let svg = figure.inline_with_links(width, &link);
        let texts = texts(&svg);
        assert!(
            ["1.5 s", "Full × 1", "Mar 2"].iter().all(|it| texts.contains(&it.to_string())),
            "{texts:?}"
        );
        let document = roxmltree::Document::parse(&svg).unwrap();
        let first = document.descendants().find(|node| node.has_tag_name("a")).unwrap();
        assert_eq!(first.attribute("href"), Some("?from=1234000000000&to=1235500000000"));
        let name = "Full: 1.5 s, 2026-03-01 00:20:34.000 UTC, Collection 617";
        assert_eq!(first.attribute("aria-label"), Some(name));
        assert!(svg.len() < 100_000, "{}", svg.len());
    }
    let opened = figure.panels[0].readings().into_iter().filter_map(|reading| reading.opens);
    assert_eq!(opened.filter(|moment| moment.start_ns == Nanos::from_secs(1234)).count(), 1);
    assert!(timeline.figure().standalone().len() < 150_000);
}

#[test]
fn a_range_inside_a_pause_shows_that_pause() {
    let timeline: Timeline = ask(&run(700), "from=1234.5s&to=1234.500000001s", "").unwrap();
    assert!(texts(&timeline.figure().standalone()).contains(&"1.5 s".to_owned()));
}

#[test]
fn the_curves_axis_starts_before_it_leaves_zero_or_at_the_budget() {
    let mmu: Mmu = ask(&run(700), "", "include=stw").unwrap();
    let start = |budget| frame(&mmu.figure_with_budget(budget).inline(540), "data-low") / 1e6;
    assert!((300.0..1500.0).contains(&start(None)), "{}", start(None));
    assert!((25.0..50.0).contains(&start(Some(ms(50)))));
    assert!(
        texts(&mmu.figure_with_budget(Some(ms(50))).inline(540))
            .contains(&"Budget, 50 ms".to_owned())
    );
}

#[test]
fn odd_values_and_text_give_valid_xml() {
    let name = "<a href=\"x\">&\u{1b}[31m\u{FFFF}";
    let points = vec![(0.0, f64::NAN), (1.0, -5.0), (1.0, f64::INFINITY), (1e19, 0.0)];
    let shapes = [Shape::Line, Shape::Area, Shape::Dashed, Shape::Dots, Shape::Durations];
    let series = shapes.map(|shape| Series::new(name, Colour::Blue, shape(points.clone())));
    let mut panels = Vec::new();
    for unit in [Unit::Time, Unit::Share, Unit::Bytes, Unit::BytesPerMs, Unit::Number] {
        for axis in [Axis::linear(name, unit), Axis::log(name, unit)] {
            panels.push(Panel::Chart(Chart::new(axis.clone(), axis.clone(), series.to_vec())));
            panels.push(Panel::Chart(Chart::new(axis.clone(), axis.clone(), Vec::new())));
            panels.push(Panel::Bars(Bars { axis, legend: Vec::new(), bars: Vec::new() }));
        }
    }
    let figure =
        Figure { title: name.into(), subtitle: name.into(), panels, notes: vec![name.into()] };
    let svg = figure.standalone();
    assert!(texts(&svg).iter().any(|text| text.starts_with("<a href")));
    assert_eq!(svg.matches("class=\"frame\"").count(), figure.panels.len());
}
