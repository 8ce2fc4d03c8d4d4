//! Lists the plain files in a tar or zip, and in the archives and compressed files inside it.

use std::cell::Cell;
use std::io::{self, BufReader, Read};

use super::spool::Spooled;
use super::{ArchiveKind, Ledger, Place, ReadWith, Spool, Stream, decompress};
use crate::read::ReadError;
use crate::read::limits::MAX_ENTRIES;

/// The tar crate holds long names and extended headers in memory, whatever their size.
const MAX_TAR_HEADER: u64 = 4 << 20;

/// Of a longer path, messages show only the end.
const NAME_CHARS: usize = 120;

/// A plain file from an archive.
pub struct Member<'a> {
    /// Its path, fit to be shown. It names no file on this machine.
    pub name: String,
    pub content: Spooled<'a>,
}

pub(super) fn members<'a>(
    kind: ArchiveKind,
    archive: Stream<'a>,
    place: &Place,
    ledger: &'a Ledger,
    spool: &'a Spool,
) -> Result<Vec<Member<'a>>, ReadError> {
    let mut walk = Walk { ledger, spool, entries: 0, members: Vec::new() };
    walk.archive(kind, archive, place.clone())?;
    Ok(walk.members)
}

struct Walk<'a> {
    ledger: &'a Ledger,
    spool: &'a Spool<'a>,
    entries: usize,
    members: Vec<Member<'a>>,
}

impl<'a> Walk<'a> {
    fn archive(
        &mut self,
        kind: ArchiveKind,
        archive: Stream<'a>,
        mut place: Place,
    ) -> Result<(), ReadError> {
        place.descend()?;
        let result = match kind {
            ArchiveKind::Tar => self.tar(archive, &place),
            ArchiveKind::Zip => self.zip(self.spool.keep(archive)?, &place),
        };
        match result {
            Err(ReadError::Io(error)) => Ok(self.ledger.forgive(&place.name, error)?),
            other => other,
        }
    }

    fn tar(&mut self, mut archive: Stream<'a>, place: &Place) -> Result<(), ReadError> {
        let allowance = Cell::new(MAX_TAR_HEADER);
        let mut tar = tar::Archive::new(ReadWith(|buffer| {
            let length = archive.read(buffer)?;
            let left = allowance.get().checked_sub(length as u64);
            allowance.set(left.ok_or_else(|| io::Error::other("a tar header is too long"))?);
            Ok(length)
        }));
        // Reads on through tars that were joined with `cat`, and up to any checksum behind them.
        tar.set_ignore_zeros(true);
        for entry in tar.entries()? {
            let mut entry = entry?;
            self.count(1)?;
            allowance.set(u64::MAX);
            let (name, kind) = (entry.path_bytes().into_owned(), entry.header().entry_type());
            if kind.is_gnu_sparse() {
                self.file(&name, self.ledger.counted(&mut entry), place)?;
                io::copy(&mut self.ledger.counted(entry), &mut io::sink())?;
            } else {
                let mut content = entry.take(u64::MAX);
                if kind.is_file() || kind.is_contiguous() {
                    self.file(&name, &mut content, place)?;
                }
                io::copy(&mut content, &mut io::sink())?;
                if u64::MAX - content.limit() < content.get_ref().size() {
                    return Err(io::Error::from(io::ErrorKind::UnexpectedEof).into());
                }
            }
            allowance.set(MAX_TAR_HEADER);
        }
        Ok(())
    }

    fn zip(&mut self, archive: Spooled<'a>, place: &Place) -> Result<(), ReadError> {
        let Ok(mut zip) = zip::ZipArchive::new(BufReader::new(archive.clone())) else {
            return self.cut_zip(archive, place);
        };
        self.count(zip.len())?;
        for index in 0..zip.len() {
            let name = zip.by_index_data(index).map_err(io::Error::from)?.name_raw().to_vec();
            match zip.by_index(index) {
                Ok(entry) if entry.is_file() => {
                    self.file(&name, self.ledger.counted(entry), place)?
                }
                Ok(_) => {}
                Err(
                    reason @ (zip::result::ZipError::UnsupportedArchive(_)
                    | zip::result::ZipError::CompressionMethodNotSupported(_)),
                ) => {
                    return Err(ReadError::Unusable(format!(
                        "{} cannot be taken out of the zip ({reason}); \
                         unpack it yourself, or pack it again with tar and gzip",
                        place.of_entry(&name).name
                    )));
                }
                Err(error) => self.ledger.forgive(&place.of_entry(&name).name, error.into())?,
            }
        }
        Ok(())
    }

    /// A zip's directory is at its end. Without it, each file is found by its own header.
    fn cut_zip(&mut self, mut archive: Spooled<'a>, place: &Place) -> Result<(), ReadError> {
        self.ledger.forgive(&place.name, io::ErrorKind::UnexpectedEof.into())?;
        while let Ok(Some(entry)) = zip::read::read_zipfile_from_stream(&mut archive) {
            self.count(1)?;
            let name = entry.name_raw().to_vec();
            self.file(&name, self.ledger.counted(entry), place)?;
        }
        Ok(())
    }

    fn file(&mut self, name: &[u8], content: impl Read, archive: &Place) -> Result<(), ReadError> {
        if is_litter(name) {
            return Ok(());
        }
        let mut place = archive.of_entry(name);
        let stored = self.spool.keep(self.ledger.forgiving(place.name.clone(), content))?;
        let content = match decompress(Box::new(stored.clone()), &mut place, self.ledger)? {
            (Some(kind), stream) => return self.archive(kind, stream, place),
            (None, _) if place.layers == archive.layers => stored,
            (None, stream) => self.spool.keep(stream)?,
        };
        self.members.push(Member { name: place.name, content });
        Ok(())
    }

    fn count(&mut self, entries: usize) -> Result<(), ReadError> {
        self.entries += entries;
        if self.entries > MAX_ENTRIES {
            return Err(ReadError::PastLimit(format!(
                "the archive has more than {MAX_ENTRIES} entries; pack only one log's files"
            )));
        }
        Ok(())
    }
}

impl Place {
    fn of_entry(&self, name: &[u8]) -> Self {
        let name = String::from_utf8_lossy(name).replace(char::is_control, "");
        let mut name = name.trim_start_matches("./").to_owned();
        if !self.name.is_empty() {
            name = format!("{}/{name}", self.name);
        }
        if let Some((cut, _)) = name.char_indices().nth_back(NAME_CHARS) {
            name.replace_range(..cut, "…");
        }
        Self { name, layers: self.layers }
    }
}

/// What file managers leave behind.
fn is_litter(path: &[u8]) -> bool {
    path.split(|byte| b"/\\".contains(byte)).any(|step| {
        step.starts_with(b"._") || matches!(step, b"__MACOSX" | b".DS_Store" | b"Thumbs.db")
    })
}
