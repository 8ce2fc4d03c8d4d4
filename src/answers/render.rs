//! An answer in one of its formats.

use std::io::{self, Write};
use std::ops::Deref;

use clap::ValueEnum;
use serde::Serialize;

use crate::plot::Plot;
use crate::table::Tabulate;

/// The forms that every answer comes in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum)]
#[non_exhaustive]
pub enum Format {
    /// Text for people, whose layout may change
    Table,
    /// All of the answer
    Json,
    /// Its rows
    Csv,
    /// Its plot
    Svg,
}

/// An answer that is ready to be written.
pub struct Rendered<'a> {
    pub format: Format,
    pub body: Body<'a>,
    /// What is estimated or absent, where the format has no place for it.
    pub notes_left_out: Vec<String>,
}

/// Bytes that are made as they are written, since JSON and CSV can grow with the file.
pub struct Body<'a>(Box<WriteTo<'a>>);

type WriteTo<'a> = dyn FnOnce(&mut dyn Write) -> io::Result<()> + Send + 'a;

impl<'a> Body<'a> {
    fn new(write: impl FnOnce(&mut dyn Write) -> io::Result<()> + Send + 'a) -> Self {
        Self(Box::new(write))
    }

    pub fn json(value: impl Deref<Target: Serialize> + Send + 'a) -> Self {
        Self::new(move |out| {
            // The serialiser writes a few bytes at a time, which is slow through `dyn`.
            let mut out = io::BufWriter::new(out);
            serde_json::to_writer(&mut out, &*value)?;
            out.flush()
        })
    }

    pub fn write_to(self, out: &mut dyn Write) -> io::Result<()> {
        self.0(out)
    }
}

impl From<String> for Body<'_> {
    fn from(text: String) -> Self {
        Self::new(move |out| out.write_all(text.as_bytes()))
    }
}

impl<'a> Rendered<'a> {
    /// `answer` is a reference, or a box if the result must outlive the caller.
    pub fn new(
        format: Format,
        answer: impl Deref<Target: Serialize + Tabulate + Plot> + Send + 'a,
    ) -> Self {
        let notes_left_out = if format == Format::Csv { answer.sheet_notes() } else { Vec::new() };
        let body = match format {
            Format::Table => answer.sheet().to_string().into(),
            Format::Svg => answer.figure().standalone().into(),
            Format::Json => Body::json(answer),
            Format::Csv => Body::new(move |out| answer.records().write_csv(out).map_err(io_error)),
        };
        Self { format, body, notes_left_out }
    }
}

/// Keeps the error's kind, which tells a closed pipe from a full disk.
fn io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => error.into(),
    }
}
