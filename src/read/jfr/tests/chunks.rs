//! Files of several chunks, whole and damaged.

use std::io::Read;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::writer::{chunk, sized, text};
use super::{RECORDING, codes, fixture, read, spans};
use crate::model::{Category, Nanos};

/// A chunk with one pause, 100 ms into it.
fn paused(jvm: u64, second: u64) -> Vec<u8> {
    chunk(jvm, second, &format!("GCPhasePause|{second}100|10|{second}|GC Pause"))
}

#[test]
fn chunks_that_follow_on_are_one_track() {
    let trace = read(&[paused(0, 5), paused(0, 6)].concat()).unwrap();
    let [track] = &*trace.tracks else { panic!("{} tracks", trace.tracks.len()) };
    assert_eq!(spans(track, Category::Stw), [(100, 110), (1100, 1110)]);
    assert_eq!(track.duration, Nanos::from_secs(2));
    assert_eq!(track.wall_clock_start, Some(Nanos::from_secs(1_000_000_005)));
    assert!(trace.warnings.is_empty());
}

#[test]
fn other_jvms_and_later_recordings_are_other_tracks() {
    let file = [paused(0, 1), paused(70, 1), paused(0, 2), paused(70, 2), paused(70, 60)].concat();
    let trace = read(&file).unwrap();
    let pauses: Vec<_> = trace.tracks.iter().map(|it| spans(it, Category::Stw).len()).collect();
    assert_eq!(pauses, [2, 2, 1]);
}

#[test]
fn a_repeated_chunk_counts_once() {
    let trace = read(&[paused(0, 1), paused(0, 1), paused(0, 2)].concat()).unwrap();
    assert_eq!(spans(&trace.tracks[0], Category::Stw).len(), 2);
    assert_eq!(codes(&trace), ["repeated-chunks"]);
}

#[test]
fn a_damaged_chunk_costs_only_itself_and_its_stretch_is_named() {
    let damages: [fn(&mut Vec<u8>); 5] = [
        |chunk| chunk.fill(0),
        |chunk| chunk[0] = b'X',
        |chunk| chunk[68] = 0x80,
        |chunk| chunk[68..].fill(0xff),
        |chunk| chunk.truncate(72),
    ];
    for damage in damages {
        let mut middle = paused(0, 2);
        damage(&mut middle);
        let trace = read(&[paused(0, 1), middle, paused(0, 3)].concat()).unwrap();
        assert_eq!(spans(&trace.tracks[0], Category::Stw), [(100, 110), (2100, 2110)]);
        assert_eq!(codes(&trace), ["damaged"]);
        assert!(
            trace.warnings[0].message.contains("from 1.000 s to 2.000 s"),
            "{:?}",
            trace.warnings
        );
    }
}

#[test]
fn a_wrong_size_in_a_header_loses_no_pause() {
    let mut first = paused(0, 1);
    first[8] = 0x7f;
    let trace = read(&[first, paused(0, 2)].concat()).unwrap();
    assert_eq!(spans(&trace.tracks[0], Category::Stw).len(), 2);
    assert_eq!(codes(&trace), ["damaged"]);
}

#[test]
fn a_cut_last_chunk_borrows_its_metadata_and_ends_with_its_events() {
    let trace = read(&[&paused(0, 1), &paused(0, 2)[..100]].concat()).unwrap();
    assert_eq!(spans(&trace.tracks[0], Category::Stw), [(100, 110), (1100, 1110)]);
    assert_eq!(trace.tracks[0].duration, Nanos::from_millis(1110));
    assert_eq!(codes(&trace), ["cut-off"]);
}

#[test]
fn an_unfinished_chunk_is_read_past_its_stated_size() {
    let mut file = paused(0, 1);
    file[64] = 3;
    file.extend(&paused(0, 2)[68..100]);
    let trace = read(&file).unwrap();
    assert_eq!(spans(&trace.tracks[0], Category::Stw).len(), 2);
    assert_eq!(codes(&trace), ["cut-off"]);
}

#[test]
fn refusals_say_what_was_found() {
    let refusal = |bytes: &[u8]| read(bytes).unwrap_err().to_string();
    assert!(refusal(&paused(0, 1)[..100]).contains("metadata is cut off"));
    assert!(refusal(&chunk(0, 1, "CPUInformation|1000|0|4")).contains("no GC events"));
    assert!(refusal(b"FLR\0\0\0\0\x09").contains("Oracle"));

    let tree = [0, 0, 1].repeat(100_000);
    let mut deep = paused(0, 1)[..68].to_vec();
    deep[64] = 1;
    deep.extend(sized(0, [vec![0, 0, 0, 1], text("root"), tree].concat()));
    assert!(refusal(&deep).contains("nest more than 32 deep"));
}

#[test]
fn the_size_of_reads_changes_nothing() {
    let file = [fixture("parallel-11-jfr"), fixture("zgc-25-jfr")].concat();
    let whole = read(&file).unwrap();
    assert_eq!((whole.tracks.len(), whole.warnings.len()), (2, 0));
    let nothing: Box<dyn Read + Send> = Box::new(std::io::empty());
    let mut pieces = file.chunks(4099).fold(nothing, |all, piece| Box::new(all.chain(piece)));
    assert_eq!((RECORDING.read)(&mut pieces).unwrap(), whole);
}

#[test]
fn a_header_is_found_across_the_edge_of_a_block() {
    for padding in (256 << 10) - 70..(256 << 10) + 2 {
        let mut file = paused(0, 1);
        file.resize(padding, 0);
        file.extend(paused(0, 2));
        assert_eq!(spans(&read(&file).unwrap().tracks[0], Category::Stw).len(), 2);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 100,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn damage_never_panics_and_spares_the_chunk_before(
        changes in prop::collection::vec((any::<Index>(), any::<u8>()), 1..8),
        in_header in (4..68_usize, any::<u8>()),
        cut in prop::option::of(any::<Index>()),
    ) {
        let mut damaged = fixture("shenandoah-21-jfr");
        for (place, byte) in changes {
            *place.get_mut(&mut damaged) = byte;
        }
        damaged[in_header.0] = in_header.1;
        damaged.truncate(cut.map_or(usize::MAX, |cut| cut.index(damaged.len())));
        let trace = read(&[paused(0, 1), damaged].concat()).unwrap();
        prop_assert_eq!(spans(&trace.tracks[0], Category::Stw), [(100, 110)]);
    }
}
