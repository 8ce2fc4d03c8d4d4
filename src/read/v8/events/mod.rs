//! Trace events: the JSON that Node and Chromium write.
//!
//! A thread with at least one pause is an isolate's, and becomes a track. The process's other
//! threads are its helpers.

mod event;
mod parallel;
mod pauses;
mod scope;
mod stream;
mod threads;
mod value;
mod work;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::Read;

use rayon::prelude::*;
use serde::de::IgnoredAny;

use self::event::Id;
use self::pauses::Pauses;
use self::scope::Scope;
use self::threads::{Thread, Threads};
use self::work::Work;
use super::{RECORD_EVENTS, isolate_track};
use crate::model::{
    Coverage, Nanos, ProcessorCount, Runtime, Trace, Track, TrackBuilder, Version, Warning,
    WarningCode, check_track_count,
};
use crate::read::ReadError;

/// Members that come before `traceEvents` in some files, and can be long.
const OTHER_MEMBERS: [&str; 4] =
    ["\"metadata\"", "\"otherData\"", "\"systemTraceEvents\"", "\"stackFrames\""];

/// Isolates times helper scopes, past which only a process's busiest isolate gets the helpers.
const MAX_SHARED_SCOPES: usize = 4_000_000;

pub fn recognises(head: &[u8]) -> bool {
    let text = String::from_utf8_lossy(head);
    let text = text.trim_start();
    if let Some(events) = text.strip_prefix('[') {
        return events.trim_start().starts_with('{') && events.contains("\"ph\"");
    }
    let Some(members) = text.strip_prefix('{').map(str::trim_start) else { return false };
    // A log of JSON lines starts with an object too, but that one soon ends.
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    match values.next() {
        Some(Ok(_)) => text[..values.byte_offset()].contains("\"traceEvents\""),
        Some(Err(error))
            if error.is_eof() && OTHER_MEMBERS.iter().any(|it| members.starts_with(it)) =>
        {
            true
        }
        _ => text.contains("\"traceEvents\""),
    }
}

pub fn read(input: &mut (dyn Read + Send)) -> Result<Trace, ReadError> {
    let mut file = Threads::default();
    let outcome = stream::read(input, |event, breaks| file.add(event, breaks))?;
    file.cpus = outcome.cpus.or(file.cpus);
    let mut warnings = warnings(&outcome, file.has_unfinished_work());

    let mut processes: BTreeMap<Id, Process> = BTreeMap::new();
    for thread in std::mem::take(&mut file.threads) {
        processes.entry(thread.pid.clone()).or_default().add(thread, &file);
    }
    check_track_count(processes.values().map(|process| process.isolates.len()).sum())?;
    if processes.values().any(Process::shares_helpers) {
        warnings.push(Warning::new(
            WarningCode::SharedHelperThreads,
            "Helper threads serve all the isolates of a process, and the file does not say which \
             they worked for. Each isolate's background work is the whole process's, and its \
             phases are listed under the isolate that paused longest.",
        ));
    }
    let mut tracks = Vec::new();
    for process in processes.into_values() {
        process.add_tracks(&file, &mut tracks)?;
    }
    if tracks.is_empty() {
        return Err(ReadError::Unusable(format!(
            "none of the {} trace events in this file is a V8 GC pause. {RECORD_EVENTS}",
            file.event_count
        )));
    }
    let format = match &file.node_version {
        Some(version) => format!("Node {version} trace events"),
        None => "V8 trace events".to_owned(),
    };
    Ok(Trace { runtime: Runtime::V8, format, tracks, warnings })
}

fn warnings(outcome: &stream::Outcome, has_unfinished_work: bool) -> Vec<Warning> {
    let mut warnings = Vec::new();
    if outcome.breaks > 0 {
        let places = match outcome.breaks {
            1 => String::new(),
            count => format!(" in {count} places, first"),
        };
        let message = format!(
            "The JSON is broken{places} at byte {}. Every readable event was kept, but lost ones \
             look like time free of GC. If several processes wrote this file, record with \
             --trace-event-file-pattern '${{pid}}-${{rotation}}.json'.",
            outcome.first_break
        );
        warnings.push(Warning::new(WarningCode::Damaged, message));
    }
    if outcome.cut_at.is_some() {
        let message = "The file ends before its list of events does. Every whole event was kept.";
        warnings.push(Warning::new(WarningCode::CutOff, message));
    } else if has_unfinished_work {
        let message = "Some GC work has a start but no end in the file, and was left out.";
        warnings.push(Warning::new(WarningCode::UnfinishedEvents, message));
    }
    warnings
}

#[derive(Default)]
struct Process {
    isolates: Vec<(Thread, Pauses)>,
    helpers: Vec<Thread>,
    lifetime: Option<(Nanos, Nanos)>,
}

impl Process {
    fn add(&mut self, mut thread: Thread, file: &Threads) {
        let Some((start, end)) = thread.lifetime else { return };
        let (first, last) = self.lifetime.unwrap_or((start, end));
        self.lifetime = Some((first.min(start), last.max(end)));
        let nesting =
            |scope: &Scope| (Reverse(scope.end), !file.names.kind(scope.name).is_wrapper());
        thread
            .scopes
            .par_sort_by(|a, b| a.start.cmp(&b.start).then_with(|| nesting(a).cmp(&nesting(b))));
        let pauses = Pauses::find(&thread.scopes, &file.names);
        if !pauses.is_empty() {
            self.isolates.push((thread, pauses));
        } else if !thread.scopes.is_empty() {
            self.helpers.push(thread);
        }
    }

    fn shares_helpers(&self) -> bool {
        self.isolates.len() > 1 && !self.helpers.is_empty()
    }

    fn add_tracks(mut self, file: &Threads, tracks: &mut Vec<Track>) -> Result<(), ReadError> {
        self.isolates.sort_by(|(a, _), (b, _)| a.tid.cmp(&b.tid));
        let count = self.isolates.len();
        let busiest = (0..count).max_by_key(|&index| self.isolates[index].1.total());
        let helper_scopes: usize = self.helpers.iter().map(|helper| helper.scopes.len()).sum();
        let can_share = helper_scopes.saturating_mul(count) <= MAX_SHARED_SCOPES;

        for (index, (thread, pauses)) in self.isolates.into_iter().enumerate() {
            let mut track = new_track(&thread, file);
            pauses.add_to(&mut track, thread.annotations, &file.names);
            let mut work = Work::new(&mut track, &pauses, &file.names);
            work.add_own(&thread.scopes)?;
            if Some(index) == busiest {
                self.helpers.iter().try_for_each(|helper| work.add_helper_phases(helper))?;
            }
            if Some(index) == busiest || can_share {
                self.helpers.iter().for_each(|it| work.add_helper_spans(it, file.has_cpu_times));
            } else {
                track.coverage.background =
                    Coverage::absent("See the isolate of this process that paused longest.");
            }
            // A worker comes and goes, but the main thread lives as long as its process.
            let is_main = count == 1 || thread.tid == thread.pid;
            let (start, end) =
                if is_main { self.lifetime } else { thread.lifetime }.unwrap_or_default();
            tracks.push(track.finish(start, end));
        }
        Ok(())
    }
}

fn new_track(thread: &Thread, file: &Threads) -> TrackBuilder {
    let process = file.process_names.get(&thread.pid).map_or("pid", String::as_str);
    let name = thread.name.clone().unwrap_or_else(|| format!("thread {}", thread.tid));
    let mut track = isolate_track(format!("{process} {}, {name}", thread.pid));
    track.processors.extend(file.cpus.map(|count| ProcessorCount { at: Nanos::ZERO, count }));
    track.settings.version = file.node_version.as_deref().and_then(Version::parse);
    track.background_is_wall_time = !file.has_cpu_times;
    let coverage = |given| if given { Coverage::MEASURED } else { Coverage::absent(RECORD_EVENTS) };
    track.coverage.assist = coverage(file.names.has_steps);
    track.coverage.sweep = coverage(file.names.has_phases);
    track.coverage.background = coverage(file.names.has_phases);
    track
}
