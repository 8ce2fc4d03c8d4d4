//! Access logs, read by the text that configures them: nginx's `log_format` or Envoy's format string.
//!
//! nginx writes a line, and takes its time, when the request ends. Envoy's time is the start.

use std::io::Read;

use super::builder::{Length, LogBuilder, Meaning, Record, excerpt};
use super::for_each_line;
use super::value::Unit;
use crate::model::requests::Edge;
use crate::read::ReadError;

/// The formats that a line gives away. Each ends with the last field that is needed.
const KNOWN: &[&str] = &[
    // Envoy's default, and Istio's, which has more before the sizes.
    r#"[%START_TIME%] "%REQUEST%" %CODE% %FLAGS% %BYTES_RECEIVED% %BYTES_SENT% %DURATION% "#,
    r#"[%START_TIME%] "%REQUEST%" %MORE% "%FAILURE%" %BYTES_RECEIVED% %BYTES_SENT% %DURATION% "#,
    // nginx's `combined`, then a labelled duration.
    r#"[$time_local] "$request" $more rt=$request_time"#,
    r#"[$time_local] "$request" $more request_time=$request_time"#,
    // The default of Kubernetes' ingress-nginx.
    r#"[$time_local] "$request" $status $sent "$referer" "$agent" $length $request_time [$upstream] ["#,
];
const NGINX_COMBINED: &str = r#"[$time_local] "$request" $request_time "#;

/// The variables that matter, the best first.
const NGINX_TIMES: &[&str] = &["msec", "time_iso8601", "time_local"];
const NAMES: &[&str] = &[
    "request",
    "REQUEST",
    "request_uri",
    "uri",
    "REQ(X-ENVOY-ORIGINAL-PATH?:PATH)",
    "REQ(:PATH)",
    "PATH",
];
const MAX_VARIABLES: usize = 200;

pub struct Template {
    format: &'static str,
    /// The text before the first variable, and after each.
    literals: Vec<String>,
    meaning: Meaning,
    /// Places among the variables.
    time: usize,
    duration: usize,
    name: Option<usize>,
    /// It must be a number, or else the line has more fields than the format.
    size: Option<usize>,
}

impl Template {
    pub fn parse(text: &str) -> Result<Self, String> {
        let is_nginx = text.contains('$');
        let text = unquoted(text);
        let (literals, variables) = split(&text, if is_nginx { take_nginx } else { take_envoy });
        let place = |names: &[&str]| {
            let is =
                |variable: &str, name| variable == name || variable.split('(').next() == Some(name);
            names.iter().find_map(|&name| variables.iter().position(|variable| is(variable, name)))
        };
        let (format, times, durations, edge, unit): (_, _, &[_], _, _) = match is_nginx {
            true => (
                "nginx log",
                NGINX_TIMES,
                &["request_time", "upstream_response_time"],
                Edge::End,
                Unit::SECONDS,
            ),
            false => ("Envoy log", &["START_TIME"][..], &["DURATION"], Edge::Start, Unit::MILLIS),
        };
        let (Some(time), Some(duration), ..=MAX_VARIABLES) =
            (place(times), place(durations), variables.len())
        else {
            return Err("an access log's format needs a time and a duration: $msec and \
                        $request_time for nginx, or %START_TIME% and %DURATION% for Envoy"
                .to_owned());
        };
        let meaning = Meaning { edge, time_unit: None, length: Length::Duration(Some(unit)) };
        Ok(Self {
            format,
            literals,
            meaning,
            time,
            duration,
            name: place(NAMES),
            size: place(&["BYTES_RECEIVED"]),
        })
    }

    pub fn detect(head: &str) -> Result<Option<Self>, ReadError> {
        let fits = |template: &Self| {
            let log = LogBuilder::default();
            let mut records = head.lines().take(1000).filter_map(|text| template.record(0, text));
            // Only the form of the date tells some of Envoy's lines from nginx's.
            let is_own = |time: &str| time.ends_with('Z') == (template.meaning.edge == Edge::Start);
            records.any(|it| is_own(it.time) && log.parse(template.meaning, &it).is_ok())
        };
        let known = KNOWN.iter().filter_map(|text| Self::parse(text).ok()).find(fits);
        if known.is_none() && Self::parse(NGINX_COMBINED).as_ref().is_ok_and(fits) {
            return Err(ReadError::Unusable(
                "this is an access log that does not say which field is the duration. Give nginx's \
                 log_format text as the format (--requests-format). It needs $request_time, which \
                 the default format lacks, and does best with $msec"
                    .to_owned(),
            ));
        }
        Ok(known)
    }

    pub fn read(&self, text: impl Read, log: &mut LogBuilder) -> Result<&'static str, ReadError> {
        for_each_line(text, |line, text| {
            match self.record(line, text) {
                Some(record) => log.add(self.meaning, &record)?,
                None if text.is_empty() => {}
                None => log.skip(line, || format!("`{}` does not fit the format", excerpt(text))),
            }
            Ok(())
        })?;
        Ok(self.format)
    }

    /// A variable runs up to the next literal, or at the format's end to a space. Anything may come
    /// before the first literal, as a log collector's prefix does.
    fn record<'a>(&self, line: u64, text: &'a str) -> Option<Record<'a>> {
        let mut record = Record { line, time: "", length: "", name: "" };
        let mut rest = split_at(text, &self.literals[0])?.1;
        let needed = self.time.max(self.duration).max(self.name.unwrap_or(0));
        for (place, literal) in self.literals[1..].iter().enumerate() {
            let value;
            (value, rest) = match literal.is_empty() {
                true if place == self.time || place == self.duration => {
                    rest.split_once(' ').unwrap_or((rest, ""))
                }
                true => (rest, ""),
                false => split_at(rest, literal)?,
            };
            match place {
                _ if place == self.time => record.time = value,
                _ if place == self.duration => record.length = value,
                _ if Some(place) == self.name => record.name = value,
                _ if Some(place) == self.size => _ = value.parse::<u64>().ok()?,
                _ => {}
            }
            // The rest is only checked where it tells a known format from others.
            if place >= needed && literal.trim().is_empty() {
                break;
            }
        }
        Some(record)
    }
}

/// As `split_once`, which costs more to set up than a short field takes to scan.
fn split_at<'a>(text: &'a str, literal: &str) -> Option<(&'a str, &'a str)> {
    let Some(&first) = literal.as_bytes().first() else { return Some(("", text)) };
    let fits = |&at: &usize| text.as_bytes()[at..].starts_with(literal.as_bytes());
    let at = memchr::memchr_iter(first, text.as_bytes()).find(fits)?;
    Some((&text[..at], &text[at + literal.len()..]))
}

/// The format itself, if the text is a whole `log_format NAME '…' '…';`, and without a final `\n`.
fn unquoted(text: &str) -> String {
    let is_directive =
        text.trim_start().starts_with("log_format") || text.trim_start().starts_with('\'');
    match is_directive {
        true => text.split('\'').skip(1).step_by(2).collect(),
        false => text.trim_end_matches("\\n").trim_end_matches(['\r', '\n']).to_owned(),
    }
    .replace("\\t", "\t")
}

/// The text before a variable, its name and the text after it.
type Taken<'a> = Option<(&'a str, &'a str, &'a str)>;

fn split(mut text: &str, take: fn(&str) -> Taken<'_>) -> (Vec<String>, Vec<&str>) {
    let (mut literals, mut variables) = (Vec::new(), Vec::new());
    while let Some((before, variable, after)) = take(text) {
        literals.push(before.to_owned());
        variables.push(variable);
        text = after;
    }
    literals.push(text.to_owned());
    (literals, variables)
}

/// `$name` or `${name}`
fn take_nginx(text: &str) -> Taken<'_> {
    let (before, rest) = text.split_once('$')?;
    let end = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len());
    let braced = rest.strip_prefix('{').and_then(|rest| rest.split_once('}'));
    let (name, after) = braced.unwrap_or(rest.split_at(end));
    Some((before, name, after))
}

/// `%NAME%` or `%NAME(ARGUMENT)%`, whose argument may hold more `%`.
fn take_envoy(text: &str) -> Taken<'_> {
    let (before, rest) = text.split_once('%')?;
    let argument = rest.find(['(', '%']).filter(|&at| rest[at..].starts_with('('));
    let from = argument.and_then(|_| rest.find(')')).unwrap_or(0);
    let end = from + rest[from..].find('%')?;
    Some((before, &rest[..end], &rest[end + 1..]))
}
