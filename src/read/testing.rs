//! What the tests of unpacking, text and Ark share.

use std::io::{Read, Write};

use super::{Limits, ReadError};
use crate::model::{Category, Trace};

pub const TESTDATA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/testdata");

/// A file in `testdata`, unpacked if it is gzip.
pub fn fixture(name: &str) -> Vec<u8> {
    let bytes = std::fs::read(std::path::Path::new(TESTDATA).join(name)).unwrap();
    let mut plain = Vec::new();
    flate2::read::MultiGzDecoder::new(&*bytes)
        .read_to_end(&mut plain)
        .map_or(bytes.clone(), |_| plain)
}

pub fn read(bytes: impl AsRef<[u8]>) -> Result<Trace, ReadError> {
    super::trace(bytes.as_ref(), Limits::default())
}

pub fn codes(trace: &Trace) -> Vec<&str> {
    trace.warnings.iter().map(|warning| warning.code.as_str()).collect()
}

/// The count of pauses and their total in nanoseconds.
pub fn pause_totals(trace: &Trace) -> (usize, u64) {
    let pauses = trace.tracks.iter().flat_map(|track| track.spans_of(Category::Stw));
    pauses.fold((0, 0), |(count, total), pause| (count + 1, total + pause.length().0))
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

pub fn tar(files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for (name, content) in files {
        let mut header = tar::Header::new_ustar();
        header.set_size(content.as_ref().len() as u64);
        tar.append_data(&mut header, name.as_ref(), content.as_ref()).unwrap();
    }
    tar.into_inner().unwrap()
}

pub fn zip(files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(name.as_ref(), zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}
