//! Every route, and the layers that a request passes on its way to one.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{StatusCode, Uri};
use axum::middleware::{from_fn, from_fn_with_state, map_request_with_state};
use axum::response::IntoResponse;
use axum::routing::{get, post};
use tower_http::CompressionLevel;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::compression::predicate::{NotForContentType, SizeAbove};
use tower_http::compression::{CompressionLayer, Predicate};

use super::download::RAW;
use super::{
    App, Problem, access, answers, body, compare, error_pages, forms, go_tool, labels, monitor,
    openapi, reply, request_log, sign_in, site, traces, trend,
};
use crate::answers::ANSWERS;

pub fn router(app: &Arc<App>) -> Router {
    let guarded = Router::new()
        .route("/api/traces", get(traces::list).post(traces::upload))
        .route("/api/traces/{id}", get(traces::summary).patch(labels::patch).delete(traces::delete))
        .route("/api/traces/{id}/raw", get(traces::raw))
        .route(
            "/api/traces/{id}/request-log",
            get(request_log::get).put(request_log::put).delete(request_log::delete),
        )
        .route("/traces/{id}/mmu", get(go_tool::mmu))
        .route("/api/openapi.json", get(openapi::describe))
        .route("/metrics", get(monitor::metrics))
        .merge(answers::routes())
        .merge(compare::routes())
        .merge(trend::routes())
        .merge(site::routes())
        .merge(forms::routes())
        .route_layer(from_fn(access::require_role));
    let open = Router::new()
        .route("/static/{name}", get(site::asset))
        .route("/sign-in", get(sign_in::form).post(sign_in::sign_in))
        .route("/sign-out", post(sign_in::sign_out))
        .route("/healthz", get(monitor::healthz))
        .route("/readyz", get(monitor::readyz));
    let routes = guarded.merge(open).fallback(no_route).method_not_allowed_fallback(no_method);
    let router = layered(routes, app);
    match app.prefix() {
        "" => router,
        // Layers run after routing, so changing the path takes a router around the router.
        _ => Router::new()
            .fallback_service(router)
            .layer(map_request_with_state(app.clone(), strip_prefix)),
    }
}

/// From the innermost layer to the outermost.
fn layered(routes: Router<Arc<App>>, app: &Arc<App>) -> Router {
    let worth_compressing = SizeAbove::new(512).and(NotForContentType::const_new(RAW));
    let compression = CompressionLayer::new().quality(CompressionLevel::Precise(2));
    routes
        .layer(CatchPanicLayer::custom(|_| Problem::internal("a handler panicked").into_response()))
        .layer(from_fn_with_state(app.clone(), error_pages::present))
        .layer(from_fn_with_state(app.clone(), access::identify))
        .layer(map_request_with_state(app.clone(), body::with_timeout))
        .layer(compression.compress_when(worth_compressing))
        .layer(from_fn_with_state(app.clone(), reply::finish))
        .layer(from_fn_with_state(app.clone(), monitor::observe))
        .with_state(app.clone())
}

/// Some proxies pass the prefix on and some take it off, and health checks come without it.
async fn strip_prefix(State(app): State<Arc<App>>, mut request: Request) -> Request {
    let target = request.uri().path_and_query().map_or("", |target| target.as_str());
    let stripped = match target.strip_prefix(app.prefix()) {
        Some(rest) if rest.starts_with('/') => rest.parse().ok(),
        Some(rest) if rest.is_empty() || rest.starts_with('?') => format!("/{rest}").parse().ok(),
        _ => None,
    };
    if let Some(uri) = stripped {
        *request.uri_mut() = uri;
    }
    request
}

async fn no_route(uri: Uri) -> Problem {
    let path = uri.path();
    Problem::not_found(if path.starts_with("/api/traces/") {
        let names: Vec<_> = ANSWERS.iter().map(|entry| entry.name).collect();
        format!("there is nothing at {path}; a trace's answers are {}", names.join(", "))
    } else if path.starts_with("/api") {
        format!("there is nothing at {path}; /api/openapi.json lists the routes")
    } else {
        format!("there is nothing at {path}")
    })
}

async fn no_method(request: Request) -> Problem {
    let (path, method) = (request.uri().path(), request.method());
    let detail = format!("{path} does not take {method}; the Allow header says what it takes");
    Problem::new(StatusCode::METHOD_NOT_ALLOWED, detail)
}
