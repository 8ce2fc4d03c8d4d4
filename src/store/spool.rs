//! An upload on its way in: hashed as it is written to a scratch file, and never held in memory.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::pin::pin;

use bytes::Bytes;
use futures::{Stream, TryStreamExt};
use tempfile::NamedTempFile;

use super::{Store, StoreError, TraceId};
use crate::read;

/// What the names of scratch files begin with.
pub(super) const PREFIX: &str = "mmuscope-upload-";

/// Chunks that may wait for the disk while the network brings the next.
const BUFFERED_CHUNKS: usize = 4;

/// A whole upload that is not yet a trace. Dropping it removes the file.
pub struct Spooled {
    pub(super) file: NamedTempFile,
    pub(super) id: TraceId,
    pub size: u64,
}

impl Spooled {
    pub fn path(&self) -> &Path {
        self.file.path()
    }

    /// A handle of its own, at the first byte.
    pub(super) fn reader(&self) -> io::Result<File> {
        self.file.reopen()
    }
}

impl Store {
    /// Takes in a request's body, or a part of one.
    pub async fn spool_stream<E: From<StoreError>>(
        &self,
        chunks: impl Stream<Item = Result<Bytes, E>>,
    ) -> Result<Spooled, E> {
        let (sender, mut receiver) = tokio::sync::mpsc::channel::<Bytes>(BUFFERED_CHUNKS);
        let written = self.spool(move |file| {
            std::iter::from_fn(|| receiver.blocking_recv())
                .try_for_each(|chunk| file.write_all(&chunk))
        });
        let received = async move {
            let mut chunks = pin!(chunks);
            while let Some(chunk) = chunks.try_next().await? {
                if sender.send(chunk).await.is_err() {
                    break; // the writer failed, and will say why
                }
            }
            Ok::<(), E>(())
        };
        let (received, written) = tokio::join!(received, written);
        received?;
        Ok(written?)
    }

    /// Takes in the files of one rotated log, each with its name, as a tar.
    pub async fn spool_bundle(&self, files: Vec<(String, PathBuf)>) -> Result<Spooled, StoreError> {
        self.spool(move |file| read::bundle(&files, file)).await
    }

    /// Takes in whatever `fill` writes. It runs on a thread where it may block.
    pub async fn spool(
        &self,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()> + Send + 'static,
    ) -> Result<Spooled, StoreError> {
        let folder = self.backend.scratch.clone();
        let write = move || {
            let file = scratch_file(&folder)?;
            let hasher = write_hashed(file.as_file(), |out| fill(out))?;
            io::Result::Ok(Spooled { file, id: TraceId::of(&hasher), size: hasher.count() })
        };
        Ok(tokio::task::spawn_blocking(write).await??)
    }
}

/// Locked for as long as it lives, which tells the sweep that it is no leftover.
pub(super) fn scratch_file(folder: &Path) -> io::Result<NamedTempFile> {
    let file = tempfile::Builder::new().prefix(PREFIX).tempfile_in(folder)?;
    if cfg!(unix) {
        // Elsewhere a lock would keep out our own reader. Where locks fail, so does the sweep's
        // attempt, and it leaves the file alone.
        file.as_file().lock().ok();
    }
    Ok(file)
}

/// Appends what `fill` writes, and returns its hash.
pub(super) fn write_hashed(
    file: &File,
    fill: impl FnOnce(&mut BufWriter<HashingWriter<'_>>) -> io::Result<()>,
) -> io::Result<blake3::Hasher> {
    let mut writer = BufWriter::with_capacity(1 << 16, HashingWriter(file, blake3::Hasher::new()));
    fill(&mut writer)?;
    Ok(writer.into_inner()?.1)
}

pub(super) struct HashingWriter<'a>(&'a File, blake3::Hasher);

impl Write for HashingWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.0.write(bytes)?;
        self.1.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
