//! Takes off compression and opens archives, which are told by their content and never by name.
//!
//! A single compressed file is streamed. An archive's files must be put in order before they are
//! read, so they wait in a [`Spool`].

mod archive;
mod context;
mod spool;
#[cfg(test)]
mod tests;

use std::io::{self, Cursor, Read};

pub use archive::Member;
use context::UnpackContext;
use spool::Spool;

use super::limits::{MAX_LAYERS, MAX_ZSTD_WINDOW_LOG};
use super::{Limits, ReadError};
use crate::model::Warning;

pub type Stream<'a> = Box<dyn Read + Send + 'a>;

/// What is left of an upload when all its packing is off.
pub enum Unpacked<'a> {
    File(Stream<'a>),
    Archive(Vec<Member<'a>>),
}

/// Gives the unpacked upload to `read`. Its result comes with a warning for each damaged file.
pub fn unpack<T>(
    upload: impl Read + Send,
    limits: Limits,
    read: impl FnOnce(Unpacked) -> Result<T, ReadError>,
) -> Result<(T, Vec<Warning>), ReadError> {
    let context = UnpackContext::new(limits);
    let spool = Spool::new(&context);
    let mut location = Location::default();
    let decompressed = decompress(Box::new(context.upload(upload)), &mut location, &context);
    let unpacked = decompressed.and_then(|(archive, stream)| match archive {
        None => Ok(Unpacked::File(stream)),
        Some(kind) => {
            archive::members(kind, stream, &location, &context, &spool).map(Unpacked::Archive)
        }
    });
    context.finish(unpacked.and_then(read))
}

/// The first `length` bytes of a stream, and the stream again from its start.
pub fn peek<'a>(
    mut stream: impl Read + Send + 'a,
    length: u64,
) -> io::Result<(Vec<u8>, Stream<'a>)> {
    let mut head = Vec::new();
    stream.by_ref().take(length).read_to_end(&mut head)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(stream))))
}

/// A reader made of its `read` function.
pub struct ReadWith<F: FnMut(&mut [u8]) -> io::Result<usize>>(pub F);

impl<F: FnMut(&mut [u8]) -> io::Result<usize>> Read for ReadWith<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (self.0)(buffer)
    }
}

/// Where in the upload a stream lies.
#[derive(Clone, Default)]
struct Location {
    /// Its path through the archives; empty for the upload itself.
    name: String,
    layers: usize,
}

impl Location {
    fn descend(&mut self) -> Result<(), ReadError> {
        self.layers += 1;
        if self.layers > MAX_LAYERS {
            return Err(ReadError::PastLimit(format!(
                "the file is compressed or archived more than {MAX_LAYERS} times over; \
                 unpack it and give the recording itself"
            )));
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
enum ArchiveKind {
    Tar,
    Zip,
}

const TAR_BLOCK: u64 = 512;

/// Takes off every layer of compression, and tells whether an archive lies beneath.
fn decompress<'a>(
    mut stream: Stream<'a>,
    location: &mut Location,
    context: &'a UnpackContext,
) -> Result<(Option<ArchiveKind>, Stream<'a>), ReadError> {
    loop {
        let (head, whole) = peek(stream, TAR_BLOCK)?;
        let decoder: Stream = match compression(&head) {
            Some(Compression::Gzip) => Box::new(flate2::read::MultiGzDecoder::new(whole)),
            Some(Compression::Zstd) => Box::new(unzstd(whole, context)?),
            None => return Ok((archive_kind(&head), whole)),
        };
        location.descend()?;
        stream = Box::new(context.until_damage(location.name.clone(), context.counted(decoder)));
    }
}

fn unzstd<'a>(stream: Stream<'a>, context: &'a UnpackContext) -> io::Result<impl Read + Send + 'a> {
    let mut decoder = zstd::Decoder::new(stream)?;
    decoder.window_log_max(MAX_ZSTD_WINDOW_LOG)?;
    Ok(ReadWith(move |buffer| {
        // The crate reports zstd's errors only as text.
        decoder.read(buffer).map_err(|error| {
            if !error.to_string().contains("too much memory") {
                return error;
            }
            context.fail(ReadError::PastLimit(format!(
                "the file was compressed with a zstd window of more than {} MiB; \
                 compress it again with --long={MAX_ZSTD_WINDOW_LOG} or without --long",
                1 << (MAX_ZSTD_WINDOW_LOG - 20)
            )))
        })
    }))
}

/// Whether a file that begins so is compressed or an archive.
pub fn is_packed(head: &[u8]) -> bool {
    compression(head).is_some() || archive_kind(head).is_some()
}

enum Compression {
    Gzip,
    Zstd,
}

fn compression(head: &[u8]) -> Option<Compression> {
    match head {
        [0x1f, 0x8b, ..] => Some(Compression::Gzip),
        // A frame of data, or a skippable one such as pzstd puts first.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            Some(Compression::Zstd)
        }
        _ => None,
    }
}

fn archive_kind(head: &[u8]) -> Option<ArchiveKind> {
    if matches!(head.get(257..265), Some(b"ustar\x0000" | b"ustar  \0")) {
        return Some(ArchiveKind::Tar);
    }
    // A jar is a zip too, but of thousands of files that are no recordings.
    let is_zip = head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06");
    (is_zip && !super::unsupported::is_jar(head)).then_some(ArchiveKind::Zip)
}
