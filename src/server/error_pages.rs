//! Gives every refusal the shape that its reader expects: a problem document, or a page.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{CONTENT_TYPE, REFRESH, RETRY_AFTER};
use axum::http::{HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::reply::HTML;
use super::{App, Problem};
use crate::pages;

pub async fn present(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let (uri, role) = (request.uri().clone(), request.extensions().get().copied());
    let can_be_repeated = request.method() == Method::GET;
    let response = next.run(request).await;
    if response.status().as_u16() < 400 {
        return response;
    }
    let mut response = as_problem(response).await;
    let Some(problem) = response.extensions().get::<Problem>().filter(|_| is_page(uri.path()))
    else {
        return response;
    };
    let site = app.site(role);
    let page = if problem.status == StatusCode::UNAUTHORIZED {
        let asked = uri.path_and_query().filter(|_| can_be_repeated).map_or("/", |to| to.as_str());
        pages::sign_in(&site, &format!("{}{asked}", site.prefix), None)
    } else {
        let title = match problem.status {
            _ if problem.retry_after.is_some() && can_be_repeated => "Waiting",
            StatusCode::BAD_REQUEST | StatusCode::UNPROCESSABLE_ENTITY => "That did not work",
            status => status.canonical_reason().unwrap_or_default(),
        };
        pages::error(&site, title, &problem.detail)
    };
    if let Some(seconds) = response.headers().get(RETRY_AFTER).filter(|_| can_be_repeated).cloned()
    {
        response.headers_mut().insert(REFRESH, seconds);
    }
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(HTML));
    response.map(|_| page.into())
}

/// Makes problems of axum's own rejections, which are a line of plain text.
async fn as_problem(response: Response) -> Response {
    let is_plain = |kind: &HeaderValue| kind.as_bytes().starts_with(b"text/plain");
    if !response.headers().get(CONTENT_TYPE).is_none_or(is_plain) {
        return response;
    }
    let status = response.status();
    let text = axum::body::to_bytes(response.into_body(), 1 << 16).await.unwrap_or_default();
    Problem::new(status, String::from_utf8_lossy(&text)).into_response()
}

fn is_page(path: &str) -> bool {
    let first = path.split('/').nth(1).unwrap_or_default();
    !matches!(first, "api" | "healthz" | "readyz" | "metrics") && !path.ends_with("/mmu")
}
