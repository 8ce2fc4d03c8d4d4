//! The web server: parameters in, one call, answer out.

mod access;
mod answers;
mod app;
mod body;
mod cache;
mod compare;
mod connections;
mod download;
mod error_pages;
mod forms;
mod go_tool;
mod labels;
mod live;
mod monitor;
mod openapi;
mod params;
mod problem;
mod public_url;
mod questions;
mod reply;
mod request_log;
mod routes;
mod sign_in;
mod site;
mod stream;
mod traces;
mod trend;
mod upload;

use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener;

pub use access::{Access, Role, Token};
pub use app::{App, Settings};
use download::{attachment, download};
pub use live::LiveLog;
use params::{NoQuery, Params};
use problem::Problem;
pub use public_url::PublicUrl;
use questions::Question;
use reply::Reply;
use stream::Output;

use crate::store::Store;

const SWEEP_INTERVAL: Duration = Duration::from_secs(600);

/// Answers on `listener` until `stop`, and then until the requests under way are done.
pub async fn serve(app: &Arc<App>, listener: TcpListener, stop: impl Future<Output = ()>) {
    let sweeps = tokio::spawn(sweep_regularly(app.store.clone()));
    app.connections.serve(listener, routes::router(app), stop).await;
    sweeps.abort();
}

/// Every server that shares a store does this. Doing it twice at once does no harm.
async fn sweep_regularly(store: Arc<Store>) {
    let pause = store.retention.map_or(SWEEP_INTERVAL, |age| (age / 10).min(SWEEP_INTERVAL));
    loop {
        let (expired, swept) = (store.expire().await, store.sweep().await);
        if let Err(error) = expired.and(swept) {
            tracing::warn!(%error, "the store was not swept");
        }
        tokio::time::sleep(pause).await;
    }
}
