//! Which of a record's named fields give a request's time, duration and name.
//!
//! A known tool is told by its fields' names. Otherwise a name must say what it holds, as `start`
//! and `latency_ms` do. What it leaves open is asked for, never guessed.

use super::builder::{Length, Meaning, excerpt};
use super::options::{Named, Options};
use super::value::Unit;
use crate::model::requests::Edge;

/// Each is a place among the names.
pub struct Fields {
    pub tool: Option<&'static str>,
    pub meaning: Meaning,
    pub time: usize,
    pub length: usize,
    pub name: Option<usize>,
    /// A record is a request only if this field is one of [`K6_DURATIONS`].
    pub metric: Option<usize>,
}

/// k6 writes a dozen metrics for each request, all with the time of its end.
pub const K6_DURATIONS: [&str; 2] = ["http_req_duration", "grpc_req_duration"];

/// A tool's fields. It is told by the first two, and by `sign` where those are common names.
struct Tool {
    name: &'static str,
    time: (&'static str, Edge, Option<Unit>),
    duration: (&'static str, Unit),
    sign: Option<&'static str>,
}

const fn tool(
    name: &'static str,
    time: (&'static str, Edge),
    duration: (&'static str, Unit),
    sign: Option<&'static str>,
) -> Tool {
    Tool { name, time: (time.0, time.1, None), duration, sign }
}

#[rustfmt::skip]
const TOOLS: &[Tool] = &[
    tool("k6 CSV", ("timestamp", Edge::End), ("metric_value", Unit::MILLIS), Some("metric_name")),
    tool("k6 JSON", ("data.time", Edge::End), ("data.value", Unit::MILLIS), Some("metric")),
    // The jmeter.properties that JMeter comes with sets sampleresult.timestamp.start=true.
    tool("JMeter CSV", ("timeStamp", Edge::Start), ("elapsed", Unit::MILLIS), Some("label")),
    Tool { name: "hey CSV", time: ("offset", Edge::Start, Some(Unit::SECONDS)), duration: ("response-time", Unit::SECONDS), sign: None },
    tool("vegeta results", ("timestamp", Edge::Start), ("latency", Unit::NANOS), Some("bytes_out")),
    tool("nginx log", ("msec", Edge::End), ("request_time", Unit::SECONDS), None),
    tool("nginx log", ("time_iso8601", Edge::End), ("request_time", Unit::SECONDS), None),
    tool("nginx log", ("time_local", Edge::End), ("request_time", Unit::SECONDS), None),
    tool("Envoy log", ("start_time", Edge::Start), ("duration", Unit::MILLIS), Some("response_flags")),
    tool("Envoy log", ("start_time", Edge::Start), ("duration", Unit::MILLIS), Some("upstream_host")),
    tool("Caddy log", ("ts", Edge::End), ("duration", Unit::SECONDS), Some("request.uri")),
    tool("Traefik log", ("StartUTC", Edge::Start), ("Duration", Unit::NANOS), None),
    tool("pino-http log", ("time", Edge::End), ("responseTime", Unit::MILLIS), Some("level")),
];

/// Fields that name a request, the best first. A nested one counts by its last part.
const NAMES: &[&str] = &[
    "route",
    "label",
    "endpoint",
    "path",
    "requestpath",
    "uri",
    "request_uri",
    "data.tags.name",
    "url",
    "request",
    "name",
];
/// Only a logger writes these, and its own timestamp is that of the line: the request's end.
const LOGGER_FIELDS: &[&str] = &["level", "lvl", "severity", "msg", "message", "logger"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Start,
    End,
    /// The start or the end.
    Time,
    Duration,
}

/// A field's place, and the unit of its numbers.
type Found = (usize, Option<Unit>);

impl Fields {
    /// `None` if the names give no time and duration; an error if they leave a meaning open.
    pub fn among(names: &[String], options: &Options) -> Result<Option<Self>, String> {
        let place = |name: &str| {
            let exact = names.iter().position(|other| other == name);
            exact.or_else(|| names.iter().position(|other| other.eq_ignore_ascii_case(name)))
        };
        let tool = TOOLS.iter().find(|tool| {
            [tool.time.0, tool.duration.0]
                .into_iter()
                .chain(tool.sign)
                .all(|it| place(it).is_some())
        });
        let roles: Vec<_> = names.iter().map(|name| role(name)).collect();
        let given = |named: &Named| {
            let by_number =
                || named.field.parse::<usize>().ok()?.checked_sub(1).filter(|&at| at < names.len());
            let at = place(&named.field).or_else(by_number)?;
            let of_tool = tool.filter(|it| it.duration.0 == names[at]).map(|it| it.duration.1);
            Some((at, named.unit.or(of_tool).or(roles[at].1)))
        };
        let [start, end, duration, name] =
            [&options.start, &options.end, &options.duration, &options.name]
                .map(|named| named.as_ref().map(given));
        if [start, end, duration, name].contains(&Some(None)) {
            return Ok(None);
        }
        let [start, end, duration, name] = [start, end, duration, name].map(Option::flatten);
        let with_role = |role| {
            let all = roles.iter().enumerate().filter(|(_, it)| it.0 == Some(role));
            // `duration_ms` is a better bet than `db_duration_ms`.
            all.map(|(at, it)| (at, it.1))
                .min_by_key(|&(at, _)| words(&names[at]).len() - usize::from(roles[at].1.is_some()))
        };
        let duration = duration
            .or_else(|| tool.and_then(|it| Some((place(it.duration.0)?, Some(it.duration.1)))))
            .or_else(|| with_role(Role::Duration).filter(|_| start.is_none() || end.is_none()));
        let of_tool = tool.and_then(|it| Some(((place(it.time.0)?, it.time.2), it.time.1)));
        let edges = |start: Option<Found>, end: Option<Found>| {
            start.map(|it| (it, Edge::Start)).or(end.map(|it| (it, Edge::End)))
        };
        let time =
            edges(start, end).or(of_tool).or(edges(with_role(Role::Start), with_role(Role::End)));
        let end = end.or(with_role(Role::End)).filter(|_| matches!(time, Some((_, Edge::Start))));
        let (length, length_meaning) = match (duration, end) {
            (Some((at, unit @ Some(_))), _) | (Some((at, unit)), None) => {
                (at, Length::Duration(unit))
            }
            (_, Some((at, unit))) => (at, Length::End(unit)),
            (None, None) => return Ok(None),
        };
        let ((time, time_unit), edge) = match (time, with_role(Role::Time)) {
            (Some(time), _) => time,
            (None, Some(time)) if LOGGER_FIELDS.iter().any(|it| place(it).is_some()) => {
                (time, Edge::End)
            }
            (None, Some((at, _))) => {
                return Err(ask_for_edge(&names[at], &names[length], length_meaning));
            }
            (None, None) => return Ok(None),
        };
        let named = |wanted: &&str| {
            let last_part = |name: &str| name.rsplit('.').next().unwrap_or_default().to_lowercase();
            names.iter().position(|name| name == wanted || last_part(name) == *wanted)
        };
        let is_k6 = |tool: &&Tool| tool.name.starts_with("k6");
        let k6_name = tool.filter(is_k6).and_then(|_| place("name"));
        Ok(Some(Self {
            tool: tool.map(|tool| tool.name),
            meaning: Meaning { edge, time_unit, length: length_meaning },
            time,
            length,
            name: name.map(|it| it.0).or(k6_name).or_else(|| NAMES.iter().find_map(named)),
            metric: tool.filter(is_k6).and_then(|tool| place(tool.sign?)),
        }))
    }

    /// Says how fields were read that no known tool wrote.
    pub fn note(&self, names: &[String]) -> Option<String> {
        let edge = if self.meaning.edge == Edge::Start { "start" } else { "end" };
        let length = if matches!(self.meaning.length, Length::End(_)) { "end" } else { "duration" };
        self.tool.is_none().then(|| {
            let [time, other] = [self.time, self.length].map(|at| excerpt(&names[at]));
            format!("`{time}` is read as a request's {edge}, and `{other}` as its {length}.")
        })
    }
}

fn ask_for_edge(time: &str, duration: &str, length: Length) -> String {
    let (time, duration) = (excerpt(time), excerpt(duration));
    let (unit, and_unit) = match length {
        Length::Duration(None) => {
            (format!(",duration={duration}:ms"), ", with the duration's unit (s, ms, us or ns)")
        }
        _ => Default::default(),
    };
    format!(
        "`{time}` could be each request's start or its end. Say which as the format \
         (--requests-format){and_unit}: `start={time}{unit}` or `end={time}{unit}`"
    )
}

fn role(name: &str) -> (Option<Role>, Option<Unit>) {
    let words = words(name);
    let has = |any: &[&str]| words.iter().any(|word| any.contains(&word.as_str()));
    let is_time = has(&["time", "timestamp", "ts", "datetime", "epoch"]);
    let role = match () {
        () if has(&["start", "started", "starttime", "begin", "began", "offset"]) => {
            Some(Role::Start)
        }
        () if has(&["end", "ended", "endtime", "finish", "finished", "completed"]) => {
            Some(Role::End)
        }
        () if has(&["duration", "latency", "elapsed", "took", "dur", "rt", "responsetime"]) => {
            Some(Role::Duration)
        }
        () if has(&["time"]) && has(&["response", "request", "taken"]) => Some(Role::Duration),
        () if is_time || has(&["date"]) => Some(Role::Time),
        () => matches!(&*words, [only] if Unit::named(only).is_some()).then_some(Role::Duration),
    };
    (role, words.iter().rev().find_map(|word| Unit::named(word)))
}

/// `response`, `time` and `ms`, from `responseTimeMs` or `Response time (ms)`.
fn words(name: &str) -> Vec<String> {
    let (mut spaced, mut last) = (String::new(), ' ');
    for c in name.chars() {
        spaced.extend((c.is_uppercase() && last.is_lowercase()).then_some(' '));
        spaced.extend(c.to_lowercase());
        last = c;
    }
    let words = spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_owned).collect()
}
