use super::*;
use crate::analysis::testing::{self, ask, ms};
use crate::model::{CollectionKind, Collector, Coverage, Placement, Safepoint};

fn pauses(track: testing::TestTrack, scope: &str) -> Pauses {
    ask(&testing::source(track, ms(100_000)), scope, "").unwrap()
}

/// A young pause of each length, one every 10 ms.
fn track_of(lengths: impl IntoIterator<Item = Nanos>) -> testing::TestTrack {
    let mut track = testing::track(Collector::G1);
    for (index, length) in (0..).zip(lengths) {
        testing::collect(&mut track, CollectionKind::Young, ms(10 * index), length);
    }
    track
}

fn totals(groups: &[NamedLengths]) -> Vec<(&str, Nanos)> {
    groups.iter().map(|group| (&*group.name, group.lengths.total_ns)).collect()
}

#[test]
fn groups_come_largest_first() {
    let mut track = track_of([ms(1), ms(2)]);
    let cause = track.names.intern("System.gc()");
    testing::collect(&mut track, CollectionKind::Full, ms(50), ms(40)).cause = Some(cause);
    let answer = pauses(track, "");
    assert_eq!(totals(&answer.by_kind), [("Full", ms(40)), ("Young", ms(3))]);
    assert_eq!(totals(&answer.by_cause), [("System.gc()", ms(40))]);
    assert_eq!(answer.longest[0].collection, Some(2));
}

#[test]
fn a_pause_belongs_whole_to_where_it_starts() {
    let net = pauses(track_of([ms(8), ms(7), ms(6)]), "from=5ms&to=12ms").net;
    assert_eq!((net.count, net.total_ns), (1, ms(7)));
}

#[test]
fn the_histogram_keeps_empty_bins_between_full_ones() {
    let bins = |micros: &[u64]| -> Vec<_> {
        let histogram =
            pauses(track_of(micros.iter().copied().map(Nanos::from_micros)), "").histogram;
        histogram
            .iter()
            .map(|bin| (bin.from_ns.0 / 1_000, bin.to_ns.0 / 1_000, bin.count))
            .collect()
    };
    assert_eq!(bins(&[100, 149, 200]), [(100, 150, 2), (150, 200, 0), (200, 300, 1)]);
    assert_eq!(bins(&[0, 100]), [(0, 100, 1), (100, 150, 1)]);
    assert_eq!(bins(&[]), []);
}

#[test]
fn gross_and_other_stops_stand_beside_the_net_pauses() {
    let mut track = track_of([ms(2)]);
    let label = track.names.intern("stop");
    for (start, end, for_gc) in [(0, 3, true), (20, 25, false)] {
        let (start, end, reaching) = (ms(start), ms(end), Some(ms(1)));
        track.safepoints.push(Safepoint { start, end, reaching, label, for_gc });
    }
    let answer = pauses(track, "");
    let stops = [Some(answer.net), answer.gross, answer.other, answer.time_to_safepoint];
    assert_eq!(stops.map(|stop| stop.unwrap().total_ns), [2, 3, 5, 2].map(ms));
}

#[test]
fn what_the_file_lacks_is_unknown_and_not_zero() {
    let mut track = track_of([ms(2)]);
    track.placement = Placement::Unplaced { advice: String::new() };
    track.coverage.safepoint = Coverage::absent("");
    let answer = pauses(track, "");
    assert_eq!((answer.net.count, answer.share, answer.gross, answer.other), (1, None, None, None));
}

#[test]
fn thinning_keeps_the_longest_pause() {
    let answer =
        pauses(track_of((0..9_000).map(|index| ms(if index == 4_321 { 9 } else { 1 }))), "");
    assert!(answer.thinned && answer.over_time.len() <= 500);
    assert!(answer.over_time.iter().any(|pause| pause.duration_ns == ms(9)));
}

#[test]
fn a_range_inside_a_pause_is_paused() {
    let answer = pauses(track_of([ms(8), ms(6)]), "from=2ms&to=5ms");
    assert_eq!((answer.net.count, answer.paused_ns, answer.share), (0, ms(3), Some(1.0)));
    assert!(answer.lead().contains("began earlier takes 3 ms"));
    let answer = pauses(track_of([ms(8), ms(6)]), "from=2ms&to=12ms");
    assert_eq!((answer.net.total_ns, answer.paused_ns), (ms(6), ms(8)));
}
