//! These use two made-up formats, whose readers give back what they were fed as a track's name.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::model::{Application, Collector, Nanos, Runtime, Track};
use crate::read::format::LogReader;
use crate::read::limits::MAX_LINE;
use crate::read::testing::codes;

#[derive(Clone)]
struct Echo(Runtime, String);

impl LogReader for Echo {
    fn feed(&mut self, lines: &str) -> Result<(), ReadError> {
        assert!(lines.is_empty() || lines.ends_with('\n'));
        self.1.push_str(lines);
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<Trace, ReadError> {
        let tracks = Track::builder("", Collector::Go, Application::Threads);
        let mut tracks = vec![tracks.finish(Nanos::ZERO, Nanos::ZERO)];
        tracks[0].name = self.1;
        Ok(Trace { runtime: self.0, format: "echo".to_owned(), tracks, warnings: Vec::new() })
    }
}

const FORMATS: &[LogFormat] = &[
    LogFormat {
        recognises: |line| line.contains("pause"),
        mark: |_| None,
        reader: || Box::new(Echo(Runtime::Go, String::new())),
    },
    LogFormat {
        recognises: |line| line.contains("Scavenge"),
        mark: |_| None,
        reader: || Box::new(Echo(Runtime::V8, String::new())),
    },
];

const LOG: &str = "[0.1s] pause 3 -> 2 µs\n    \"indented\" phase\nCommandLine flags: -Xmx1g\n\
                   2026-03-14T09:26:53.074+0100: 0.169: pause\n";

fn in_blocks(text: impl AsRef<[u8]>, size: usize) -> Trace {
    read_in_chunks(decode(text.as_ref()), FORMATS, size).unwrap().unwrap()
}

fn fed(text: impl AsRef<[u8]>) -> Vec<String> {
    in_blocks(text, 1 << 20).tracks.into_iter().map(|track| track.name).collect()
}

fn each_line(change: impl Fn(&str) -> String) -> Vec<u8> {
    LOG.lines().map(change).collect::<String>().into_bytes()
}

fn docker(stream: &str, log: &str) -> String {
    let log = serde_json::to_string(log).unwrap().replace('>', "\\u003e");
    format!("{{\"log\":{log},\"stream\":\"{stream}\",\"time\":\"2026-03-14T09:26:53Z\"}}\n")
}

fn ways_of_saving() -> Vec<Vec<u8>> {
    const TIME: &str = "2026-03-14T09:26:53.074700000Z";
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{LOG}").replace('\n', "\r\n").encode_utf16().flat_map(bytes).collect()
    };
    let mut ways = vec![
        LOG.into(),
        LOG.trim_end().into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        each_line(|line| format!("\u{feff}{line}\r\n")),
        each_line(|line| format!("{line}\r")),
        each_line(|line| line.replace(' ', "\u{a0}") + "\n"),
        each_line(|line| format!("{line} \t\n\n  \n")),
        each_line(|line| format!("\0\0\x1b[1;32m{line}\x1b[0m\n")),
        each_line(|line| docker("stdout", &format!("\x1b[2m{line}\r\n"))),
        each_line(|line| docker("stdout", line)),
        each_line(|line| {
            let (start, end) = line.split_at(7);
            format!("{TIME} stdout P {start}\n{TIME} stderr F\n{TIME} stdout F {end}\n")
        }),
    ];
    let prefixes = [
        &format!("{TIME} "),
        &format!("{TIME} stderr F "),
        &format!("[pod/web-6d4c/app] {TIME} "),
        "\x1b[36mweb-1  | \x1b[0m",
        &format!("web_1 | {TIME} "),
        &format!("{TIME} web.1.x2k9q@node-2    | "),
        "Mar  4 09:26:53 app-1 java[812]: ",
        "Mar 14 09:26:53.074700 app-1 node: ",
        "2026-03-14T09:26:53+00:00 app-1 java[812]: ",
    ];
    ways.extend(prefixes.map(|prefix| each_line(|line| format!("{prefix}{line}\n"))));
    ways
}

#[test]
fn however_a_log_was_saved_or_is_divided_the_reader_sees_the_same() {
    for text in ways_of_saving() {
        for size in [1, 7, 64, 1 << 20] {
            let trace = in_blocks(&text, size);
            let shown = String::from_utf8_lossy(&text);
            assert_eq!((&*trace.tracks[0].name, codes(&trace)), (LOG, vec![]), "{size}: {shown}");
        }
    }
}

#[test]
fn dockers_pieces_are_joined_by_stream() {
    let records =
        [("stdout", "hello\n"), ("stdout", "a pa"), ("stderr", "oops\n"), ("stdout", "use 1\n")];
    let text: String = records.iter().map(|(stream, log)| docker(stream, log)).collect();
    assert_eq!(fed(text + &docker("stdout", "cut")), ["hello\noops\na pause 1\ncut\n"]);
}

#[test]
fn invalid_bytes_and_endless_codes_cost_nothing_else() {
    let text = b"\xff\x00\xc3 pause one\n\x1b]never ended\npause two\n";
    assert_eq!(fed(text), ["\u{fffd}\u{fffd} pause one\npause two\n"]);
}

#[test]
fn interleaved_containers_are_read_apart() {
    let text = "Attaching to b, a, db\nb-1 | pause one\ndb-1 | ready\na-1 | pause two\n\
                goes on\nb-1 | pause three\n";
    let tracks = ["b-1: pause one\npause three\n", "a-1: pause two\ngoes on\n"];
    assert_eq!(fed(text), tracks);
}

#[test]
fn application_output_that_looks_like_a_label_divides_nothing() {
    let text = "pause one\nINFO | pause two\npause three\nWARN | low\n";
    assert_eq!(fed(text), [text]);
}

#[test]
fn a_second_runtime_is_named_even_far_into_the_log() {
    let text = "pause one\n".repeat(30_000) + "Scavenge 1\n";
    let trace = in_blocks(text, 100_000);
    assert_eq!((trace.runtime, codes(&trace)), (Runtime::Go, vec!["other-runtime"]));
}

#[test]
fn text_is_searched_to_its_end_and_the_header_kept() {
    let noise = "GET /index.html 200\n".repeat(20_000);
    let trace = in_blocks(format!("{noise}header\npause one\n"), noise.len() / 4 + 2);
    assert!(trace.tracks[0].name.ends_with("200\nheader\npause one\n"));
    assert_eq!(read(noise.as_bytes(), FORMATS).unwrap(), None);
}

#[test]
fn an_enormous_line_loses_only_its_middle() {
    let text = format!("pause one\n{} pause two\npause three\n", "é".repeat(3 * MAX_LINE));
    let trace = in_blocks(&text, 100_000);
    let name = &trace.tracks[0].name;
    assert!(name.starts_with("pause one\né") && name.ends_with("é pause two\npause three\n"));
    assert!(name.len() < MAX_LINE);
    assert_eq!(codes(&trace), ["long-lines"]);
    assert!(trace == in_blocks(&text, 1 << 30));
}

#[test]
fn the_hole_that_copytruncate_leaves_is_no_line() {
    let trace = in_blocks("\0".repeat(5 * MAX_LINE) + "pause one\n", 100_000);
    assert_eq!((&*trace.tracks[0].name, codes(&trace)), ("pause one\n", vec![]));
}

fn cleaned(text: &[u8], size: usize) -> String {
    let mut clean = String::new();
    let mut sink = |block: blocks::Block| {
        clean.extend(block.writers.iter().map(|lines| &*lines.text));
        Ok(String::new())
    };
    blocks::read(text, FORMATS, size, &mut sink).unwrap();
    clean
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_text_comes_out_clean_wherever_it_is_divided(
        pieces in prop::collection::vec(prop::sample::select(vec![
            &b"\n"[..], b"\r", b" ", b"\0", b"\x1b[", b"m", b"\xc3", b"\xa9", b"web | ", b"pause one",
            b"2026-03-14T09:26:53Z ", b"stdout P ", b"stdout F ", b"{\"log\":\"", b"\\n", b"\"}",
        ]), 0..40),
        size in 1..30_usize,
    ) {
        let text = cleaned(&pieces.concat(), size);
        prop_assert_eq!(&text, &cleaned(&pieces.concat(), 1 << 20));
        prop_assert!(!text.contains(['\r', '\0', '\x1b']));
        prop_assert!(text.split_terminator('\n').all(|line| line.ends_with(|last| last != ' ')));
    }
}
