//! Request logs: what load generators, proxies and tracers write about each request.
//!
//! Each file is a [table](csv), [JSON objects](json), [spans](otlp) or an [access log](access_log).
//! The first two name their fields, and [`fields`] tells from the names what each means.

mod access_log;
mod builder;
mod csv;
mod fields;
mod json;
mod options;
mod otlp;
#[cfg(test)]
mod tests;
mod value;

use std::io::{BufRead, BufReader, Read};

use super::limits::MAX_LINE;
use super::{Limits, ReadError, unpack};
use crate::model::requests::RequestLog;
use access_log::Template;
use builder::LogBuilder;
use options::Options;

/// A file's first request must be this near to its start.
const HEAD: u64 = 1 << 20;

/// Reads a request log, compressed or archived or not. `format` says what the content cannot.
pub fn read(
    input: impl Read + Send,
    format: Option<&str>,
    limits: Limits,
) -> Result<RequestLog, ReadError> {
    let options = Options::parse(format.unwrap_or_default()).map_err(ReadError::Unusable)?;
    let mut log = LogBuilder::new(&options);
    let damage = super::for_each_text_file(input, limits, |name, text| {
        match read_file(text, &options, &mut log).and_then(|format| log.end_file(format)) {
            Err(ReadError::Unusable(why)) if !name.is_empty() => {
                Err(ReadError::Unusable(format!("{name}: {why}")))
            }
            result => result,
        }
    })?;
    log.finish(damage.into_iter().map(|warning| format!("Request log: {}", warning.message)))
}

/// Returns what the file turned out to be.
fn read_file(
    text: &mut (dyn Read + Send),
    options: &Options,
    log: &mut LogBuilder,
) -> Result<&'static str, ReadError> {
    let (bytes, text) = unpack::peek(text, HEAD)?;
    let head = String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n");
    if let Some(template) = &options.template {
        return template.read(text, log);
    }
    if otlp::recognises(&head) {
        return otlp::read(text, options, log);
    }
    if let Some(layout) = json::Layout::detect(&head, options)? {
        return layout.read(text, log);
    }
    if let Some(template) = Template::detect(&head)? {
        return template.read(text, log);
    }
    match csv::Layout::detect(&bytes, options)? {
        Some(layout) => layout.read(text, log),
        None => Err(ReadError::Unusable(unrecognised(&bytes).to_owned())),
    }
}

fn unrecognised(head: &[u8]) -> &'static str {
    let has = |text: &str| memchr::memmem::find(head, text.as_bytes()).is_some();
    match head.trim_ascii() {
        [] => "the request log is empty",
        _ if has("Result") && has("BytesOut") => {
            "this is vegeta's binary format; convert it with `vegeta encode`"
        }
        _ if has("<testResults") => {
            "this is JMeter's XML; run it with jmeter.save.saveservice.output_format=csv"
        }
        _ if has("Latency distribution")
            || has("Latency Distribution")
            || has("http_req_duration") =>
        {
            "this is a summary, and each request is needed: use `hey -o csv`, or \
             `k6 run --out json=FILE`"
        }
        _ => {
            "found no time and duration for each request. mmuscope reads k6, JMeter, hey and \
             vegeta results, nginx and Envoy access logs, JSON logs, OTLP JSON and CSV. Name \
             other fields as the format (--requests-format), such as `start=FIELD,duration=FIELD:ms`"
        }
    }
}

/// Gives each line to `read`. Of one that is longer than [`MAX_LINE`], that is only the start.
fn for_each_line(
    text: impl Read,
    mut read: impl FnMut(u64, &str) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    let (mut text, mut line) = (BufReader::with_capacity(1 << 16, text), Vec::new());
    let mut number = 1;
    loop {
        let buffer = text.fill_buf()?;
        let end = memchr::memchr2(b'\n', b'\r', buffer);
        let length = end.map_or(buffer.len(), |at| at + 1);
        line.extend(&buffer[..length.min(MAX_LINE - line.len())]);
        if end.is_some() || length == 0 {
            read(number, &value::text(line.trim_ascii()))?;
            number += u64::from(end.is_some_and(|at| buffer[at] == b'\n'));
            line.clear();
        }
        if length == 0 {
            return Ok(());
        }
        text.consume(length);
    }
}
