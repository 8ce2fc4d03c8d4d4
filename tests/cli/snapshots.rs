//! Every answer for one recording of each format, so that no change to one goes unseen.
//!
//! After a deliberate change, run `INSTA_UPDATE=always cargo test snapshots` and read the diff.

use std::fs::File;

use mmuscope::{Format, Recording};
use serde_json::Value;

use crate::common::testdata;

const RECORDINGS: &[(&str, &str)] = &[
    ("go-trace", "go/go1.25-steady.trace.gz"),
    ("go-gctrace", "go/go1.26-gctrace-mixed.log.gz"),
    ("hotspot-unified", "jvm/g1-25-troubled.log.gz"),
    ("hotspot-legacy", "jvm/cms-8-failures.log.gz"),
    ("jfr", "jfr/g1-21-jfr.jfr.gz"),
    ("v8-log", "v8/node20-nvp.log.gz"),
    ("v8-events", "v8/node16-events.json.gz"),
    ("panda", "ark/synthetic-g1-detailed.log.gz"),
    ("arkts", "ark/synthetic-arkts-hilog.log.gz"),
];

/// A longer list is shown as its first item, its length and a hash of all of it.
const LONGEST_LIST: usize = 3;

#[test]
fn every_answer_is_as_last_reviewed() {
    for (format, file) in RECORDINGS {
        let recording = Recording::read(format, File::open(testdata(file)).unwrap()).unwrap();
        let mut lines: Vec<String> = Vec::new();
        // Every answer repeats the range, fidelity and warnings: show each such field once.
        let mut shown = Vec::new();
        for question in Recording::questions() {
            lines.push(format!("[{question}]"));
            match recording.answer(question, "", Format::Json) {
                Ok(json) => {
                    let answer: Value = serde_json::from_slice(&json).unwrap();
                    for (key, value) in answer.as_object().unwrap() {
                        let line = format!("{key} = {}", shortened(value));
                        if !(METADATA.contains(&key.as_str()) && shown.contains(&line)) {
                            shown.push(line.clone());
                            lines.push(line);
                        }
                    }
                }
                Err(error) => lines.push(format!("refused: {error}")),
            }
        }
        insta::assert_snapshot!(*format, lines.join("\n"), file);
    }
}

const METADATA: &[&str] = &[
    "approximate_below_ns",
    "caveats",
    "cpus",
    "fidelity",
    "from_ns",
    "started_at",
    "subject",
    "to_ns",
    "track",
    "warnings",
];

fn shortened(value: &Value) -> String {
    match value {
        Value::Array(items) => {
            let items: Vec<String> = items.iter().map(shortened).collect();
            if items.len() <= LONGEST_LIST || items.concat().len() < 80 {
                return format!("[{}]", items.join(", "));
            }
            let hash = blake3::hash(items.join(",").as_bytes()).to_hex();
            format!("[{}, … {} in all, hash {}]", items[0], items.len(), &hash[..8])
        }
        Value::Object(fields) => {
            let fields = fields.iter().map(|(key, value)| format!("{key}: {}", shortened(value)));
            format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
        }
        // The last digits of a logarithm differ between platforms.
        Value::Number(number) if number.is_f64() => {
            format!("{:.5e}", number.as_f64().unwrap()).parse::<f64>().unwrap().to_string()
        }
        _ => value.to_string(),
    }
}
