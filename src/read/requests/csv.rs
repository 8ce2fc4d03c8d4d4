//! Tables with a row for each request, whatever their delimiter, under any title.

use std::io::{self, Read};

use csv::{ByteRecord, ReaderBuilder};

use super::builder::{LogBuilder, Record};
use super::fields::{Fields, K6_DURATIONS};
use super::options::Options;
use super::value::text;
use crate::read::ReadError;
use crate::read::limits::MAX_LINE;
use crate::read::unpack::ReadWith;

/// The header must be among the first lines.
const TITLE_LINES: usize = 100;
const VEGETA_COLUMNS: &str =
    "timestamp,code,latency,bytes_out,bytes_in,error,body,attack,seq,method,url";
const JMETER_COLUMNS: &str = "timeStamp,elapsed,label";
/// vegeta's rows hold the response's body.
const MAX_ROW: u64 = 256 * MAX_LINE as u64;

pub struct Layout {
    delimiter: u8,
    /// The bytes and the lines before the first row.
    skip: (u64, u64),
    names: Vec<String>,
    fields: Fields,
}

impl Layout {
    pub fn detect(head: &[u8], options: &Options) -> Result<Option<Self>, ReadError> {
        let (mut skip, mut question) = ((0, 0), None);
        let lines = head.split_inclusive(|byte| b"\r\n".contains(byte));
        for line in lines.take(2 * TITLE_LINES) {
            let after = (skip.0 + line.len() as u64, skip.1 + u64::from(line.ends_with(b"\n")));
            for delimiter in *b",;\t|" {
                let cells = cells(line, delimiter);
                let is_row = cells.iter().any(|it| it.starts_with(|c: char| c.is_ascii_digit()));
                let names = match (is_row, options.columns.len()) {
                    _ if cells.len() < 2 => continue,
                    (false, 0) => cells,
                    (true, 0) => names_without_header(&cells),
                    (true, count) if count <= cells.len() => options.columns.clone(),
                    _ => continue,
                };
                match Fields::among(&names, options) {
                    Ok(Some(fields)) => {
                        let skip = if is_row { skip } else { after };
                        return Ok(Some(Self { delimiter, skip, names, fields }));
                    }
                    Ok(None) => {}
                    Err(open) => question = Some(open),
                }
            }
            skip = after;
        }
        question.map_or(Ok(None), |question| Err(ReadError::Unusable(question)))
    }

    pub fn read(
        &self,
        mut input: impl Read,
        log: &mut LogBuilder,
    ) -> Result<&'static str, ReadError> {
        let fields = &self.fields;
        io::copy(&mut input.by_ref().take(self.skip.0), &mut io::sink())?;
        // A stray quote would make the rest of the file one field.
        let in_row = std::cell::Cell::new(0);
        let input = ReadWith(|buffer: &mut [u8]| {
            let length = if in_row.get() > MAX_ROW { 0 } else { input.read(buffer)? };
            in_row.set(in_row.get() + length as u64);
            Ok(length)
        });
        let (mut rows, mut row) = (reader(self.delimiter).from_reader(input), ByteRecord::new());
        while rows.read_byte_record(&mut row).map_err(io::Error::from)? {
            let line = self.skip.1 + row.position().map_or(0, csv::Position::line);
            if in_row.replace(0) > MAX_ROW {
                return Err(ReadError::PastLimit(format!(
                    "the row at line {line} is longer than {} MiB; look for an unclosed quote",
                    MAX_ROW >> 20
                )));
            }
            let cell = |at: usize| text(row.get(at).unwrap_or_default().trim_ascii());
            if fields.metric.is_some_and(|at| !K6_DURATIONS.contains(&&*cell(at))) {
                continue;
            }
            let (time, length) = (cell(fields.time), cell(fields.length));
            // Empty rows, and the headers of files that were put together.
            if (time.is_empty() && length.is_empty()) || time == self.names[fields.time] {
                continue;
            }
            let name = fields.name.map(cell).unwrap_or_default();
            log.add(fields.meaning, &Record { line, time: &time, length: &length, name: &name })?;
        }
        fields.note(&self.names).into_iter().for_each(|note| log.note(note));
        Ok(fields.tool.unwrap_or("CSV"))
    }
}

fn reader(delimiter: u8) -> ReaderBuilder {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).buffer_capacity(1 << 16);
    builder
}

fn cells(line: &[u8], delimiter: u8) -> Vec<String> {
    let row = reader(delimiter).from_reader(line).into_byte_records().next().and_then(Result::ok);
    row.iter().flatten().map(|cell| text(cell.trim_ascii()).into_owned()).collect()
}

/// vegeta never writes a header, and JMeter need not. Any other columns go by their numbers.
fn names_without_header(row: &[String]) -> Vec<String> {
    let digits = |at: usize| {
        row.get(at).filter(|it| it.bytes().all(|byte| byte.is_ascii_digit())).map(String::len)
    };
    let has_outcome = row.get(7).is_some_and(|it| ["true", "false"].contains(&&**it));
    let known = match (digits(0), digits(1), digits(2)) {
        (Some(19), Some(1..=3), Some(1..)) if row.len() >= 7 => VEGETA_COLUMNS,
        (Some(13), Some(1..), _) if has_outcome => JMETER_COLUMNS,
        _ => return (1..=row.len()).map(|number| format!("column {number}")).collect(),
    };
    known.split(',').map(str::to_owned).collect()
}
