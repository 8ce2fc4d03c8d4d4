//! JDK Flight Recorder files, as OpenJDK has written them since 11 and 8u262.
//!
//! A file is a row of chunks, each with its own metadata, which is what decodes its events:
//!
//! ```text
//! split ─▶ chunk (schema, record) ─▶ run ─▶ track (collections, phases, stalls, coverage)
//! ```

mod bytes;
mod chunk;
mod collections;
mod coverage;
mod jvm;
mod kind;
mod losses;
mod pauses;
mod phases;
mod record;
mod recording;
mod run;
mod schema;
mod split;
mod stalls;
mod track;

use std::io::Read;
use std::mem;

use self::recording::Recording;
use self::split::{Batch, MAGIC};
use super::ReadError;
use super::format::FileFormat;
use crate::model::Trace;

pub const RECORDING: FileFormat = FileFormat { recognises: |head| head.starts_with(MAGIC), read };

/// The magic and version 0.9, which shares nothing else with today's format.
const ORACLE_JDK_8: &[u8] = b"FLR\0\0\0\0\x09";

/// The pool parses one batch of chunks while this thread reads the next.
fn read(input: &mut (dyn Read + Send)) -> Result<Trace, ReadError> {
    let mut recording = Recording::default();
    let (mut batch, mut next) = (Batch::default(), Batch::default());
    loop {
        let mut added = Ok(());
        let followed = rayon::in_place_scope(|scope| {
            scope.spawn(|_| added = add(&mut recording, &batch));
            if batch.is_last { Ok(()) } else { next.follow(&batch, input) }
        });
        added.and(followed)?;
        if batch.is_last {
            return recording.finish();
        }
        mem::swap(&mut batch, &mut next);
    }
}

fn add(recording: &mut Recording, batch: &Batch) -> Result<(), ReadError> {
    for chunk in batch.chunks() {
        if chunk.bytes.starts_with(ORACLE_JDK_8) {
            return Err(ReadError::Unusable(
                "this flight recording is in the old format of Oracle's JDK 7 and 8; record a log \
                 with -Xloggc:gc.log -XX:+PrintGCDetails instead"
                    .to_owned(),
            ));
        }
        recording.add(chunk)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests;
