//! Pause totals, curves and phases are held to their reference values by `tests/cli/references.rs`.

use crate::model::{Category, CollectionKind, Fidelity, Trace, Trigger};
use crate::read::testing::{codes, fixture, read};

fn bytes(name: &str) -> Vec<u8> {
    fixture(&format!("dotnet/{name}.nettrace.gz"))
}

fn trace(name: &str) -> Trace {
    read(bytes(name)).unwrap()
}

#[test]
fn version_6_gives_what_version_4_does() {
    let (old, new) = (trace("net8-loh-waits"), trace("net8-loh-waits-v6"));
    assert!(old == new && old.warnings.is_empty());
}

#[test]
fn collections_are_as_the_runtime_counted_them() {
    // GC.CollectionCount(0), which includes the older generations'.
    for (name, count) in [("net8-loh-waits", 23), ("net6-induced", 12), ("net9-datas", 23)] {
        let collections = &trace(name).tracks[0].collections;
        assert_eq!(collections.len(), count, "{name}");
        assert!(collections.iter().all(|collection| collection.heap.is_some()), "{name}");
    }
}

#[test]
fn a_background_collection_that_ends_in_its_first_pause_was_blocking() {
    let trace = trace("net6-induced");
    let eighth = trace.tracks[0].collections.iter().find(|it| it.number == 8).unwrap();
    assert_eq!((eighth.kind, eighth.trigger), (CollectionKind::Full, Trigger::Explicit));
}

#[test]
fn allocation_waits_need_the_private_provider() {
    let (with, without) = (trace("net8-loh-waits"), trace("net8-steady"));
    let (with, without) = (&with.tracks[0], &without.tracks[0]);
    assert_eq!((with.coverage.assist.fidelity, with.lanes.values().len()), (Fidelity::Measured, 2));
    assert_eq!(with.spans_of(Category::Assist).count(), 6);
    assert_eq!(without.coverage.assist.fidelity, Fidelity::Absent);
    assert!(without.spans_of(Category::Background).count() > 0);
}

#[test]
fn the_version_and_the_date_are_read_and_no_path_is() {
    let trace = trace("net8-steady");
    assert_eq!(trace.format, ".NET 8 EventPipe trace");
    assert!(trace.tracks[0].wall_clock_start.is_some());
    assert!(!format!("{trace:?}").contains("Churn"));
}

#[test]
fn a_cut_file_says_so() {
    assert_eq!(codes(&trace("net10-killed")), ["cut-off"]);
    let refusal = read(bytes("net8-killed-header-only")).unwrap_err().to_string();
    assert!(refusal.contains("EventPipeOutputStreaming"), "{refusal}");
}

#[test]
fn a_missing_block_is_lost_events() {
    // Version 6 has no padding, so a block can be taken out whole.
    let mut bytes = bytes("net8-loh-waits-v6");
    let (mut start, mut event_blocks) = (20, Vec::new());
    while bytes[start + 3] != 0 {
        let size = u32::from_le_bytes([bytes[start], bytes[start + 1], bytes[start + 2], 0]);
        let end = start + 4 + size as usize;
        event_blocks.extend((bytes[start + 3] == 2).then_some(start..end));
        start = end;
    }
    bytes.drain(event_blocks.swap_remove(1));
    let trace = read(bytes).unwrap();
    assert_eq!(codes(&trace), ["events-dropped"]);
    assert!(trace.warnings[0].hides_work());
}

#[test]
fn other_versions_are_refused_by_name() {
    let refusal = |bytes: &[u8]| read(bytes).unwrap_err().to_string();
    assert!(refusal(b"\x14\0\0\0!FastSerialization.1\x05\x05").contains("netperf"));
    assert!(refusal(b"Nettrace\0\0\0\0\x07\0\0\0\0\0\0\0").contains("version 7"));
}
