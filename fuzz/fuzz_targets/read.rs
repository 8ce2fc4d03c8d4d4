//! Any bytes as a recording. The seeds decide which parser a run works on.

#![no_main]

use mmuscope::{Format, Recording};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(recording) = Recording::read("fuzzed", bytes) else { return };
    // Whatever a reader lets through, every answer must cope with. One question an input keeps
    // most of the time in the parsers.
    let questions: Vec<&str> = Recording::questions().collect();
    let choice: usize = bytes.iter().map(|&byte| usize::from(byte)).sum();
    let format =
        [Format::Json, Format::Svg, Format::Table, Format::Csv][choice / questions.len() % 4];
    recording.answer(questions[choice % questions.len()], "", format).ok();
});
