//! A log that is still being written.

use super::blocks::{BLOCK_SIZE, Block};
use super::chunks::Chunks;
use super::dispatch::Dispatch;
use super::lines::LineStream;
use crate::model::Trace;
use crate::read::{FILE_FORMATS, LOG_FORMATS, ReadError, unpack};

/// Takes a log piece by piece, and gives its trace at any point without reading it again. The log
/// must be UTF-8, made of lines, and oldest first.
pub struct GrowingLog {
    chunks: Chunks,
    stream: LineStream<'static>,
    dispatch: Dispatch<'static>,
    has_begun: bool,
}

impl GrowingLog {
    pub fn new() -> Self {
        let (stream, dispatch) = (LineStream::new(LOG_FORMATS), Dispatch::new(LOG_FORMATS));
        Self { chunks: Chunks::default(), stream, dispatch, has_begun: false }
    }

    /// Takes the next bytes. An unfinished last line waits for its end.
    pub fn feed(&mut self, mut bytes: &[u8]) -> Result<(), ReadError> {
        if !std::mem::replace(&mut self.has_begun, true)
            && (unpack::is_packed(bytes) || FILE_FORMATS.iter().any(|it| (it.recognises)(bytes)))
        {
            let why =
                "only an uncompressed text log can be followed; open this file without --follow";
            return Err(ReadError::Unusable(why.to_owned()));
        }
        let sink = &mut |block| self.dispatch.feed(block).map(Block::into_spare);
        let (mut spare, size) = (String::new(), bytes.len().clamp(1, BLOCK_SIZE));
        while !bytes.is_empty()
            && let Some(chunk) = self.chunks.read(&mut bytes, size, spare)?
        {
            spare = self.stream.add(chunk, sink)?;
        }
        Ok(())
    }

    /// The trace of the whole lines so far.
    pub fn trace(&self) -> Result<Trace, ReadError> {
        let mut dispatch = self.dispatch.clone();
        let sink = &mut |block| dispatch.feed(block).map(Block::into_spare);
        let summary = self.stream.clone().finish(String::new(), sink)?;
        dispatch.finish(summary)?.ok_or_else(|| {
            ReadError::Unusable(
                "the log has no GC line yet; it is shown when the first comes".to_owned(),
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::testing::{TESTDATA, fixture, read};

    #[test]
    fn refuses_what_is_not_made_of_lines() {
        let compressed = std::fs::read(format!("{TESTDATA}/jvm/cms-8-failures.log.gz")).unwrap();
        for bytes in [compressed, fixture("go/sample.trace.gz")] {
            assert!(GrowingLog::new().feed(&bytes).unwrap_err().to_string().contains("--follow"));
        }
    }

    #[test]
    fn gives_at_any_point_the_trace_of_the_whole_lines_so_far() {
        let names = [
            "jvm/g1-17-safepoint",
            "jvm/cms-8-failures",
            "go/go1.16-gctrace",
            "v8/node26-plain",
            "ark/synthetic-g1-short",
        ];
        for (name, prefix) in names.iter().flat_map(|name| [(name, ""), (name, "web-1 app ")]) {
            let log = String::from_utf8(fixture(&format!("{name}.log.gz"))).unwrap();
            let log: String = log.lines().map(|line| format!("{prefix}{line}\n")).collect();
            let mut growing = GrowingLog::new();
            assert!(growing.trace().unwrap_err().to_string().contains("no GC line yet"));
            let (start, end) = log.split_at(log.len() / 2);
            for (part, whole) in [(start, &start[..=start.rfind('\n').unwrap()]), (end, &log)] {
                part.as_bytes().chunks(97).for_each(|bytes| growing.feed(bytes).unwrap());
                assert!(growing.trace().unwrap() == read(whole).unwrap(), "{name} {prefix}");
            }
        }
    }
}
