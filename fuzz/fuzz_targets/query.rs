//! Any text as `ANSWER[.svg|.csv]?QUERY`, put to a recording of each kind.

#![no_main]

use std::sync::LazyLock;

use mmuscope::{Format, Recording};

const FILES: [&[u8]; 2] = [
    include_bytes!("../../testdata/go/go1.23-burst.trace.gz"),
    include_bytes!("../../testdata/jvm/g1-17-safepoint.log.gz"),
];

static RECORDINGS: LazyLock<Vec<Recording>> = LazyLock::new(|| {
    FILES.into_iter().map(|bytes| Recording::read("seed", bytes).unwrap()).collect()
});

libfuzzer_sys::fuzz_target!(|target: &str| {
    let (route, query) = target.split_once('?').unwrap_or((target, ""));
    let (question, format) = match route.split_once('.') {
        Some((question, "svg")) => (question, Format::Svg),
        Some((question, "csv")) => (question, Format::Csv),
        _ => (route, Format::Json),
    };
    for recording in &*RECORDINGS {
        recording.answer(question, query, format).ok();
    }
});
