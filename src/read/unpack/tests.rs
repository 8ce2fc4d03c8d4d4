use std::io::{self, Read, Write};

use super::ReadWith;
use crate::read::limits::{MAX_ENTRIES, MAX_LAYERS, MAX_ZSTD_WINDOW_LOG};
use crate::read::testing::{codes, fixture, gzip, pause_totals, read, tar, zip};
use crate::read::{Limits, ReadError, trace};

fn log() -> Vec<u8> {
    fixture("ark/synthetic-g1-detailed.log.gz")
}

fn zstd(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    zstd::encode_all(bytes.as_ref(), 1).unwrap()
}

#[track_caller]
fn assert_past_limit(result: Result<crate::model::Trace, ReadError>, words: &str) {
    match result {
        Err(ReadError::PastLimit(message)) => assert!(message.contains(words), "{message}"),
        other => panic!("{:?}", other.map(|trace| trace.warnings)),
    }
}

#[test]
fn every_packing_gives_the_plain_files_trace() {
    let log = log();
    let (start, end) = log.split_at(100_001);
    let skippable = b"\x50\x2a\x4d\x18\x02\0\0\0hi".to_vec();
    let packings = [
        gzip(&log),
        [gzip(start), gzip(""), gzip(end)].concat(),
        [skippable.clone(), zstd(start), skippable, zstd(end)].concat(),
        gzip(zstd(&log)),
        zstd(tar(&[("logs/gc.log.gz", gzip(&log))])),
        zip(&[("logs.tar.gz", gzip(tar(&[("gc.log", &log)])))]),
    ];
    let plain = read(&log).unwrap();
    for (index, packed) in packings.iter().enumerate() {
        assert!(read(packed).unwrap() == plain, "packing {index}");
    }
}

#[test]
fn a_cut_file_keeps_what_came_before() {
    let log = log().repeat(3);
    let files = [("gc.log", &log)];
    for (index, packed) in [gzip(&log), zstd(&log), tar(&files), zip(&files)].iter().enumerate() {
        let trace = read(&packed[..packed.len() - packed.len() / 20]).unwrap();
        assert!((40..279).contains(&pause_totals(&trace).0), "packing {index}");
        assert_eq!(codes(&trace)[0], "cut-off", "packing {index}");
    }
}

#[test]
fn a_wrong_checksum_is_reported() {
    let mut packed = gzip(log());
    let checksum = packed.len() - 6;
    packed[checksum] ^= 1;
    let trace = read(packed).unwrap();
    assert_eq!((pause_totals(&trace).0, codes(&trace)), (93, vec!["damaged"]));
}

#[test]
fn damage_that_leaves_nothing_is_named_as_the_cause() {
    let message = read(&gzip(log())[..12]).unwrap_err().to_string();
    assert!(message.starts_with("The file is cut off"), "{message}");
}

#[test]
fn the_machines_failure_is_not_taken_for_damage() {
    let files = [("gc.log", log())];
    for packed in [log(), gzip(log()), gzip(tar(&files)), zip(&files)] {
        let failing = ReadWith(|_| Err(io::ErrorKind::ConnectionReset.into()));
        match trace(packed[..packed.len() / 2].chain(failing), Limits::default()) {
            Err(ReadError::Io(error)) => assert_eq!(error.kind(), io::ErrorKind::ConnectionReset),
            other => panic!("{:?}", other.map(|trace| trace.warnings)),
        }
    }
}

#[test]
fn the_unpacked_size_is_limited_at_every_depth() {
    let log = log();
    let within = |bytes: &[u8], max_unpacked| trace(bytes, Limits { max_unpacked });
    let size = log.len() as u64;
    let zipped = zip(&[("gc.log", &log)]);
    for packed in [log.clone(), gzip(&log), zstd(&log), zipped, tar(&[("gc", gzip(&log))])] {
        assert!(within(&packed, size).is_ok());
        assert_past_limit(within(&packed, size - 1), "--max-unpacked");
    }
    let endless_line = trace(io::repeat(b'x'), Limits { max_unpacked: 5_000_000 });
    assert_past_limit(endless_line, "5.0 MB");
}

#[test]
fn layers_and_entries_are_limited() {
    let nested = |layers| (0..layers).fold(log(), |inner, _| tar(&[("inner", inner)]));
    assert!(read(nested(MAX_LAYERS)).is_ok());
    assert_past_limit(read(gzip(nested(MAX_LAYERS))), "times over");
    assert_past_limit(read(tar(&vec![("empty", ""); MAX_ENTRIES + 1])), "entries");
}

#[test]
fn a_large_zstd_window_is_refused_with_the_flag_to_use() {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.window_log(MAX_ZSTD_WINDOW_LOG + 1).unwrap();
    encoder.write_all(&log()).unwrap();
    assert_past_limit(read(encoder.finish().unwrap()), "--long=27");
}

#[test]
fn wrong_files_are_named() {
    let cases: [(&[u8], &str); 14] = [
        (b"", "is empty"),
        (&gzip("\r\n"), "is empty"),
        (&gzip(b"\x0a\x04\x08\x01\x10\x02\x0a\x04\x08\x03\x10\x04"), "a pprof profile"),
        (b"JAVA PROFILE 1.0.2\0", "a Java heap dump"),
        (&tar(&[("gc.log.xz", b"\xfd7zXZ\0\0")]), "gc.log.xz is compressed with xz"),
        (&zip(&[("META-INF/MANIFEST.MF", "")]), "a Java program"),
        (b"[INFO ][memory ] [YC#3] 2.104-2.107: YC 900KB->400KB (2048KB), 0.003 s", "JRockit"),
        (b"<AF[7]: Allocation Failure. need 528 bytes, 912 ms since last AF>", "IBM"),
        (b"<af type=\"tenured\" id=\"4\" intervalms=\"12.1\">", "J9"),
        (b"I art: Background GC freed 91(4KB) AllocSpace objects, paused 1ms", "Android"),
        (br#"{"head":{"callFrame":{"functionName":"(root)"},"selfSize":0}}"#, "--heap-prof"),
        (b"<!doctype html>\n<html>", "a web page"),
        (b"\x01\x02\x03", "binary data"),
        (b"There is no mustard.", "text with no GC lines"),
    ];
    for (bytes, words) in cases {
        match read(bytes) {
            Err(ReadError::Unusable(message)) => assert!(message.contains(words), "{message}"),
            other => panic!("{words}: {other:?}"),
        }
    }
}
