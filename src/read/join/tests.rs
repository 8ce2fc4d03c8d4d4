use crate::model::Trace;
use crate::read::testing::{codes, fixture, gzip, pause_totals, read, tar, zip};

/// One run of a JVM with 60 pauses, `every` milliseconds apart. With a `minute`, lines have dates.
fn run(minute: Option<u32>, every: u32) -> Vec<String> {
    let line = |millis: u32, message: String| {
        let (secs, millis) = (millis / 1000, millis % 1000);
        let date = |minute| format!("[2026-03-14T09:{minute:02}:{secs:02}.{millis:03}+0000]");
        format!(
            "{}[{secs}.{millis:03}s][info][gc] {message}\n",
            minute.map(date).unwrap_or_default()
        )
    };
    let pause = |id: u32| {
        let message =
            format!("GC({id}) Pause Young (Normal) (G1 Evacuation Pause) 9M->2M(64M) 1.{id:03}ms");
        line((id + 1) * every, message)
    };
    [line(3, "Using G1".to_owned())].into_iter().chain((0..60).map(pause)).collect()
}

fn files_of(lines: &[String], lines_each: usize) -> Vec<String> {
    lines.chunks(lines_each).map(<[String]>::concat).collect()
}

/// The files in a tar, under names that give nothing away.
fn joined(files: &[impl AsRef<[u8]>]) -> Trace {
    let name = |index: usize| format!("gc.log.{}", (index * 7 + 3) % 11);
    read(tar(&files.iter().enumerate().map(|(i, file)| (name(i), file)).collect::<Vec<_>>()))
        .unwrap()
}

#[test]
fn rotated_files_are_one_log_in_any_order_across_a_restart() {
    for (first, second) in [(None, None), (Some(1), Some(2))] {
        let lines = [run(first, 100), run(second, 130)].concat();
        let whole = read(lines.concat()).unwrap();
        assert_eq!((whole.tracks.len(), pause_totals(&whole).0), (2, 120));
        for lines_each in [14, 25, 40] {
            let mut files = files_of(&lines, lines_each);
            for _ in 0..files.len() {
                files.rotate_left(1);
                let trace = joined(&files);
                assert_eq!(codes(&trace), [""; 0]);
                assert!(trace == whole, "{first:?}, {lines_each} lines each");
            }
        }
    }
}

#[test]
fn two_processes_at_once_are_not_shuffled_together() {
    let later = |line: &String| line.replacen("T09:01:0", "T09:01:1", 1);
    let other: Vec<_> = run(Some(1), 150).iter().map(later).collect();
    let trace = joined(&[files_of(&run(Some(1), 400), 21), files_of(&other, 21)].concat());
    let counts: Vec<_> = trace.tracks.iter().map(|track| track.collections.len()).collect();
    assert_eq!((counts, codes(&trace)), (vec![60, 60], vec!["files-overlap"]));
}

#[test]
fn runs_that_cannot_be_told_apart_are_warned_of() {
    let trace = joined(&[files_of(&run(None, 100), 31), files_of(&run(None, 101), 31)].concat());
    assert_eq!((pause_totals(&trace).0, codes(&trace)), (120, vec!["order-unsure"]));
}

#[test]
fn a_missing_file_is_warned_of() {
    let mut files = files_of(&run(None, 100), 15);
    files.remove(2);
    let trace = joined(&files);
    assert_eq!((trace.tracks.len(), codes(&trace)[0]), (1, "file-missing"));
    assert!(trace.warnings[0].message.contains("15 collections between"));
}

#[test]
fn a_copy_counts_once_even_if_taken_early_or_compressed() {
    let files = files_of(&run(None, 100), 31);
    let (old, new) = (files[0].as_bytes(), files[1].as_bytes());
    let trace = joined(&[old, new, &gzip(old), &new[..1500]]);
    assert_eq!((pause_totals(&trace).0, codes(&trace)), (60, vec!["files-repeated"]));
}

#[test]
fn a_line_divided_between_files_is_mended_and_a_cut_one_spoils_no_other() {
    let log = run(None, 100).concat();
    let middle = log.find("GC(30) Pause").unwrap() + 9;
    assert!(joined(&[&log[middle..], &log[..middle]]) == read(&log).unwrap());
    let next_line = middle + log[middle..].find('\n').unwrap() + 1;
    assert_eq!(pause_totals(&joined(&[&log[next_line..], &log[..middle]])).0, 59);
}

#[test]
fn strays_are_skipped_and_only_the_doubtful_named() {
    let log = run(None, 100).concat();
    let trace = read(zip(&[
        ("logs/README.md", "Logs from Tuesday."),
        ("logs/.DS_Store", "\0\0\0\x01Bud1"),
        ("__MACOSX/logs/._gc.log", "\0\x05\x16\x07"),
        ("logs/gc.log.1", ""),
        ("logs/app.log", "Listening on 8080"),
        ("logs/gc.log", &log),
    ]))
    .unwrap();
    assert_eq!((pause_totals(&trace).0, codes(&trace)), (60, vec!["files-skipped"]));
    assert!(trace.warnings[0].message.ends_with(": logs/app.log (text with no GC lines in it)."));
}

#[test]
fn an_archive_of_one_recording_is_that_recording() {
    for name in ["go/go1.26-idle.trace.gz", "v8/node16-events.json.gz"] {
        let archive = tar(&[("README", b"Notes".to_vec()), ("recording", fixture(name))]);
        assert!(read(archive).unwrap() == read(fixture(name)).unwrap(), "{name}");
    }
}

#[test]
fn flight_recorder_chunks_are_one_recording() {
    let [a, b] = ["jfr/g1-21-jfr.jfr.gz", "jfr/parallel-11-jfr.jfr.gz"].map(fixture);
    let pauses = |chunk| pause_totals(&read(chunk).unwrap()).0;
    let trace = joined(&[&a, &b]);
    assert_eq!(pause_totals(&trace).0, pauses(&a) + pauses(&b));
    assert!(trace == joined(&[&b, &a]));
}

#[test]
fn the_trace_events_of_several_processes_are_one_recording() {
    let [a, b] = ["v8/node20-events-workers.json.gz", "v8/node16-events.json.gz"].map(fixture);
    let mut names: Vec<_> =
        [&a, &b].iter().flat_map(|file| read(file).unwrap().tracks).map(|it| it.name).collect();
    let mut joined: Vec<_> = joined(&[&a, &b]).tracks.into_iter().map(|it| it.name).collect();
    names.sort();
    joined.sort();
    assert_eq!(joined, names);
}

#[test]
fn separate_recordings_are_refused_by_name() {
    let (go, jvm) = (fixture("go/go1.26-idle.trace.gz"), run(None, 100).concat().into_bytes());
    let (json, ark) =
        (fixture("v8/node16-events.json.gz"), fixture("ark/synthetic-g1-short.log.gz"));
    for (a, b) in [(&go, &jvm), (&go, &json), (&jvm, &ark)] {
        let message = read(tar(&[("one", a), ("two", b)])).unwrap_err().to_string();
        assert!(message.contains("one and two") || message.contains("two and one"), "{message}");
    }
}
