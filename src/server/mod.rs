//! The web server: parameters in, one call, answer out.

mod access;
mod answers;
mod app;
mod body;
mod cache;
mod compare;
mod connections;
mod go_tool;
mod monitor;
mod openapi;
mod problem;
mod public_url;
mod refusals;
mod reply;
mod routes;
mod sign_in;
mod site;
mod traces;
mod upload;

use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener;

pub use access::{Access, Role, Token};
pub use app::{App, Settings};
use problem::Problem;
pub use public_url::PublicUrl;
use reply::{Reply, attachment};

use crate::store::Store;

const SWEEP_EVERY: Duration = Duration::from_secs(600);

/// Answers on `listener` until `stop`, and then until the requests under way are done.
pub async fn serve(
    app: &Arc<App>,
    listener: TcpListener,
    retention: Option<Duration>,
    stop: impl Future<Output = ()>,
) {
    let housekeeping = tokio::spawn(keep_house(app.store.clone(), retention));
    connections::serve(listener, routes::router(app), stop).await;
    housekeeping.abort();
}

/// Every server that shares a store does this. Doing it twice at once does no harm.
async fn keep_house(store: Arc<Store>, retention: Option<Duration>) {
    let pause = retention.map_or(SWEEP_EVERY, |age| (age / 10).min(SWEEP_EVERY));
    loop {
        let round = async {
            if let Some(retention) = retention {
                store.expire(retention).await?;
            }
            store.sweep().await
        };
        if let Err(error) = round.await {
            tracing::warn!(%error, "the store was not swept");
        }
        tokio::time::sleep(pause).await;
    }
}
