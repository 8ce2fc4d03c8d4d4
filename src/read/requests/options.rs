//! The format that a user gives: an access log's own format text, or a list such as
//! `end=ts,duration=took:ms`.

use jiff::Timestamp;

use super::access_log::Template;
use super::value::Unit;
use crate::model::Zone;

#[derive(Default)]
pub struct Options {
    pub template: Option<Template>,
    /// The names of a table's columns, in place of its header.
    pub columns: Vec<String>,
    pub start: Option<Named>,
    pub end: Option<Named>,
    pub duration: Option<Named>,
    pub name: Option<Named>,
    /// Of dates that have none.
    pub zone: Option<Zone>,
    /// The date from which offsets count.
    pub origin: Option<Timestamp>,
    /// Whose spans are the requests.
    pub service: Option<String>,
}

/// A field, and the unit of its numbers.
pub struct Named {
    pub field: String,
    pub unit: Option<Unit>,
}

impl Options {
    pub fn parse(text: &str) -> Result<Self, String> {
        let mut options = Self::default();
        if text.contains(['$', '%']) {
            return Ok(Self { template: Some(Template::parse(text)?), ..options });
        }
        for item in text.split(',').map(str::trim).filter(|_| !text.trim().is_empty()) {
            let Some((key, value)) = item.split_once('=') else {
                options.columns.push(item.to_owned());
                continue;
            };
            let wrong = |why: &str| format!("`{item}` in the request log's format: {why}");
            match key {
                "start" => options.start = Some(Named::parse(value)),
                "end" => options.end = Some(Named::parse(value)),
                "duration" => options.duration = Some(Named::parse(value)),
                "name" => options.name = Some(Named::parse(value)),
                "tz" => options.zone = Some(value.parse().map_err(|why: String| wrong(&why))?),
                "origin" => {
                    let expected = "expected a date such as 2026-03-01T14:03:20.5Z";
                    options.origin = Some(value.parse().map_err(|_| wrong(expected))?);
                }
                "service" => options.service = Some(value.to_owned()),
                _ => {
                    return Err(wrong(
                        "the keys are start, end, duration, name, tz, origin and service",
                    ));
                }
            }
        }
        // No table has one column: that is a tool's name, which the content gives away.
        if options.columns.len() == 1 {
            options.columns.clear();
        }
        Ok(options)
    }
}

impl Named {
    fn parse(text: &str) -> Self {
        let with_unit =
            text.rsplit_once(':').and_then(|(field, unit)| Some((field, Unit::named(unit)?)));
        Self {
            field: with_unit.map_or(text, |(field, _)| field).to_owned(),
            unit: with_unit.map(|(_, unit)| unit),
        }
    }
}
