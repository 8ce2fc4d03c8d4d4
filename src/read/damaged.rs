//! Cuts and corrupts every recording in `testdata`. Each gives a sound trace or a clear refusal.

use std::fs;
use std::path::{Path, PathBuf};

use super::ReadError;
use super::testing::{TESTDATA, fixture, read};
use crate::model::{Nanos, Track};

/// Larger files get fewer trials, so that each costs about the same.
const BYTES_PER_FILE: usize = 3 << 20;

/// Bytes that are likely to change a line's or a record's meaning.
const SPLICES: [&[u8]; 8] = [
    b"\n",
    b"\0",
    b"99999999999999999999",
    b"\xff\xff\xff\xff\xff\xff\xff\xff\x7f",
    b"[",
    b")",
    b"-",
    "é".as_bytes(),
];

/// Xorshift: the same trials on every machine.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 % bound.max(1) as u64) as usize
    }
}

fn damage(whole: &[u8], trial: usize, random: &mut Random) -> Vec<u8> {
    let mut bytes = whole.to_vec();
    let (at, other) = (random.below(bytes.len()), random.below(bytes.len()));
    let stretch = at.min(other)..at.max(other);
    match trial % 6 {
        0 => bytes.truncate(at),
        1 => (0..=trial).for_each(|_| bytes[random.below(whole.len())] ^= 1 << random.below(8)),
        2 => (0..4 * trial).for_each(|_| {
            let at = random.below(whole.len());
            bytes.splice(at..at, SPLICES[random.below(SPLICES.len())].iter().copied());
        }),
        3 => drop(bytes.drain(stretch)),
        4 => drop(bytes.splice(at..at, whole[stretch].iter().copied())),
        _ => drop(bytes.drain(..at)),
    }
    bytes
}

/// The first of the model's invariants that the track breaks.
fn broken_invariant(track: &Track) -> Option<&'static str> {
    let inside = |start: Nanos, end: Nanos| start <= end && end <= track.duration;
    let is_name = |id: usize| id < track.names.values().len();
    let is_collection = |id: usize| id < track.collections.len();
    let (mut spans, cycles) = (track.spans.iter(), track.collections.iter());
    let invariants = [
        ("spans are in order", spans.clone().is_sorted_by_key(|span| span.start)),
        ("spans lie inside", spans.clone().all(|span| inside(span.start, span.end))),
        (
            "intensities are real",
            spans.clone().all(|s| s.intensity.is_finite() && s.intensity >= 0.0),
        ),
        (
            "spans refer to what exists",
            spans.all(|span| {
                is_name(span.label.index())
                    && span.collection.is_none_or(|id| is_collection(id.index()))
                    && span.stack.is_none_or(|id| id.index() < track.stacks.values().len())
            }),
        ),
        ("collections are in order", cycles.clone().is_sorted_by_key(|cycle| cycle.start)),
        ("collections lie inside", cycles.clone().all(|cycle| inside(cycle.start, cycle.end))),
        ("heap samples are in order", track.heap.is_sorted_by_key(|sample| sample.at)),
        ("speeds are real", track.own_speeds.iter().all(|own| own.bytes_per_ms.is_finite())),
        (
            "timings refer to what exists",
            track.phases.timings.iter().all(|timing| {
                timing.phase.index() < track.phases.nodes().len()
                    && timing.collection.is_none_or(|id| is_collection(id.index()))
            }),
        ),
    ];
    invariants.into_iter().find(|(_, is_kept)| !is_kept).map(|(invariant, _)| invariant)
}

fn recordings(runtime: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(TESTDATA).join(runtime)).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "gz")).collect()
}

fn survives_damage(runtime: &str) {
    let mut read_in_part = 0;
    for path in recordings(runtime) {
        let whole = fixture(path.to_str().unwrap());
        let mut random = Random(whole.len() as u64 | 1 << 40);
        for trial in 0..(BYTES_PER_FILE / whole.len()).clamp(6, 60) {
            let place = format!("{}, trial {trial}", path.display());
            let bytes = damage(&whole, trial, &mut random);
            match std::panic::catch_unwind(|| read(bytes)).expect(&place) {
                Ok(trace) => {
                    assert!(!trace.tracks.is_empty(), "{place}");
                    assert_eq!(trace.tracks.iter().find_map(broken_invariant), None, "{place}");
                    read_in_part += 1;
                }
                Err(ReadError::Io(error)) => panic!("{place} blames the machine: {error}"),
                Err(refusal) => assert!(refusal.to_string().len() > 30, "{place}: {refusal}"),
            }
        }
    }
    assert!(read_in_part > 0, "every damaged file was refused");
}

#[test]
fn go() {
    survives_damage("go");
}

#[test]
fn jvm() {
    survives_damage("jvm");
}

#[test]
fn jfr() {
    survives_damage("jfr");
}

#[test]
fn v8() {
    survives_damage("v8");
}

#[test]
fn dotnet() {
    survives_damage("dotnet");
}

#[test]
fn ark() {
    survives_damage("ark");
}
