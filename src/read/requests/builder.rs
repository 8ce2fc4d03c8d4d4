//! Collects the requests of one or more files, and counts what it cannot read.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::options::Options;
use super::value::{self, Invalid, Time, TimeKind, Unit};
use crate::model::requests::{Edge, LoggedRequest, RequestLog};
use crate::model::{Count, NameId, Nanos, Zone, clean_name};
use crate::read::ReadError;

/// These take about 720 MB.
const MAX_REQUESTS: usize = 30_000_000;
/// Further names are pooled.
const MAX_NAMES: usize = 1000;
/// No request takes longer. Starts are kept this much too late, so that none is negative.
const MAX_DURATION: Nanos = Nanos::from_secs(7 * 24 * 3600);
const SECOND: u64 = Nanos::from_secs(1).0;
const EXCERPT_CHARS: usize = 60;

/// How to read the fields of a file's records.
#[derive(Clone, Copy, Debug)]
pub struct Meaning {
    pub edge: Edge,
    pub time_unit: Option<Unit>,
    pub length: Length,
}

#[derive(Clone, Copy, Debug)]
pub enum Length {
    Duration(Option<Unit>),
    /// The time is the start, and this is the end.
    End(Option<Unit>),
}

/// The text of one request's fields.
pub struct Record<'a> {
    pub line: u64,
    pub time: &'a str,
    pub length: &'a str,
    pub name: &'a str,
}

#[derive(Default)]
pub struct LogBuilder {
    log: RequestLog,
    zone: Option<Zone>,
    time_zone: Option<TimeZone>,
    kind: Option<TimeKind>,
    routes: FxHashMap<String, NameId>,
    /// The last name as it was written, and its route.
    last_name: Option<(String, NameId)>,
    route: String,
    file: File,
}

/// What is known of the file being read.
#[derive(Default)]
struct File {
    first: usize,
    edge: Option<Edge>,
    has_fractions: bool,
    skipped: usize,
    first_skipped: String,
}

impl LogBuilder {
    pub fn new(options: &Options) -> Self {
        let log = RequestLog { origin: options.origin, ..RequestLog::default() };
        Self {
            log,
            zone: options.zone,
            time_zone: options.zone.map(Zone::time_zone),
            ..Self::default()
        }
    }

    pub fn add(&mut self, meaning: Meaning, record: &Record<'_>) -> Result<(), ReadError> {
        match self.parse(meaning, record) {
            Ok((time, duration)) => return self.push(time, meaning.edge, duration, record.name),
            Err(invalid) => self.skip(record.line, || explain(invalid, record)),
        }
        Ok(())
    }

    pub fn parse(&self, meaning: Meaning, record: &Record<'_>) -> Result<(Time, Nanos), Invalid> {
        static UTC: TimeZone = TimeZone::UTC;
        let zone = self.time_zone.as_ref().unwrap_or(&UTC);
        let time = value::time(record.time, meaning.time_unit, zone)?;
        let duration = match meaning.length {
            Length::Duration(unit) => Some(value::duration(record.length, unit)?),
            Length::End(unit) => {
                let end = value::time(record.length, unit, zone).map_err(|_| Invalid::Duration)?;
                end.nanos.checked_sub(time.nanos).map(Nanos)
            }
        };
        if self
            .kind
            .is_some_and(|kind| (kind == TimeKind::Offset) != (time.kind == TimeKind::Offset))
        {
            return Err(Invalid::Time);
        }
        Ok((time, duration.filter(|&it| it <= MAX_DURATION).ok_or(Invalid::Duration)?))
    }

    fn push(
        &mut self,
        time: Time,
        edge: Edge,
        duration: Nanos,
        name: &str,
    ) -> Result<(), ReadError> {
        if self.log.requests.len() == MAX_REQUESTS {
            return Err(ReadError::PastLimit(format!(
                "the request log has more than {} requests; give a shorter period",
                Count::from(MAX_REQUESTS)
            )));
        }
        self.kind = Some(time.kind);
        self.file.edge = Some(edge);
        self.file.has_fractions |= !time.nanos.is_multiple_of(SECOND);
        let before = if edge == Edge::End { duration } else { Nanos::ZERO };
        let (start, name) = (Nanos(time.nanos) + MAX_DURATION - before, self.name(name));
        self.log.requests.push(LoggedRequest { start, duration, name });
        Ok(())
    }

    fn name(&mut self, name: &str) -> NameId {
        if let Some((_, id)) = self.last_name.as_ref().filter(|(last, _)| last == name) {
            return *id;
        }
        self.route.clear();
        value::push_route(&mut self.route, if name.is_empty() { "request" } else { name });
        let id = match self.routes.get(&self.route) {
            Some(&id) => id,
            None if self.routes.len() == MAX_NAMES => self.log.names.intern("(other names)"),
            None => {
                let id = self.log.names.intern(&*clean_name(&self.route));
                *self.routes.entry(self.route.clone()).or_insert(id)
            }
        };
        let (last, last_id) = self.last_name.get_or_insert_with(|| (String::new(), id));
        name.clone_into(last);
        *last_id = id;
        id
    }

    /// Counts a line that should have been a request.
    pub fn skip(&mut self, line: u64, why: impl FnOnce() -> String) {
        if self.file.skipped == 0 {
            self.file.first_skipped = format!("line {line}: {}", why());
        }
        self.file.skipped += 1;
    }

    pub fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.log.notes.contains(&note) && self.log.notes.len() < 10 {
            self.log.notes.push(note);
        }
    }

    /// Refuses a file of which nothing was understood.
    pub fn end_file(&mut self, format: &str) -> Result<(), ReadError> {
        let next = File { first: self.log.requests.len(), ..File::default() };
        let file = std::mem::replace(&mut self.file, next);
        if file.skipped > 0 {
            let Some(_) = file.edge else {
                return Err(ReadError::Unusable(format!(
                    "read as {format}, {}",
                    file.first_skipped
                )));
            };
            self.note(format!(
                "Lines of the request log that were not understood are left out: {}. The first is {}.",
                Count::from(file.skipped),
                file.first_skipped
            ));
        }
        if let Some(edge) = file.edge.filter(|_| !file.has_fractions) {
            spread_over_seconds(&mut self.log.requests[file.first..], edge);
            self.log.whole_seconds = Some(edge);
            self.note(
                "The request log's timestamps are whole seconds, so each request is placed by its \
                 order within its second. Milliseconds would make the causes more certain.",
            );
        }
        format.clone_into(&mut self.log.format);
        Ok(())
    }

    pub fn finish(mut self, damage: impl Iterator<Item = String>) -> Result<RequestLog, ReadError> {
        damage.for_each(|note| self.note(note));
        if self.kind == Some(TimeKind::LocalDate) && self.zone.is_none() {
            self.note("The request log's dates have no time zone, and are taken as UTC. Give `tz=ZONE` in its format for another.");
        }
        let mut log = self.log;
        log.requests.par_sort_unstable_by_key(|request| (request.start, request.duration));
        let none = || ReadError::Unusable(format!("the {} holds no requests", log.format));
        // Room before the first, which may be moved within its second.
        let first = log.requests.first().ok_or_else(none)?.start.0;
        let origin = Nanos(first / SECOND * SECOND) - Nanos(SECOND);
        log.requests.iter_mut().for_each(|request| request.start = request.start - origin);
        log.requests.shrink_to_fit();
        let zero = if self.kind == Some(TimeKind::Offset) {
            log.origin
        } else {
            Some(Timestamp::UNIX_EPOCH)
        };
        let since_zero = i128::from(origin.0) - i128::from(MAX_DURATION.0);
        log.origin = zero
            .and_then(|zero| Timestamp::from_nanosecond(zero.as_nanosecond() + since_zero).ok());
        Ok(log)
    }
}

/// Moves the requests of each second apart, in the file's order.
fn spread_over_seconds(requests: &mut [LoggedRequest], edge: Edge) {
    let second = |it: &LoggedRequest| if edge == Edge::End { it.end() } else { it.start };
    let mut counts: FxHashMap<Nanos, (u64, u64)> = FxHashMap::default();
    requests.iter().for_each(|request| counts.entry(second(request)).or_default().1 += 1);
    for request in requests {
        let (placed, all) = counts.entry(second(request)).or_default();
        request.start += Nanos((2 * *placed + 1) * SECOND / (2 * *all));
        *placed += 1;
    }
}

fn explain(invalid: Invalid, record: &Record<'_>) -> String {
    let (time, length) = (excerpt(record.time), excerpt(record.length));
    match invalid {
        Invalid::Time => format!(
            "`{time}` is no time; write dates as 2026-03-01T14:03:20.123Z, or as a number since 1970"
        ),
        Invalid::TimeUnit => format!(
            "the time `{time}` has no unit; give it as the format (--requests-format), such as \
             `start=FIELD:s`, with s, ms, us or ns"
        ),
        Invalid::Duration => format!("`{length}` gives no duration"),
        Invalid::DurationUnit => format!(
            "the duration `{length}` has no unit; give it as the format (--requests-format), such \
             as `duration=FIELD:ms`, with s, ms, us or ns"
        ),
    }
}

pub fn excerpt(text: &str) -> String {
    text.chars().filter(|c| !c.is_control()).take(EXCERPT_CHARS).collect()
}
