//! Accepts connections until told to stop, then lets the requests under way finish.
//!
//! `axum::serve` would do, but it accepts connections without limit, and waits for ever on a client
//! that never completes its headers.

use std::collections::VecDeque;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{Instant, sleep_until, timeout};
use tokio_io_timeout::TimeoutWriter;
use tokio_util::sync::CancellationToken;

/// How long a connection may wait for a request's headers, or for its client to read on. Load
/// balancers commonly keep an idle one for 60 s, and should be the ones to close it.
const IDLE_TIMEOUT: Duration = Duration::from_secs(75);

/// Short of the 30 s after which Kubernetes kills.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(25);

const MAX_CONNECTIONS: u32 = 10_000;

/// How long a new connection has for its first request, before it can be closed to make room.
const FIRST_REQUEST_TIME: Duration = Duration::from_millis(250);

/// The connections that are open.
pub struct Connections {
    limit: u32,
    permits: Arc<Semaphore>,
}

impl Connections {
    /// Raises the limit on open files as far as it needs, and leaves half of them to the store.
    pub fn new() -> Self {
        let wanted = 2 * MAX_CONNECTIONS;
        let files = rlimit::increase_nofile_limit(wanted.into()).unwrap_or(1024);
        let limit = u32::try_from(files).map_or(wanted, |files| files.min(wanted)) / 2;
        Self { limit, permits: Arc::new(Semaphore::new(limit as usize)) }
    }

    pub fn count(&self) -> usize {
        self.limit as usize - self.permits.available_permits()
    }

    pub async fn serve(
        &self,
        mut listener: TcpListener,
        router: Router,
        stop: impl Future<Output = ()>,
    ) {
        let stopping = CancellationToken::new();
        let accept = async {
            let mut oldest_first = VecDeque::new();
            loop {
                // This `accept` rides out a lack of file descriptors.
                let (stream, _) = Listener::accept(&mut listener).await;
                let Some(permit) = self.make_room(&mut oldest_first).await else { return };
                let close = stopping.child_token();
                oldest_first.push_back((Instant::now(), close.clone()));
                tokio::spawn(serve_connection(stream, router.clone(), close, permit));
            }
        };
        tokio::select! {
            () = accept => {}
            () = stop => {}
        }
        drop(listener);
        tracing::info!("stopping once the requests under way are answered");
        stopping.cancel();
        if timeout(SHUTDOWN_TIMEOUT, self.permits.acquire_many(self.limit)).await.is_err() {
            tracing::warn!("gave up waiting for the requests under way");
        }
    }

    /// At the limit, tells the oldest connections to close until one does. An idle one does so at
    /// once, and a busy one after its response.
    async fn make_room(
        &self,
        open: &mut VecDeque<(Instant, CancellationToken)>,
    ) -> Option<OwnedSemaphorePermit> {
        if open.len() > 2 * self.limit as usize {
            open.retain(|(_, close)| !close.is_cancelled());
        }
        let close_oldest = async {
            while let Some((opened_at, close)) = open.front() {
                if !close.is_cancelled() {
                    if opened_at.elapsed() < FIRST_REQUEST_TIME {
                        sleep_until(*opened_at + FIRST_REQUEST_TIME).await;
                    }
                    close.cancel();
                    tokio::time::sleep(Duration::from_millis(1)).await;
                }
                open.pop_front();
            }
            std::future::pending().await
        };
        tokio::select! {
            biased;
            permit = self.permits.clone().acquire_owned() => permit.ok(),
            never = close_oldest => never,
        }
    }
}

async fn serve_connection(
    stream: TcpStream,
    router: Router,
    close: CancellationToken,
    _permit: OwnedSemaphorePermit,
) {
    let _mark_closed = close.drop_guard_ref();
    stream.set_nodelay(true).ok();
    let mut stream = Box::pin(TimeoutWriter::new(stream));
    stream.as_mut().set_timeout_pinned(Some(IDLE_TIMEOUT));
    let mut connection = pin!(
        http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(IDLE_TIMEOUT)
            .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router))
    );
    let ended = tokio::select! {
        biased;
        ended = &mut connection => ended,
        () = close.cancelled() => {
            connection.as_mut().graceful_shutdown();
            connection.await
        }
    };
    if let Err(error) = ended {
        tracing::debug!(%error, "a connection failed");
    }
}
