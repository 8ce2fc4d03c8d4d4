//! Real logs, exported in many ways. Each must give the tracks that the plain logs give.

use serde_json::{Value, json};

use crate::model::{Nanos, Trace, Track};
use crate::read::LOG_FORMATS;
use crate::read::testing::{codes, fixture, pause_totals, read, tar};

const START: u64 = 1_773_480_413_000;

/// Pairs of logs of one format.
const LOGS: [[&str; 2]; 5] = [
    ["jvm/parallel-25", "jvm/g1-17-healthy"],
    ["jvm/zgc-25-plain", "jvm/zgc-25-plain"],
    ["jvm/cms-8-failures", "jvm/g1-8-dates"],
    ["go/go1.16-gctrace", "go/go1.26-forced"],
    ["v8/node26-plain", "v8/node6-plain"],
];

#[derive(Clone)]
struct Entry {
    millis: u64,
    pod: String,
    text: String,
}

impl Entry {
    fn time(&self) -> String {
        format!("{:.3}", jiff::Timestamp::from_millisecond(self.millis as i64).unwrap())
    }

    fn quoted(&self) -> String {
        format!("\"{}\"", self.text.replace('"', "\"\""))
    }
}

fn log(name: &str) -> String {
    let text = String::from_utf8(fixture(&format!("{name}.log.gz"))).unwrap();
    text.split_inclusive('\n').take(150).collect()
}

/// The lines of pod number `index`, which started that many times 130 ms after the first.
fn entries(log: &str, index: u64) -> Vec<Entry> {
    let format = log.lines().find_map(|line| super::super::format_of(line, LOG_FORMATS)).unwrap();
    let mut uptime = 0;
    let entry = |text: &str| {
        let own = (LOG_FORMATS[format].mark)(text.trim_end()).and_then(|mark| mark.uptime);
        uptime = uptime.max(own.unwrap_or_default().0 / 1_000_000);
        let pod = format!("web-7d9f-{index}");
        Entry { millis: START + 130 * index + uptime, pod, text: text.to_owned() }
    };
    log.lines().map(entry).collect()
}

fn interleaved(logs: &[String]) -> Vec<Entry> {
    let mut all: Vec<_> =
        logs.iter().zip(0..).flat_map(|(log, index)| entries(log, index)).collect();
    all.sort_by_key(|entry| entry.millis);
    all
}

fn each(entries: &[Entry], line: impl Fn(&Entry) -> String) -> String {
    entries.iter().map(|entry| line(entry) + "\n").collect()
}

fn list(entries: &[Entry], item: impl Fn(&Entry) -> Value) -> Value {
    entries.iter().map(item).collect()
}

type Export = fn(&[Entry]) -> String;

/// Each has the pod and the time of every line.
const EXPORTS: &[(&str, Export)] = &[
    ("words", |all| each(all, |it| format!("{} app {} {}", it.pod, it.time(), it.text))),
    ("brackets", |all| {
        each(all, |it| format!("   {} [APP/{}] OUT {}", it.time(), it.pod, it.text))
    }),
    ("bars", |all| {
        let time = |it: &Entry| it.time().replace('T', " ").replace('Z', " +00:00");
        each(all, |it| format!("0|{}    | {}: {}", it.pod, time(it), it.text))
    }),
    ("labels", |all| {
        each(all, |it| format!("{} {{job=\"a b\", pod=\"{}\"}} {}", it.time(), it.pod, it.text))
    }),
    ("tabs", |all| {
        each(all, |it| format!("EVENTS\t{}\t{}\t{}", it.pod, it.text.replace('\t', " "), it.millis))
    }),
    ("logfmt", |all| {
        each(all, |it| format!("at={} msg={} from={}", it.time(), json!(it.text), it.pod))
    }),
    ("csv", |all| {
        let rows = each(all, |it| format!("{};{};{}", it.quoted(), it.millis, it.pod));
        format!("Exported from production\nContent;Date;Origin\n{rows}")
    }),
    ("headless csv", |all| each(all, |it| format!("{},{},{}", it.time(), it.pod, it.quoted()))),
    ("json in csv", |all| {
        let row = |it: &Entry| {
            let text = json!({"log": it.text, "kubernetes": {"pod_name": it.pod}}).to_string();
            format!("{},{}", it.time(), Entry { text, ..it.clone() }.quoted())
        };
        "@timestamp,@message\n".to_owned() + &each(all, row)
    }),
    ("json lines", |all| {
        let line = |(it, id): (&Entry, u64)| {
            let (level, batch) = (["info", "warn"][it.text.len() % 2], id / 20);
            let record = json!({"at": it.millis * 1000, "stored": it.millis + 900, "id": id,
                "level": level, "batch": batch, "from": it.pod, "body": it.text});
            record.to_string().replace('>', "\\u003e") + "\n"
        };
        all.iter().zip(0..).map(line).collect()
    }),
    ("json behind a prefix", |all| {
        each(all, |it| format!("{}\t{}\t{}", it.time(), it.pod, json!({"message": it.text})))
    }),
    ("bytes", |all| {
        let text = |it: &Entry| format!("\x1b[2m{}\x1b[0m", it.text).into_bytes();
        each(all, |it| {
            json!({"T": it.time(), "tags": [format!("pod:{}", it.pod)], "MESSAGE": text(it)})
                .to_string()
        })
    }),
    ("document", |all| {
        let events =
            list(all, |it| json!({"stream": it.pod, "timestamp": it.millis, "message": it.text}));
        format!("$ logs get\n{:#}\n", json!({"events": events, "next": "f/3961"}))
    }),
    ("fields as pairs", |all| {
        let pair = |field, value: &str| json!({"field": field, "value": value});
        let row =
            |it: &Entry| json!([pair("t", &it.time()), pair("m", &it.text), pair("s", &it.pod)]);
        json!({"results": list(all, row)}).to_string()
    }),
    ("streams", |all| {
        let mut all = all.to_vec();
        all.sort_by_key(|it| it.pod.clone());
        let stream = |lines: &[Entry]| {
            let values = list(lines, |it| json!([format!("{}000000", it.millis), it.text]));
            json!({"stream": {"pod": lines[0].pod}, "values": values})
        };
        let streams: Value = all.chunk_by(|a, b| a.pod == b.pod).map(stream).collect();
        json!({"data": {"result": streams}}).to_string()
    }),
];

fn export(shape: &str) -> Export {
    EXPORTS.iter().find(|(name, _)| *name == shape).unwrap().1
}

/// What the curve and the phases are made of, for each track, in a fixed order.
fn contents<'a>(tracks: impl IntoIterator<Item = &'a Track>) -> Vec<(Vec<(Nanos, Nanos)>, usize)> {
    let content = |track: &Track| {
        (track.spans.iter().map(|it| (it.start, it.end)).collect(), track.phases.timings.len())
    };
    let mut contents: Vec<_> = tracks.into_iter().map(content).collect();
    contents.sort();
    contents
}

#[track_caller]
fn assert_reads_as(export: impl AsRef<[u8]>, logs: &[String], case: &str) -> Trace {
    let trace = read(export).unwrap_or_else(|error| panic!("{case}: {error}"));
    let plain: Vec<_> = logs.iter().map(|log| read(log).unwrap()).collect();
    let (got, wanted) = (contents(&trace.tracks), contents(plain.iter().flat_map(|it| &it.tracks)));
    let sizes =
        |all: &[(Vec<_>, usize)]| all.iter().map(|it| (it.0.len(), it.1)).collect::<Vec<_>>();
    assert!(got == wanted, "{case}: {:?} for {:?}", sizes(&got), sizes(&wanted));
    let is_expected =
        |code: &&str| *code == "lines-repeated" || plain.iter().any(|it| codes(it).contains(code));
    assert!(codes(&trace).iter().all(is_expected), "{case}: {:?}", trace.warnings);
    trace
}

fn every_export_of(names: [&str; 2]) {
    let logs = names.map(log);
    for (shape, export) in EXPORTS {
        for pods in [1, 2] {
            let mut entries = interleaved(&logs[..pods]);
            for order in ["oldest first", "newest first", "twice"] {
                let case = format!("{names:?} as {shape}, {pods} pods, {order}");
                match order {
                    "newest first" => entries.reverse(),
                    "twice" => {
                        entries = entries.into_iter().flat_map(|it| [it.clone(), it]).collect()
                    }
                    _ => {}
                }
                let trace = assert_reads_as(export(&entries), &logs[..pods], &case);
                assert!(trace.tracks.iter().all(|it| it.wall_clock_start.is_some()), "{case}");
            }
        }
    }
}

#[test]
fn unified_logs_in_every_export() {
    every_export_of(LOGS[0]);
}

#[test]
fn identical_pods_in_every_export() {
    every_export_of(LOGS[1]);
}

#[test]
fn legacy_logs_in_every_export() {
    every_export_of(LOGS[2]);
}

#[test]
fn go_logs_in_every_export() {
    every_export_of(LOGS[3]);
}

#[test]
fn v8_logs_in_every_export() {
    every_export_of(LOGS[4]);
}

#[test]
fn tracks_get_their_pods_name_and_start() {
    for names in [LOGS[0], LOGS[3]] {
        for (shape, export) in EXPORTS {
            let mut tracks = read(export(&interleaved(&names.map(log)))).unwrap().tracks;
            tracks.sort_by(|a, b| a.name.cmp(&b.name));
            for (track, index) in tracks.iter().zip(0..) {
                assert!(
                    track.name.contains(&format!("web-7d9f-{index}: ")),
                    "{shape}: {}",
                    track.name
                );
                let started = track.wall_clock_start.unwrap() - track.origin;
                assert_eq!(started, Nanos::from_millis(START + 130 * index), "{shape}");
            }
        }
    }
}

#[test]
fn a_line_written_after_its_cycle_dates_the_cycles_end() {
    let line = |number: u64, marking: u64| {
        let time = Entry {
            millis: START + 1000 * number + marking,
            pod: String::new(),
            text: String::new(),
        }
        .time();
        format!("{time} gc {number} @{number}.000s 1%: 0+{marking}+0 ms clock, 0+0/0/0+0 ms cpu\n")
    };
    let trace = read([line(1, 300), line(2, 500), line(3, 400)].concat()).unwrap();
    assert_eq!(trace.tracks[0].wall_clock_start, Some(Nanos::from_millis(START)));
}

#[test]
fn each_restart_gets_its_own_date_and_a_missing_zone_is_named() {
    let log = log("jvm/g1-17-healthy");
    let runs = [entries(&log, 0), entries(&log, 1000)].concat();
    let trace = read(each(&runs, |it| {
        format!("{} {}", it.time().replace(['T', 'Z'], " ").trim(), it.text)
    }));
    let trace = trace.unwrap();
    let starts =
        trace.tracks.iter().map(|it| (it.wall_clock_start.unwrap() - it.origin).0 / 1_000_000);
    assert_eq!(
        (starts.collect(), codes(&trace)),
        (vec![START, START + 130_000], vec!["zone-assumed"])
    );
}

#[test]
fn bare_lines_may_be_newest_first_or_come_twice() {
    for [name, _] in LOGS {
        let logs = [log(name)];
        let lines = || logs[0].split_inclusive('\n');
        assert_reads_as(lines().rev().collect::<String>(), &logs, name);
        let trace =
            assert_reads_as(lines().flat_map(|it| [it, it]).collect::<String>(), &logs, name);
        assert!(codes(&trace).contains(&"lines-repeated"), "{name}");
    }
}

#[test]
fn writers_that_nothing_names_are_warned_of() {
    let [unified, other, legacy, go] =
        [LOGS[0][0], "jvm/g1-17-safepoint", LOGS[2][0], LOGS[3][0]].map(log);
    // A log's second half stands for a process that started earlier.
    for (a, b, skip) in [(&unified, &other, 0), (&legacy, &legacy, 50), (&go, &go, 12)] {
        let mixed = a.lines().skip(skip).zip(b.lines()).map(|(a, b)| format!("{a}\n{b}\n"));
        assert!(codes(&read(mixed.collect::<String>()).unwrap()).contains(&"writers-mixed"), "{a}");
    }
    // Two that started together have one clock. Only their numbers give them away.
    let pause =
        |millis, id| format!("[{millis}ms] GC({id}) Pause Young (Normal) 9M->2M(64M) 1.{id}ms\n");
    let mixed =
        (1..40).map(|it| pause(100 * it, it) + &pause(100 * it + 50, it / 2).repeat(1 - it % 2));
    assert!(codes(&read(mixed.collect::<String>()).unwrap()).contains(&"writers-mixed"));
}

#[test]
fn one_writers_streams_and_overlapping_pages_are_put_back_together() {
    let logs = [log("jvm/zgc-25-plain")];
    let all = entries(&logs[0], 0);
    let csv = export("csv");
    let (even, odd): (Vec<_>, Vec<_>) = all.iter().cloned().partition(|it| it.millis % 2 == 0);
    assert_reads_as(csv(&[even, odd].concat()), &logs, "streams");
    assert_reads_as(csv(&[&all[..100], &all[70..]].concat()), &logs, "overlap");
    let newest_first: Vec<_> = all.into_iter().rev().collect();
    let pages = [("b.csv", csv(&newest_first[..60])), ("a.csv", csv(&newest_first[60..]))];
    assert_reads_as(tar(&pages), &logs, "pages");
}

#[test]
fn a_log_longer_than_the_sample_is_reversed_whole() {
    let padding = "x".repeat(4000);
    let line = |id: u64| {
        let (millis, pod) = (100 * (id / 2 + 1), id % 2);
        let text = format!("[{millis}ms] GC({}) Pause Young (Normal) 9M->2M(64M) 1.5ms", id / 2);
        format!("{}\n", json!({"pod": pod, "log": format!("{text}\n{padding}")}))
    };
    let trace = read((0..5000).rev().map(line).collect::<String>()).unwrap();
    assert_eq!((trace.tracks.len(), pause_totals(&trace).0, codes(&trace)), (2, 5000, vec![]));
}

#[test]
fn a_comma_in_every_line_makes_no_table() {
    let log = log("jvm/parallel-25").split_inclusive('\n').take(30).collect::<String>();
    assert_reads_as(each(&entries(&log, 0), |it| format!("web {}", it.text)), &[log], "prefixed");
}

#[test]
fn a_document_that_is_cut_or_damaged_says_so() {
    let document = export("document")(&entries(&log("jvm/g1-17-healthy"), 0));
    let (_title, document) = document.split_once('\n').unwrap();
    let (start, end) = document.split_at(document.len() / 2);
    assert!(read(start).unwrap().warnings.iter().any(|it| it.message.contains("JSON is cut off")));
    assert!(
        codes(&read(format!("{}{start}\"]{end}", document.repeat(6))).unwrap())
            .contains(&"damaged")
    );
}
