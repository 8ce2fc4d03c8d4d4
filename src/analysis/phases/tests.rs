use super::*;
use crate::analysis::testing::{self, TestTrack, ask, assert_close, ms};
use crate::model::{CollectionKind, Collector, PhaseId, PhaseTotal, Workers};

fn node(track: &mut TestTrack, parent: Option<PhaseId>, name: &str, role: PhaseRole) -> PhaseId {
    let name = track.names.intern(name);
    track.phases.node(parent, name, role).unwrap()
}

/// Two collections, at 0 and 100 ms. Roots appears late, and only in the second.
fn example() -> TestTrack {
    let mut track = testing::track(Collector::Shenandoah);
    let gross = node(&mut track, None, "Gross", PhaseRole::GrossPause);
    let net = node(&mut track, None, "Net", PhaseRole::Pause);
    let copy = node(&mut track, Some(net), "Copy", PhaseRole::WorkerSum);
    let mark = node(&mut track, None, "Mark", PhaseRole::Concurrent);
    let roots = node(&mut track, Some(net), "Roots", PhaseRole::Pause);
    node(&mut track, Some(mark), "Never", PhaseRole::Concurrent);
    let each = |busy, longest| Workers::Each {
        count: 4,
        busy: ms(busy),
        shortest: ms(1),
        longest: ms(longest),
    };
    for (index, phase, length, workers) in [
        (0, gross, 12, None),
        (0, net, 10, None),
        (0, copy, 16, Some(each(16, 8))),
        (0, mark, 50, Some(Workers::Together { busy: ms(75) })),
        (1, gross, 9, None),
        (1, net, 6, None),
        (1, copy, 8, Some(each(8, 2))),
        (1, roots, 1, None),
    ] {
        let (collection, at) = (Some(index.into()), ms(100 * index as u64));
        track.phases.record(PhaseTiming { phase, collection, at, duration: ms(length) }, workers);
    }
    for at in [0, 100] {
        testing::collect(&mut track, CollectionKind::Young, ms(at), ms(5));
    }
    track
}

fn tree(track: TestTrack, scope: &str, own: &str) -> Result<PhaseTree, AnswerError> {
    ask(&testing::source(track, ms(200)), scope, own)
}

fn outline(tree: &PhaseTree) -> String {
    let row = |row: &PhaseRow| format!("{} {}", row.path.join("/"), row.lengths.total_ns);
    tree.phases.iter().map(row).collect::<Vec<_>>().join(", ")
}

#[test]
fn rows_are_in_tree_order_and_gross_is_kept_apart_from_net() {
    let tree = tree(example(), "", "").unwrap();
    assert_eq!(
        outline(&tree),
        "Gross 21 ms, Net 16 ms, Net/Copy 24 ms, Net/Roots 1 ms, Mark 50 ms"
    );
    assert_eq!((tree.net_pause_ns, tree.gross_pause_ns), (Some(ms(16)), Some(ms(21))));
}

#[test]
fn a_collection_or_a_range_narrows_the_tree() {
    let second = "Gross 9 ms, Net 6 ms, Net/Copy 8 ms, Net/Roots 1 ms";
    assert_eq!(outline(&tree(example(), "", "collection=1").unwrap()), second);
    assert_eq!(outline(&tree(example(), "from=50ms", "").unwrap()), second);
    let refusal = tree(example(), "", "collection=7").unwrap_err();
    assert!(matches!(refusal, AnswerError::BadQuery(text) if text.contains("are 0 to 1")));
}

#[test]
fn workers_give_parallelism_and_imbalance() {
    let rows = tree(example(), "", "").unwrap().phases;
    let (copy, mark) = (rows[2].workers.unwrap(), rows[4].workers.unwrap());
    assert_close(copy.parallelism, 24.0 / 10.0);
    assert_close(copy.imbalance, 10.0 / 6.0);
    assert_eq!(copy.imbalance_ns, Some(ms(4)));
    assert_eq!((mark.parallelism, mark.imbalance), (Some(1.5), None));
}

#[test]
fn a_summary_serves_only_where_there_are_no_timings_and_only_for_the_whole_run() {
    let mut track = example();
    let heading = node(&mut track, None, "Heading", PhaseRole::Application);
    let pacing = node(&mut track, Some(heading), "Pacing", PhaseRole::Application);
    for phase in [PhaseId::from(0), pacing] {
        track.phases.totals.push(PhaseTotal { phase, count: 4, total: ms(80), levels: None });
    }
    let whole = outline(&tree(track.clone(), "", "").unwrap());
    assert!(whole.starts_with("Gross 21 ms") && whole.ends_with("Heading 0, Heading/Pacing 80 ms"));
    let part = tree(track, "from=50ms", "").unwrap();
    assert!(!outline(&part).contains("Pacing") && part.message.unwrap().contains("left out"));
}

#[test]
fn sorting_reorders_siblings_and_keeps_the_tree() {
    assert_eq!(
        outline(&tree(example(), "", "sort=total").unwrap()),
        "Mark 50 ms, Gross 21 ms, Net 16 ms, Net/Copy 24 ms, Net/Roots 1 ms"
    );
}

#[test]
fn the_costliest_phase_is_the_part_and_not_the_whole_that_holds_it() {
    let mut track = example();
    let scan = node(&mut track, Some(PhaseId::from(3)), "Scan", PhaseRole::Concurrent);
    let timing = PhaseTiming { phase: scan, collection: None, at: ms(0), duration: ms(45) };
    track.phases.record(timing, None);
    let tree = tree(track, "", "").unwrap();
    assert_eq!(tree.phases[tree.costliest.unwrap()].name(), "Scan");
    assert_eq!(
        tree.lead(),
        "The costliest phase is “Mark > Scan”: 45 ms, while the program ran. \
         “Net” took 16 ms, 100.0% of the pauses."
    );
}
