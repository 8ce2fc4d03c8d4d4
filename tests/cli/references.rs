//! Every recording in `testdata` against its `*.expected.json`, whose values come from the runtime
//! itself, from a peer or from brute force. Each check names its source.

use std::fs::{self, File};
use std::path::Path;

use mmuscope::{Format, Recording};
use serde_json::Value;

use crate::common::testdata;

#[test]
fn every_recording_gives_its_reference_values() {
    let mut checked = 0;
    let mut misses = Vec::new();
    let folders = fs::read_dir(testdata("")).unwrap().map(|entry| entry.unwrap().path());
    for folder in folders.filter(|path| path.is_dir()) {
        for path in fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.to_str().unwrap().ends_with(".expected.json") {
                let expected: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
                checked += list(&expected["checks"]).len();
                misses.extend(misses_of(&folder, &expected));
            }
        }
    }
    assert!(checked > 250, "only {checked} checks were found");
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

fn misses_of(folder: &Path, expected: &Value) -> Vec<String> {
    let (name, checks) = (text(&expected["file"]), list(&expected["checks"]));
    let recording = Recording::read(name, File::open(folder.join(name)).unwrap());
    let recording = match (recording, checks[0]["what"] == "refused") {
        (Ok(recording), false) => recording,
        (Err(_), true) => return Vec::new(),
        (Ok(_), true) => return vec![format!("{name}: not refused")],
        (Err(error), false) => return vec![format!("{name}: {error}")],
    };
    let miss = |check: &Value| {
        let got = match text(&check["what"]) {
            "mmu" | "quantile" => curve_miss(&recording, check),
            "pauses" => pauses_miss(&recording, check),
            "phase" => phase_miss(&recording, check),
            other => Some(format!("no check called {other}")),
        };
        Some(format!("{name}: got {} for {check}", got?))
    };
    checks.iter().filter_map(miss).collect()
}

fn curve_miss(recording: &Recording, check: &Value) -> Option<String> {
    let windows: Vec<_> = list(&check["window_ns"]).iter().map(Value::to_string).collect();
    if windows.is_empty() {
        return None;
    }
    let (include, view) = (text(&check["include"]), text(&check["view"]));
    let query = format!("include={include}&view={view}&windows={}", windows.join(","));
    let (got, expected) = match check.get("quantile") {
        Some(quantile) => {
            let curve = ask(recording, "mmu", &format!("{query}&quantiles={quantile}")).unwrap();
            (curve["quantiles"][0]["utilization"].clone(), &check["utilization"])
        }
        None => (ask(recording, "mmu", &query).unwrap()["mmu"].clone(), &check["mmu"]),
    };
    let is_close = |(a, b)| (number(a) - number(b)).abs() <= number(&check["tolerance"]);
    let holds =
        list(&got).len() == windows.len() && list(&got).iter().zip(list(expected)).all(is_close);
    (!holds).then(|| got.to_string())
}

fn pauses_miss(recording: &Recording, check: &Value) -> Option<String> {
    let tracks = each_track(recording, "pauses");
    let all = |key| tracks.iter().map(move |track| number(&track[key]));
    let got = [
        ("track_count", tracks.len() as f64),
        ("count", all("count").sum()),
        ("total_ns", all("total_ns").sum()),
        ("max_ns", all("max_ns").fold(0.0, f64::max)),
    ];
    (!agrees(&got, check)).then(|| format!("{got:?}"))
}

/// A phase whose path ends as given must agree, or all such phases together.
fn phase_miss(recording: &Recording, check: &Value) -> Option<String> {
    let tracks = each_track(recording, "phases");
    let phases = tracks.iter().flat_map(|track| list(&track["phases"]));
    let mut found: Vec<(f64, f64)> = phases
        .filter(|phase| list(&phase["path"]).ends_with(list(&check["path"])))
        .map(|phase| (number(&phase["count"]), number(&phase["total_ns"])))
        .collect();
    found.push(found.iter().fold((0.0, 0.0), |sum, phase| (sum.0 + phase.0, sum.1 + phase.1)));
    let holds =
        found.iter().any(|&(count, total)| agrees(&[("count", count), ("total_ns", total)], check));
    (!holds).then(|| format!("{found:?}"))
}

/// Counts must be equal, and times within the check's tolerance.
fn agrees(got: &[(&str, f64)], check: &Value) -> bool {
    got.iter().all(|&(key, got)| {
        check.get(key).map(number).is_none_or(|expected| {
            let is_time = key.ends_with("_ns");
            let tolerance = if is_time { number(&check["relative_tolerance"]) } else { 0.0 };
            (got - expected).abs() <= tolerance * expected
        })
    })
}

fn each_track(recording: &Recording, question: &str) -> Vec<Value> {
    (0..).map_while(|track| ask(recording, question, &format!("track={track}")).ok()).collect()
}

fn ask(recording: &Recording, question: &str, query: &str) -> Result<Value, mmuscope::Error> {
    Ok(serde_json::from_slice(&recording.answer(question, query, Format::Json)?).unwrap())
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}
