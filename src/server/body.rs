//! Request bodies: one that stalls times out, and one that is refused is read to its end.
//!
//! Closing a connection on a client that is still sending makes it report a broken pipe and lose
//! our answer. So what a handler leaves unread is discarded while the answer goes out.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, BodyDataStream, HttpBody};
use axum::extract::{Request, State};
use axum::http::header::EXPECT;
use bytes::Bytes;
use futures::StreamExt;
use tokio::time::{Instant, timeout, timeout_at};

use super::App;

/// A body has stalled when less than this arrives in the time allowed.
const MIN_PROGRESS: usize = 16 << 10;

const MAX_DISCARDED: usize = 2_000_000_000;
const DISCARD_TIMEOUT: Duration = Duration::from_secs(30);

/// Applies the stall timeout to the request's body, if it has one.
pub async fn with_timeout(State(app): State<Arc<App>>, request: Request) -> Request {
    if request.body().is_end_stream() {
        return request;
    }
    let is_being_sent = !request.headers().contains_key(EXPECT);
    request.map(|body| {
        let body = TimedBody {
            rest: Some(body.into_data_stream()),
            is_being_sent,
            stall_timeout: app.stall_timeout,
            waited: Duration::ZERO,
            arrived: 0,
        };
        Body::from_stream(futures::stream::unfold(body, |mut body| async {
            Some((body.next().await?, body))
        }))
    })
}

struct TimedBody {
    /// `None` once there is nothing more to wait for.
    rest: Option<BodyDataStream>,
    /// A client that sent `Expect: 100-continue` holds the body back until we first read.
    is_being_sent: bool,
    stall_timeout: Duration,
    /// Time spent on the client, not on our own disk, and bytes got, since the last progress.
    waited: Duration,
    arrived: usize,
}

impl TimedBody {
    async fn next(&mut self) -> Option<io::Result<Bytes>> {
        self.is_being_sent = true;
        let (asked_at, left) = (Instant::now(), self.stall_timeout.saturating_sub(self.waited));
        let chunk = match timeout(left, self.rest.as_mut()?.next()).await {
            Ok(chunk) => chunk.map(|chunk| chunk.map_err(io::Error::other)),
            Err(_) => Some(Err(io::Error::other(format!(
                "it stalled, with under {} KiB in {:?}",
                MIN_PROGRESS >> 10,
                self.stall_timeout
            )))),
        };
        match &chunk {
            Some(Ok(bytes)) if self.arrived + bytes.len() < MIN_PROGRESS => {
                self.waited += asked_at.elapsed();
                self.arrived += bytes.len();
            }
            Some(Ok(_)) => (self.waited, self.arrived) = (Duration::ZERO, 0),
            _ => self.rest = None,
        }
        chunk
    }
}

impl Drop for TimedBody {
    fn drop(&mut self) {
        if let Some(rest) = self.rest.take().filter(|_| self.is_being_sent) {
            tokio::spawn(timeout_at(Instant::now() + DISCARD_TIMEOUT, discard(rest)));
        }
    }
}

async fn discard(mut rest: BodyDataStream) {
    let mut discarded = 0;
    while discarded < MAX_DISCARDED
        && let Some(Ok(chunk)) = rest.next().await
    {
        discarded += chunk.len();
    }
}
