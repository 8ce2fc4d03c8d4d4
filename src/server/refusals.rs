//! Gives every refusal one shape, whoever made it.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::{App, Problem};

/// Makes problems of axum's own rejections, which are a line of plain text.
pub async fn present(State(_app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let response = next.run(request).await;
    let status = response.status();
    let is_plain = |kind: &axum::http::HeaderValue| kind.as_bytes().starts_with(b"text/plain");
    if status.as_u16() < 400 || !response.headers().get(CONTENT_TYPE).is_none_or(is_plain) {
        return response;
    }
    let text = axum::body::to_bytes(response.into_body(), 1 << 16).await.unwrap_or_default();
    Problem::new(status, String::from_utf8_lossy(&text)).into_response()
}
