//! Writes an answer on a thread of its own, a chunk at a time, at the pace of its client.

use std::io::{self, BufWriter, Write};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use axum::response::Response;
use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use serde::Serialize;
use tokio::runtime::Handle;
use tokio::sync::mpsc;

use super::cache::Key;
use super::reply::{HTML, Headers, JSON};
use super::{Problem, Reply};
use crate::answers::Body;
use crate::scheduler::Permit;

/// A body up to this size is cached, and sent with its length.
const MAX_WHOLE: usize = 2 << 20;
const CHUNK: usize = 128 << 10;
const BUFFERED_CHUNKS: usize = 4;

/// A job that has waited this long for its client gives up its slot.
const SLOW_CLIENT: Duration = Duration::from_secs(2);

/// A computed answer that has not been written yet.
pub struct Output {
    pub content_type: &'static str,
    pub body: Body<'static>,
    /// The caveats that the body has no place for.
    pub notes: Vec<String>,
}

impl Output {
    pub fn html(page: String) -> Self {
        Self { content_type: HTML, body: page.into(), notes: Vec::new() }
    }

    pub fn json(value: impl Serialize + Send + 'static) -> Self {
        Self { content_type: JSON, body: Body::json(Box::new(value)), notes: Vec::new() }
    }
}

pub enum Written {
    Whole(Reply),
    Streaming(Response),
}

/// Returns once the body has ended or has proved long. Writing stops when the response is dropped.
pub async fn write(output: Output, permit: Arc<Permit>, key: Key) -> Result<Written, Problem> {
    let Output { content_type, body, notes } = output;
    let (sender, mut receiver) = mpsc::channel(BUFFERED_CHUNKS);
    let writer = tokio::task::spawn_blocking(move || {
        let sink = ChunkSender { sender, permit, slot_time_left: Some(SLOW_CLIENT) };
        let mut out = BufWriter::with_capacity(CHUNK, sink);
        body.write_to(&mut out).and_then(|()| out.flush())
    });
    // A writer that fails must break the connection, or the client would take the body for whole.
    let end = stream::once(async { writer.await? }).try_filter_map(|()| async { Ok(None) });
    let mut chunks = stream::poll_fn(move |cx| receiver.poll_recv(cx)).map(Ok).chain(end).boxed();

    let mut start = Vec::new();
    while start.len() <= MAX_WHOLE {
        match chunks.try_next().await.map_err(|error: io::Error| Problem::internal(error))? {
            Some(chunk) => start.extend_from_slice(&chunk),
            None => return Ok(Written::Whole(Reply::new(content_type, start).with_notes(&notes))),
        }
    }
    // The body cannot be hashed before it is sent. Within one process, the question determines it.
    static PROCESS: LazyLock<uuid::Uuid> = LazyLock::new(uuid::Uuid::new_v4);
    let etag = blake3::keyed_hash(key.0.as_bytes(), PROCESS.as_bytes());
    let body = axum::body::Body::from_stream(stream::iter([Ok(Bytes::from(start))]).chain(chunks));
    Ok(Written::Streaming(Headers::new(content_type, etag).with_notes(&notes).respond(body)))
}

struct ChunkSender {
    sender: mpsc::Sender<Bytes>,
    permit: Arc<Permit>,
    /// How much longer it may wait for the client in its slot; `None` once it has left that.
    slot_time_left: Option<Duration>,
}

impl Write for ChunkSender {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Some(left) = self.slot_time_left.filter(|_| self.sender.capacity() == 0) {
            let started = Instant::now();
            let room = async { tokio::time::timeout(left, self.sender.reserve()).await.is_ok() };
            let has_room = Handle::current().block_on(room);
            self.slot_time_left = left.checked_sub(started.elapsed()).filter(|_| has_room);
            if self.slot_time_left.is_none() {
                self.permit.release_slot();
            }
        }
        let chunk = &bytes[..bytes.len().min(CHUNK)];
        let sent = self.sender.blocking_send(Bytes::copy_from_slice(chunk));
        sent.map(|()| chunk.len()).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
