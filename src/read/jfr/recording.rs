//! Joins chunks into runs, each of which becomes a track.
//!
//! A JVM starts each chunk at the very instant at which it ended the last. A chunk that does not
//! follow on like that is another JVM's, or a later recording, unless damage explains the gap.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::chunk::Chunk;
use super::coverage::PAUSES;
use super::kind::EventKind;
use super::losses::{Damage, Losses};
use super::run::{MAX_EVENTS, Run};
use super::schema::Schema;
use super::split::{Header, RawChunk};
use super::track;
use crate::model::{
    Category, Fidelity, Nanos, Runtime, Trace, Track, Warning, WarningCode, check_track_count,
};
use crate::read::ReadError;

/// How far the wall clock and the ticks may be read apart at a chunk's edge.
const JITTER: Nanos = Nanos::from_millis(50);

#[derive(Default)]
pub struct Recording {
    runs: Vec<OpenRun>,
    /// Which run ends at an instant of the wall clock.
    by_end: FxHashMap<Nanos, usize>,
    /// The starts of the chunks read, on both clocks.
    seen: FxHashSet<(Nanos, Nanos)>,
    /// The run of the latest chunk read, and that chunk's schema.
    latest: Option<(usize, Arc<Schema>)>,
    /// Where the bytes start that have been skipped since that chunk.
    skipped_from: Option<u64>,
    events_kept: usize,
    losses: Losses,
}

/// A run, and the chunks that it has so far.
struct OpenRun {
    run: Run,
    first: Header,
    last: Header,
    /// The end of what is known.
    end: Nanos,
    /// The place of the last chunk in the file, if it lacks its end.
    cut_at: Option<u64>,
}

impl Recording {
    pub fn add(&mut self, RawChunk { offset, header, bytes }: RawChunk) -> Result<(), ReadError> {
        let Some(header) = header else {
            self.skip(offset, "its header is damaged or was never completed");
            return Ok(());
        };
        if self.seen.contains(&(header.wall_clock, header.start())) {
            self.losses.repeated_chunks += 1;
            return Ok(());
        }
        let chunk = Chunk::new(header, bytes);
        let continued = self.run_continued_by(&header);
        let own = chunk.schema(self.latest.as_ref().map(|(_, schema)| schema));
        // A JVM's classes keep their ids, so the chunk before can stand in.
        let schema = match (own, self.latest.take_if(|it| Some(it.0) == continued)) {
            (Some(Ok(schema)), _) | (_, Some((_, schema))) => schema,
            (Some(Err(error)), None) => {
                self.skip(offset, &format!("in its metadata {error}"));
                return Ok(());
            }
            (None, None) => {
                self.skip(offset, "its metadata is cut off, damaged or was never written");
                return Ok(());
            }
        };
        let index = self.join(continued, header)?;
        let kept_before = self.runs[index].run.events_kept();
        self.read(index, offset, &chunk, &schema);
        self.events_kept += self.runs[index].run.events_kept() - kept_before;
        if self.events_kept > MAX_EVENTS {
            return Err(ReadError::PastLimit(format!(
                "the recording has over {MAX_EVENTS} GC events; divide it with jfr disassemble"
            )));
        }
        self.latest = Some((index, schema));
        // Anything more, but for a stray line end, is a chunk whose header is damaged.
        if !bytes[chunk.length()..].trim_ascii().is_empty() {
            self.skipped_from = Some(offset + chunk.length() as u64);
        }
        Ok(())
    }

    fn skip(&mut self, offset: u64, reason: &str) {
        self.skipped_from.get_or_insert(offset);
        let reason = || format!("the chunk at byte {offset} cannot be read: {reason}");
        self.losses.first_reason.get_or_insert_with(reason);
    }

    fn run_continued_by(&self, next: &Header) -> Option<usize> {
        let exact = self.by_end.get(&next.wall_clock).copied();
        exact.filter(|&index| self.runs[index].last.start() <= next.start()).or_else(|| {
            let index = self.latest.as_ref()?.0;
            let OpenRun { last, cut_at, .. } = &self.runs[index];
            let (by_wall, by_ticks) =
                (next.wall_clock - last.wall_clock, next.start() - last.start());
            let drift = Nanos(by_wall.0.abs_diff(by_ticks.0));
            let is_same_jvm = drift <= JITTER + Nanos(by_wall.0 / 1000);
            let follows = next.wall_clock > last.wall_clock && by_wall + JITTER >= last.duration;
            let is_gap_explained = self.skipped_from.or(*cut_at).is_some();
            (is_same_jvm && follows && (by_wall <= last.duration + JITTER || is_gap_explained))
                .then_some(index)
        })
    }

    /// The run that the chunk with `header` goes into, with any gap before it accounted for.
    fn join(&mut self, continued: Option<usize>, header: Header) -> Result<usize, ReadError> {
        let skipped_from = self.skipped_from.take();
        if let Some(index) = continued {
            let open = &mut self.runs[index];
            let gap_start = if open.cut_at.is_some() { open.last.start() } else { open.end };
            if let Some(offset) = open.cut_at.take().or(skipped_from) {
                self.losses.add(Damage { offset, place: Some((index, gap_start, header.start())) });
            }
            return Ok(index);
        }
        if let Some(offset) = skipped_from {
            self.losses.add(Damage { offset, place: None });
        }
        check_track_count(self.runs.len() + 1)?;
        let (run, end) = (Run::default(), header.start());
        self.runs.push(OpenRun { run, first: header, last: header, end, cut_at: None });
        Ok(self.runs.len() - 1)
    }

    fn read(&mut self, index: usize, offset: u64, chunk: &Chunk, schema: &Schema) {
        let (open, header) = (&mut self.runs[index], chunk.header);
        let outcome = chunk.read_events(schema, &mut open.run);
        open.last = header;
        open.cut_at = chunk.is_cut().then_some(offset);
        // A header tells how long its chunk lasted, and not how much of that is in the file.
        let is_short = chunk.length() < header.size;
        open.end = if is_short { outcome.latest } else { outcome.latest.max(header.end()) };
        if !outcome.is_intact {
            self.losses.add(Damage { offset, place: Some((index, header.start(), open.end)) });
        }
        self.seen.insert((header.wall_clock, header.start()));
        self.by_end.insert(header.wall_clock + header.duration, index);
    }

    pub fn finish(mut self) -> Result<Trace, ReadError> {
        if let Some(offset) = self.skipped_from {
            self.losses.add(Damage { offset, place: None });
        }
        let version = self.runs.iter().find_map(|open| open.run.jvm.settings.version.as_ref());
        let format =
            version.map_or("JVM".to_owned(), |it| format!("JDK {}", it.text)) + " flight recording";
        let is_of_jdk_9 = self.runs.first().is_some_and(|open| open.first.version == 1);
        let (mut tracks, mut longest_lead) = (Vec::new(), Nanos::ZERO);
        for (index, open) in self.runs.into_iter().enumerate() {
            let unfinished = open.run.unfinished_since().map(|since| open.end - since);
            self.losses.unfinished_cycle = self.losses.unfinished_cycle.max(unfinished);
            self.losses.is_cut |= open.cut_at.is_some();
            self.losses.dropped_by_jvm =
                self.losses.dropped_by_jvm.saturating_add(open.run.lost_bytes);
            let began = open.first.start();
            let track = open.into_track(index + 1)?;
            longest_lead = longest_lead.max(began - track.as_ref().map_or(began, |it| it.origin));
            tracks.push(track);
        }
        let mut warnings = self.losses.warnings(&tracks);
        let tracks: Vec<Track> = tracks.into_iter().flatten().collect();
        if tracks.is_empty() {
            if is_of_jdk_9 {
                return Err(ReadError::Unusable(
                    "this flight recording is from JDK 9 or 10, whose events are not read; record \
                     a log with -Xlog:gc*,safepoint:file=gc.log:time,uptimenanos,level,tags, or \
                     use JDK 11 or later"
                        .to_owned(),
                ));
            }
            return Err(refusal(self.losses.first_reason, &warnings));
        }
        warnings.extend(tracks.iter().find_map(partly_recorded));
        warnings.extend(starts_early(longest_lead));
        Ok(Trace { runtime: Runtime::Jvm, format, tracks, warnings })
    }
}

impl OpenRun {
    /// `None` for a run in which the collector was not recorded.
    fn into_track(self, number: usize) -> Result<Option<Track>, ReadError> {
        let kinds = [PAUSES, EventKind::Collection, EventKind::AllocationStall];
        if !kinds.into_iter().any(|kind| self.run.settings.was_on(kind)) {
            return Ok(None);
        }
        let mut track = track::build(self.run, number, self.first.start(), self.end)?;
        track.wall_clock_start = Some(self.first.wall_clock - (self.first.start() - track.origin));
        Ok(Some(track))
    }
}

/// Missing pauses or stalls flatter the default curve, so they deserve more than a label.
fn partly_recorded(track: &Track) -> Option<Warning> {
    [Category::Stw, Category::Assist].into_iter().find_map(|category| {
        let coverage = &track.coverage[category];
        let advice =
            coverage.advice.as_ref().filter(|_| coverage.fidelity == Fidelity::Estimated)?;
        let message = format!("The recording's settings left out some {category} time. {advice}");
        Some(Warning::new(WarningCode::PartlyRecorded, message))
    })
}

fn starts_early(lead: Nanos) -> Option<Warning> {
    let message = format!(
        "A track starts {lead} before its recording did, with a pause of a cycle that was under \
         way. Other collections of that stretch are missing: leave it out with from."
    );
    (lead > Nanos::from_secs(1)).then(|| Warning::new(WarningCode::StartsEarly, message))
}

fn refusal(reason: Option<String>, warnings: &[Warning]) -> ReadError {
    let found = reason.unwrap_or_else(|| match warnings {
        [] => "it holds no GC events".to_owned(),
        _ => "it is damaged or cut off before its first GC event".to_owned(),
    });
    ReadError::Unusable(format!(
        "this is a flight recording, but {found}; record with -XX:StartFlightRecording and its \
         default settings, and take the file from jcmd PID JFR.dump or after the JVM has exited"
    ))
}
