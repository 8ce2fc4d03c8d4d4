//! CSV, with commas, semicolons or tabs.

use std::io::{self, Read};

use csv::{ByteRecord, ReaderBuilder};

use super::json::Walker;
use super::record::Each;
use crate::read::{HEAD, ReadError};

/// Rows that may differ from the rest: a title, or the last one, cut short.
const ODD_ROWS: usize = 4;
const ROWS_LOOKED_AT: usize = 100;
const LONGEST_HEADING: usize = 100;

fn reader<R: Read>(text: R, delimiter: u8) -> csv::Reader<R> {
    ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text)
}

/// The delimiter, if these first bytes are of a table.
///
/// Rows of equal length prove nothing, since many logs have the same commas in every line. A table
/// also has a header, quoted cells or tabs.
pub fn delimiter(head: &[u8]) -> Option<u8> {
    let has_unquoted_json = head.windows(3).any(
        |it| matches!(it, [b'{', b'"', next] if next.is_ascii_alphabetic() || b"@_".contains(next)),
    );
    let width = |delimiter: u8| {
        let rows = reader(head, delimiter).into_byte_records().map_while(Result::ok);
        let mut rows: Vec<ByteRecord> = rows.take(ROWS_LOOKED_AT).collect();
        let is_whole = head.len() < HEAD as usize || rows.len() == ROWS_LOOKED_AT;
        rows.truncate(rows.len().saturating_sub(usize::from(!is_whole)));
        let (all, width) = (rows.len(), rows.get(rows.len() / 2)?.len());
        rows.retain(|row| row.len() == width);
        let has_quoted_cell = |line: &&[u8]| {
            let line = line.trim_ascii_end();
            let has = |pair: [u8; 2]| line.windows(2).any(|it| it == pair);
            (line.starts_with(b"\"") || has([delimiter, b'"']))
                && (line.ends_with(b"\"") || has([b'"', delimiter]))
        };
        let quoted = head.split(|&byte| byte == b'\n').take(all).filter(has_quoted_cell).count();
        let is_table = match width {
            1 => quoted * 2 > all,
            _ => is_header(&rows[0]) || delimiter == b'\t' || quoted * 10 > all,
        };
        (is_table && rows.len() * 2 > all && all - rows.len() <= ODD_ROWS).then_some(width)
    };
    let widths =
        b"\t;,".iter().filter(|_| !has_unquoted_json).filter_map(|&it| Some((width(it)?, it)));
    widths.max_by_key(|&(width, _)| width).map(|(_, delimiter)| delimiter)
}

/// Whether the cells are names. The first may be empty, above the numbers of the rows.
fn is_header(row: &ByteRecord) -> bool {
    let is_name = |cell: &[u8]| {
        cell.len() <= LONGEST_HEADING
            && !matches!(cell, [b' ' | b'0'..=b'9', ..])
            && !cell.iter().any(|byte| b"[]{}=".contains(byte))
    };
    row.iter().all(is_name) && row.iter().filter(|cell| !cell.is_empty()).count() > row.len() / 2
}

pub fn read(text: &mut dyn Read, delimiter: u8, each: Each) -> Result<(), ReadError> {
    let (mut rows, mut row, mut keys) = (reader(text, delimiter), ByteRecord::new(), Vec::new());
    let mut walker = Walker::new(each);
    while rows.read_byte_record(&mut row).map_err(io::Error::from)? {
        let is_first = rows.position().record() <= ODD_ROWS as u64 && row.len() > keys.len();
        if is_first && is_header(&row) {
            keys = row.iter().map(|name| format!(".{}", String::from_utf8_lossy(name))).collect();
        }
        keys.extend((keys.len()..row.len()).map(|column| format!(".{column}")));
        for (key, cell) in keys.iter().zip(&row) {
            walker.add(key, &String::from_utf8_lossy(cell));
        }
        walker.end_record()?;
    }
    Ok(())
}
