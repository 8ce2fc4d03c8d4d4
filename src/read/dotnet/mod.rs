//! .NET's EventPipe traces (`.nettrace`), versions 4 to 6.

mod blocks;
mod collections;
mod event;
mod header;
mod process;
mod rows;
mod session;
#[cfg(test)]
mod tests;
mod track;
mod wire;

use std::io::{BufReader, Read};

use super::ReadError;
use super::format::FileFormat;
use crate::model::{Count, Runtime, Trace, Warning, WarningCode, check_track_count};
use blocks::{BlockKind, Blocks, End, MAGIC, SERIALIZER};
use header::Header;
use session::Session;

pub const NETTRACE: FileFormat =
    FileFormat { recognises: |head| head.starts_with(MAGIC) || head.starts_with(SERIALIZER), read };

const RECORD: &str = "dotnet-trace collect --profile gc-collect";

fn read(input: &mut (dyn Read + Send)) -> Result<Trace, ReadError> {
    let mut blocks = Blocks::open(BufReader::new(input))?;
    let layout = blocks.layout;
    let header = match blocks.next() {
        Ok((BlockKind::Header, block)) => Header::parse(block, layout),
        Err(End::Io(error)) => return Err(error.into()),
        _ => None,
    };
    let mut session = Session::new(header.ok_or_else(blocks::bad_header)?, layout);
    let end = loop {
        match blocks.next().map(|(kind, block)| session.take(kind, block)) {
            Ok(Some(())) => check_track_count(session.processes.len())?,
            Ok(None) => break End::Damaged,
            Err(End::Io(error)) => return Err(error.into()),
            Err(end) => break end,
        }
    };

    let Session { header, processes, lost_events, .. } = session;
    let recorded = processes.into_iter().filter(|(_, process)| process.records_gc);
    let tracks: Vec<_> = recorded
        .map(|(pid, process)| track::of(process, pid, &header))
        .collect::<Result<_, _>>()?;
    let Some(first) = tracks.first() else { return Err(no_gc_events(&end)) };
    let release = first.settings.version.as_ref().map(|it| format!(" {}", it.release));
    let numbers = tracks.iter().map(|track| collections::missing(&track.collections));
    Ok(Trace {
        runtime: Runtime::Dotnet,
        format: format!(".NET{} EventPipe trace", release.unwrap_or_default()),
        warnings: lost(lost_events, numbers.sum())
            .into_iter()
            .chain(ended(&end, blocks.offset))
            .collect(),
        tracks,
    })
}

fn no_gc_events(end: &End) -> ReadError {
    ReadError::Unusable(match end {
        End::Complete => format!(
            "this .NET trace has no GC events: they were not switched on, or no collection ran. \
             Record with `{RECORD}`"
        ),
        _ => format!(
            "this .NET trace ends before its first GC event. A killed process keeps its events \
             only with DOTNET_EventPipeOutputStreaming=1, or when recorded with `{RECORD}`"
        ),
    })
}

fn lost(events: u64, collections: u64) -> Option<Warning> {
    let (events, collections) = (Count(events), Count(collections));
    let (code, what) = match (events.0, collections.0) {
        (0, 0) => return None,
        (0, _) => (WarningCode::CyclesMissing, format!("{collections} collections are missing")),
        (_, 0) => (WarningCode::EventsDropped, format!("The runtime lost {events} events")),
        _ => (
            WarningCode::EventsDropped,
            format!("The runtime lost {events} events, and {collections} collections with them"),
        ),
    };
    let message = format!(
        "{what}, so the results may look better than they were. Record fewer events, as \
         `{RECORD}` does, or raise its --buffersize."
    );
    Some(Warning::new(code, message))
}

fn ended(end: &End, offset: u64) -> Option<Warning> {
    let (code, what) = match end {
        End::CutOff => (WarningCode::CutOff, "is cut off".to_owned()),
        End::Damaged => (WarningCode::Damaged, format!("is damaged near byte {}", Count(offset))),
        End::Complete | End::Io(_) => return None,
    };
    Some(Warning::new(code, format!("The trace {what}, and is read up to there.")))
}
