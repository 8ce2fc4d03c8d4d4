//! What an operator watches: health checks, Prometheus metrics and the access log.

use std::sync::Arc;
use std::time::Instant;

use axum::Extension;
use axum::extract::{MatchedPath, Request, State};
use axum::http::Method;
use axum::http::header::CONTENT_TYPE;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use prometheus_client::encoding::EncodeLabelSet;
use prometheus_client::encoding::text::{encode_eof, encode_registry};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use super::upload::MAX_UPLOADS;
use super::{App, Problem, Role};
use crate::scheduler::{Queue, memory};
use crate::store::{Counters, StoreError};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub struct Metrics {
    registry: Registry,
    requests: Family<Labels, Counter>,
    seconds: Family<Labels, Histogram, fn() -> Histogram>,
    pub answers_computed: Counter,
    pub answers_cancelled: Counter,
}

/// Drawn from our own routes, so that no client can add series without end.
#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Labels {
    route: String,
    method: &'static str,
    status: u16,
}

impl Metrics {
    pub fn new(store: &Counters) -> Self {
        let buckets: fn() -> _ = || Histogram::new(exponential_buckets(0.000_25, 4.0, 10));
        let mut metrics = Self {
            registry: Registry::with_prefix("mmuscope"),
            requests: Family::default(),
            seconds: Family::new_with_constructor(buckets),
            answers_computed: Counter::default(),
            answers_cancelled: Counter::default(),
        };
        let Self { registry, requests, seconds, answers_computed, answers_cancelled } =
            &mut metrics;
        registry.register("requests", "Requests answered", requests.clone());
        registry.register("request_duration_seconds", "Time to an answer", seconds.clone());
        for (name, help, counter) in [
            ("answers_computed", "Answers that were not in the cache", &*answers_computed),
            ("answers_cancelled", "Answers whose client hung up first", &*answers_cancelled),
            ("parses", "Files parsed, rebuilt snapshots included", &store.parses),
            ("snapshots_read", "Traces opened from their snapshots", &store.snapshots_read),
            ("records_read", "Records read from the store", &store.records_read),
        ] {
            registry.register(name, help, counter.clone());
        }
        metrics
    }
}

/// Counts and logs every request. The query is left out, in case someone puts a token there.
pub async fn observe(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let (method, uri, started) = (request.method().clone(), request.uri().clone(), Instant::now());
    let route = request.extensions().get().map_or("other", MatchedPath::as_str).to_owned();
    let response = next.run(request).await;

    let (path, status, elapsed) = (uri.path(), response.status().as_u16(), started.elapsed());
    let labels = Labels { route, method: method_label(&method), status };
    app.metrics.requests.get_or_create(&labels).inc();
    app.metrics.seconds.get_or_create(&labels).observe(elapsed.as_secs_f64());

    let micros = u64::try_from(elapsed.as_micros()).unwrap_or(u64::MAX);
    match response.extensions().get::<Problem>() {
        Some(Problem { detail, .. }) if response.status().is_server_error() => {
            tracing::error!(%method, path, status, micros, detail, "request");
        }
        _ => tracing::info!(%method, path, status, micros, "request"),
    }
    response
}

fn method_label(method: &Method) -> &'static str {
    ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"]
        .into_iter()
        .find(|known| method == known)
        .unwrap_or("other")
}

/// Whether the process answers
#[utoipa::path(get, path = "/healthz", security(()), responses((status = 200, description = "It does", body = String)))]
pub async fn healthz() -> &'static str {
    "ok\n"
}

/// Whether the store can be reached
#[utoipa::path(get, path = "/readyz", security(()), responses((status = 200, description = "It can", body = String)))]
pub async fn readyz(
    State(app): State<Arc<App>>,
    Extension(role): Extension<Role>,
) -> Result<&'static str, Problem> {
    match app.store.check().await {
        Ok(()) => Ok("ok\n"),
        // S3's own words can name the bucket and the account.
        Err(error) if role == Role::Anonymous => {
            tracing::error!(%error, "not ready");
            Err(StoreError::Unavailable("the log says why".to_owned()).into())
        }
        Err(error) => Err(error.into()),
    }
}

/// Metrics for Prometheus
#[utoipa::path(
    get,
    path = "/metrics",
    responses((status = 200, description = "The metrics", body = String, content_type = "application/openmetrics-text"))
)]
pub async fn metrics(State(app): State<Arc<App>>) -> Result<impl IntoResponse, Problem> {
    let mut text = String::new();
    for registry in [&app.metrics.registry, &gauges(&app).await] {
        encode_registry(&mut text, registry).map_err(Problem::internal)?;
    }
    encode_eof(&mut text).map_err(Problem::internal)?;
    Ok(([(CONTENT_TYPE, OPEN_METRICS)], text))
}

/// The server's state at this moment.
async fn gauges(app: &App) -> Registry {
    let (mut registry, usage) = (Registry::with_prefix("mmuscope"), app.scheduler.usage());
    let uploads = MAX_UPLOADS - app.uploads.available_permits();
    for (name, help, value) in [
        ("memory_limit_bytes", "The value of --memory", app.scheduler.capacity.memory),
        ("memory_reserved_bytes", "Memory set aside for running jobs", usage.reserved_bytes),
        ("memory_resident_bytes", "Memory that the process holds", memory::resident()),
        ("cache_bytes", "Memory that the cache holds", app.cache.bytes().await),
        ("uploads_under_way", "Uploads arriving or being read", uploads as u64),
        ("connections", "Open connections", app.connections.count() as u64),
    ] {
        registry.register(name, help, ConstGauge::new(value));
    }
    for (name, help, counts) in [
        ("jobs_waiting", "Parses and questions that wait for a slot or memory", usage.waiting),
        ("jobs_running", "Parses and questions that have a slot", usage.running),
    ] {
        let by_queue = Family::<_, Gauge>::default();
        for (queue, count) in Queue::ALL.into_iter().zip(counts) {
            by_queue.get_or_create(&[("queue", queue.name())]).set(count as i64);
        }
        registry.register(name, help, by_queue);
    }
    registry
}
