//! Lists the plain files in a tar or zip, and in the archives and compressed files inside it.

use std::cell::Cell;
use std::io::{self, BufReader, Read};

use super::spool::Spooled;
use super::{ArchiveKind, Location, ReadWith, Spool, Stream, UnpackContext, decompress};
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
    location: &Location,
    context: &'a UnpackContext,
    spool: &'a Spool,
) -> Result<Vec<Member<'a>>, ReadError> {
    let mut walk = Walk { context, spool, entries: 0, members: Vec::new() };
    walk.archive(kind, archive, location.clone())?;
    Ok(walk.members)
}

struct Walk<'a> {
    context: &'a UnpackContext,
    spool: &'a Spool<'a>,
    entries: usize,
    members: Vec<Member<'a>>,
}

impl<'a> Walk<'a> {
    fn archive(
        &mut self,
        kind: ArchiveKind,
        archive: Stream<'a>,
        mut location: Location,
    ) -> Result<(), ReadError> {
        location.descend()?;
        let result = match kind {
            ArchiveKind::Tar => self.tar(archive, &location),
            ArchiveKind::Zip => self.zip(self.spool.append(archive)?, &location),
        };
        match result {
            Err(ReadError::Io(error)) => Ok(self.context.record_damage(&location.name, error)?),
            other => other,
        }
    }

    fn tar(&mut self, mut archive: Stream<'a>, location: &Location) -> Result<(), ReadError> {
        let budget = Cell::new(MAX_TAR_HEADER);
        let mut tar = tar::Archive::new(ReadWith(|buffer| {
            let length = archive.read(buffer)?;
            let left = budget.get().checked_sub(length as u64);
            budget.set(left.ok_or_else(|| io::Error::other("a tar header is too long"))?);
            Ok(length)
        }));
        // Reads on through tars that were joined with `cat`, and up to any checksum behind them.
        tar.set_ignore_zeros(true);
        for entry in tar.entries()? {
            let mut entry = entry?;
            self.count(1)?;
            budget.set(u64::MAX);
            let (name, kind) = (entry.path_bytes().into_owned(), entry.header().entry_type());
            if kind.is_gnu_sparse() {
                self.file(&name, self.context.counted(&mut entry), location)?;
                io::copy(&mut self.context.counted(entry), &mut io::sink())?;
            } else {
                let mut content = entry.take(u64::MAX);
                if kind.is_file() || kind.is_contiguous() {
                    self.file(&name, &mut content, location)?;
                }
                io::copy(&mut content, &mut io::sink())?;
                if u64::MAX - content.limit() < content.get_ref().size() {
                    return Err(io::Error::from(io::ErrorKind::UnexpectedEof).into());
                }
            }
            budget.set(MAX_TAR_HEADER);
        }
        Ok(())
    }

    fn zip(&mut self, archive: Spooled<'a>, location: &Location) -> Result<(), ReadError> {
        let Ok(mut zip) = zip::ZipArchive::new(BufReader::new(archive.clone())) else {
            return self.cut_zip(archive, location);
        };
        self.count(zip.len())?;
        for index in 0..zip.len() {
            let name = zip.by_index_data(index).map_err(io::Error::from)?.name_raw().to_vec();
            match zip.by_index(index) {
                Ok(entry) if entry.is_file() => {
                    self.file(&name, self.context.counted(entry), location)?
                }
                Ok(_) => {}
                Err(
                    reason @ (zip::result::ZipError::UnsupportedArchive(_)
                    | zip::result::ZipError::CompressionMethodNotSupported(_)),
                ) => {
                    return Err(ReadError::Unusable(format!(
                        "{} cannot be taken out of the zip ({reason}); \
                         unpack it yourself, or pack it again with tar and gzip",
                        location.of_entry(&name).name
                    )));
                }
                Err(error) => {
                    self.context.record_damage(&location.of_entry(&name).name, error.into())?
                }
            }
        }
        Ok(())
    }

    /// A zip's directory is at its end. Without it, each file is found by its own header.
    fn cut_zip(&mut self, mut archive: Spooled<'a>, location: &Location) -> Result<(), ReadError> {
        self.context.record_damage(&location.name, io::ErrorKind::UnexpectedEof.into())?;
        while let Ok(Some(entry)) = zip::read::read_zipfile_from_stream(&mut archive) {
            self.count(1)?;
            let name = entry.name_raw().to_vec();
            self.file(&name, self.context.counted(entry), location)?;
        }
        Ok(())
    }

    fn file(
        &mut self,
        name: &[u8],
        content: impl Read,
        archive: &Location,
    ) -> Result<(), ReadError> {
        if is_metadata(name) {
            return Ok(());
        }
        let mut location = archive.of_entry(name);
        let stored =
            self.spool.append(self.context.until_damage(location.name.clone(), content))?;
        let content = match decompress(Box::new(stored.clone()), &mut location, self.context)? {
            (Some(kind), stream) => return self.archive(kind, stream, location),
            (None, _) if location.layers == archive.layers => stored,
            (None, stream) => self.spool.append(stream)?,
        };
        self.members.push(Member { name: location.name, content });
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

impl Location {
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
fn is_metadata(path: &[u8]) -> bool {
    path.split(|byte| b"/\\".contains(byte)).any(|step| {
        step.starts_with(b"._") || matches!(step, b"__MACOSX" | b".DS_Store" | b"Thumbs.db")
    })
}
