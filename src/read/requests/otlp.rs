//! OpenTelemetry spans in OTLP's JSON encoding: one document, or one for each batch.
//!
//! The requests are one service's server spans or, if there are none, the spans without a parent.

use std::collections::BTreeMap;
use std::io::{BufReader, Read};

use serde::Deserialize;
use serde_json::Value;

use super::builder::{Length, LogBuilder, Meaning, Record, excerpt};
use super::options::Options;
use super::value::Unit;
use crate::model::requests::Edge;
use crate::read::ReadError;

const MEANING: Meaning = Meaning {
    edge: Edge::Start,
    time_unit: Some(Unit::NANOS),
    length: Length::End(Some(Unit::NANOS)),
};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Batch {
    /// Grafana Tempo exports them as `batches`.
    #[serde(alias = "batches")]
    resource_spans: Vec<ResourceSpans>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ResourceSpans {
    resource: Value,
    #[serde(alias = "instrumentationLibrarySpans")]
    scope_spans: Vec<ScopeSpans>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ScopeSpans {
    spans: Vec<Span>,
}

/// Numbers of 64 bits may be strings, and a kind may be its name.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Span {
    name: String,
    kind: Value,
    parent_span_id: Option<String>,
    start_time_unix_nano: Value,
    end_time_unix_nano: Value,
}

/// A span that may be a request.
struct Candidate {
    name: Box<str>,
    start: u64,
    end: u64,
}

pub fn recognises(head: &str) -> bool {
    head.trim_start().starts_with('{')
        && ["\"resourceSpans\"", "\"scopeSpans\""].iter().any(|key| head.contains(key))
}

pub fn read(
    text: impl Read,
    options: &Options,
    log: &mut LogBuilder,
) -> Result<&'static str, ReadError> {
    // By whether they are server spans, then by service.
    let mut found: [BTreeMap<String, Vec<Candidate>>; 2] = Default::default();
    for batch in serde_json::Deserializer::from_reader(BufReader::new(text)).into_iter::<Batch>() {
        let batch = match batch {
            Ok(batch) => batch,
            Err(error) if error.is_io() => return Err(ReadError::Io(error.into())),
            Err(error) => {
                log.skip(error.line() as u64, || format!("{error}, so the rest was not read"));
                break;
            }
        };
        for ResourceSpans { resource, scope_spans } in batch.resource_spans {
            let service = service(&resource).unwrap_or_default();
            for span in scope_spans.into_iter().flat_map(|scope| scope.spans) {
                let is_server = span.kind == 2 || span.kind == "SPAN_KIND_SERVER";
                if is_server || span.parent_span_id.as_ref().is_none_or(String::is_empty) {
                    let [start, end] =
                        [&span.start_time_unix_nano, &span.end_time_unix_nano].map(integer);
                    let spans =
                        found[usize::from(is_server)].entry(service.to_owned()).or_default();
                    spans.push(Candidate { name: span.name.into(), start, end });
                }
            }
        }
    }
    for Candidate { name, start, end } in of_one_service(found, options)? {
        let (time, length) = (&start.to_string(), &end.to_string());
        log.add(MEANING, &Record { line: 1, time, length, name: &name })?;
    }
    Ok("OTLP JSON")
}

fn of_one_service(
    [mut roots, mut servers]: [BTreeMap<String, Vec<Candidate>>; 2],
    options: &Options,
) -> Result<Vec<Candidate>, ReadError> {
    let chosen =
        options.service.as_ref().map(|name| servers.remove(name).or_else(|| roots.remove(name)));
    let all = if servers.is_empty() { roots } else { servers };
    match chosen {
        Some(Some(spans)) => Ok(spans),
        None if all.len() <= 1 => Ok(all.into_values().next().unwrap_or_default()),
        _ => {
            let names: Vec<_> = all.keys().take(20).map(|name| excerpt(name)).collect();
            Err(ReadError::Unusable(format!(
                "the spans come from {}. Name the recorded one as the format (--requests-format): \
                 `service=NAME`",
                names.join(", ")
            )))
        }
    }
}

fn service(resource: &Value) -> Option<&str> {
    let attribute =
        resource["attributes"].as_array()?.iter().find(|it| it["key"] == "service.name")?;
    attribute["value"]["stringValue"].as_str()
}

fn integer(value: &Value) -> u64 {
    value.as_u64().or_else(|| value.as_str()?.parse().ok()).unwrap_or(0)
}
