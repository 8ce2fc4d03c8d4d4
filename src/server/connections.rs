//! Accepts connections until told to stop, then lets the requests under way finish.
//!
//! `axum::serve` would do, but it waits for ever on a client that never completes its headers.

use std::pin::pin;
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio_io_timeout::TimeoutWriter;

/// How long a connection may wait for a request's headers, or for its client to read on. Load
/// balancers commonly keep an idle one for 60 s, and should be the ones to close it.
const LONGEST_IDLE: Duration = Duration::from_secs(75);

/// Short of the 30 s after which Kubernetes kills.
const LONGEST_GOODBYE: Duration = Duration::from_secs(25);

pub async fn serve(mut listener: TcpListener, router: Router, stop: impl Future<Output = ()>) {
    let (stopping, stop_notice) = watch::channel(());
    let mut stop = pin!(stop);
    loop {
        tokio::select! {
            // This `accept` rides out a lack of file descriptors.
            (stream, _) = Listener::accept(&mut listener) => {
                tokio::spawn(converse(stream, router.clone(), stop_notice.clone()));
            }
            () = &mut stop => break,
        }
    }
    drop((listener, stop_notice));
    tracing::info!("stopping once the requests under way are answered");
    stopping.send_replace(());
    if tokio::time::timeout(LONGEST_GOODBYE, stopping.closed()).await.is_err() {
        tracing::warn!(connections = stopping.receiver_count(), "gave up waiting");
    }
}

async fn converse(stream: TcpStream, router: Router, mut stop_notice: watch::Receiver<()>) {
    stream.set_nodelay(true).ok();
    let mut stream = Box::pin(TimeoutWriter::new(stream));
    stream.as_mut().set_timeout_pinned(Some(LONGEST_IDLE));
    let mut connection = pin!(
        http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(LONGEST_IDLE)
            .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router))
    );
    let ended = tokio::select! {
        ended = &mut connection => ended,
        _ = stop_notice.changed() => {
            connection.as_mut().graceful_shutdown();
            connection.await
        }
    };
    if let Err(error) = ended {
        tracing::debug!(%error, "a connection ended badly");
    }
}
