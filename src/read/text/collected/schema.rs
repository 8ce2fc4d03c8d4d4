//! Learns from a sample of records where the text, the time and the writer are in each.

use std::cmp::Reverse;

use super::envelope::Envelope;
use super::prefix::Prefixes;
use super::record::{Field, LINE, Record, TIME, WRITER};
use super::timestamp::Timestamp;
use super::writers::{self, GcLine, Order};
use crate::model::Nanos;
use crate::read::format::LogFormat;
use crate::read::text::clean::lines;

/// The GC lines that the prefix and the time are learnt from.
const FEW_LINES: usize = 200;
/// The GC lines that the writer and the order are learnt from.
const MAX_LINES: usize = 100_000;
const MAX_TEXT_KEYS: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Schema {
    /// The commonest first. A record's text is under the first of them that it has.
    text_keys: Vec<String>,
    prefixes: Prefixes,
    time_key: Option<String>,
    pub zone_assumed: bool,
    pub writer_keys: Vec<String>,
    pub order: Order,
    /// Whether most GC lines have anything around them.
    pub is_wrapped: bool,
}

/// A line as its writer wrote it, and what the collector says of it.
pub struct Line<'a> {
    pub text: &'a str,
    record: &'a Record,
    text_key: &'a str,
    pub prefix: Vec<Field<'a>>,
}

impl<'a> Line<'a> {
    /// Innermost first.
    pub fn fields(&self) -> impl Iterator<Item = Field<'a>> {
        // JSON at the end of a line that is itself the text is the runtime's, not the collector's.
        let is_collectors = |&(key, _): &Field| {
            key != self.text_key && !(self.text_key == LINE && key.starts_with('.'))
        };
        self.prefix.iter().copied().chain(self.record.fields().rev().filter(is_collectors))
    }

    pub fn get(&self, key: &str) -> Option<&'a str> {
        self.fields().find(|field| field.0 == key).map(|(_, value)| value)
    }

    pub fn is_wrapped(&self) -> bool {
        self.text_key != LINE || self.fields().next().is_some()
    }
}

impl Schema {
    pub fn learn(sample: &[Record], formats: &[LogFormat]) -> Self {
        let mut found: Vec<Field> =
            sample.iter().filter_map(|record| record.gc_line(formats)).collect();
        let few = found.iter().step_by(found.len() / FEW_LINES + 1);
        let few: Vec<_> = few.map(|&(_, line)| Envelope::open(line).message).collect();
        let mut schema = Self { prefixes: Prefixes::learn(&few, formats), ..Self::default() };

        found.sort_by_key(|&(key, _)| key);
        let mut by_key: Vec<_> = found.chunk_by(|a, b| a.0 == b.0).collect();
        by_key.sort_by_key(|lines| (lines[0].0 == LINE, Reverse(lines.len())));
        let keys = by_key.iter().take(MAX_TEXT_KEYS).map(|lines| lines[0].0);
        schema.text_keys = keys.chain([LINE]).map(str::to_owned).collect();

        let lines = sample.iter().flat_map(|record| schema.lines(record));
        let mut lines: Vec<GcLine> =
            lines.filter_map(|line| GcLine::new(line, formats)).take(MAX_LINES).collect();
        schema.is_wrapped =
            lines.iter().filter(|it| it.line.is_wrapped()).count() * 2 > lines.len();
        if let Some((key, has_zone)) = time_key(&lines[..lines.len().min(FEW_LINES)]) {
            (schema.time_key, schema.zone_assumed) = (Some(key.to_owned()), !has_zone);
        }
        lines.iter_mut().for_each(|it| it.time = schema.time(&it.line));
        (schema.writer_keys, schema.order) = writers::learn(&lines);
        schema
    }

    pub fn lines<'a>(&self, record: &'a Record) -> impl Iterator<Item = Line<'a>> {
        let text = self.text_keys.iter().find_map(|key| record.own_fields().find(|it| it.0 == key));
        let (text_key, text) = text.unwrap_or_default();
        lines(text).map(move |line| {
            // A line's own envelope is off already, but one may lie inside JSON or CSV.
            let envelope =
                if text_key == LINE { Envelope::around(line) } else { Envelope::open(line) };
            let named = [(WRITER, envelope.writer), (TIME, envelope.time)];
            let mut prefix: Vec<_> = named.into_iter().filter(|it| !it.1.is_empty()).collect();
            let text = self.prefixes.split(envelope.message, &mut prefix);
            Line { text, record, text_key, prefix }
        })
    }

    pub fn time(&self, line: &Line) -> Option<Nanos> {
        Some(Timestamp::parse(line.get(self.time_key.as_ref()?)?)?.since_epoch)
    }
}

/// The field whose times advance most like the runtime's own clock, and whether they have a zone.
/// Of several such it is the earliest: the others say when the line was shipped or stored.
fn time_key<'a>(lines: &[GcLine<'a>]) -> Option<(&'a str, bool)> {
    let middle = &lines.get(lines.len() / 2)?.line;
    let score = |(key, value): Field<'a>| {
        let Timestamp { since_epoch, has_zone } = Timestamp::parse(value)?;
        let start = |it: &GcLine| {
            let own = it.mark.uptime.or(it.mark.wall_clock).unwrap_or_default();
            Some(Timestamp::parse(it.line.get(key)?)?.since_epoch.0.wrapping_sub(own.0))
        };
        let starts: Vec<u64> = lines.iter().filter_map(start).collect();
        let error = |[a, b]: &[u64; 2]| (a.wrapping_sub(*b) as i64).unsigned_abs() / 1_000_000;
        let mut errors: Vec<u64> = starts.array_windows().map(error).collect();
        errors.sort_unstable();
        let is_constant = lines.iter().all(|it| it.line.get(key) == Some(value));
        let error = errors.get(errors.len() / 2).copied();
        Some(((is_constant, error, !has_zone, since_epoch), (key, has_zone)))
    };
    middle.fields().filter_map(score).min().map(|(_, best)| best)
}
