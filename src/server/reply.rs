//! Finished answers, and what every response carries.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, ETAG, IF_NONE_MATCH, REFERRER_POLICY,
    X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderName, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde::Serialize;

use super::{App, Problem};
use crate::analysis::cache::Cacheable;

pub const HTML: &str = "text/html; charset=utf-8";
pub const JSON: &str = "application/json";
pub const SVG: &str = "image/svg+xml";

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
                      connect-src 'self'; form-action 'self'; base-uri 'none'; \
                      frame-ancestors 'none'";

/// A plot stands alone, so it has its style inside it. It has no script and loads nothing.
const PLOT_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'";

const NOTES: HeaderName = HeaderName::from_static("mmuscope-notes");
const ENCODED_IN_NOTES: &AsciiSet = &CONTROLS.add(b'%');
/// nginx allows a response 4 KiB of headers.
const MAX_NOTES: usize = 2048;

/// A whole response, cheap to copy out of the cache.
#[derive(Clone)]
pub struct Reply {
    headers: Headers,
    body: Bytes,
}

/// What describes an answer's body.
#[derive(Clone)]
pub struct Headers {
    content_type: &'static str,
    etag: Option<HeaderValue>,
    notes: Option<HeaderValue>,
}

impl Headers {
    pub fn new(content_type: &'static str, hash: blake3::Hash) -> Self {
        // Weak, because the same tag goes out with the compressed body.
        let etag = HeaderValue::try_from(format!("W/\"{:.32}\"", hash.to_hex())).ok();
        Self { content_type, etag, notes: None }
    }

    /// Adds a header with the caveats that the body has no place for.
    pub fn with_notes(self, notes: &[String]) -> Self {
        let mut header = String::new();
        for letter in notes.join(" ").chars() {
            if header.len() > MAX_NOTES {
                header += "... The JSON has the rest.";
                break;
            }
            header.extend(utf8_percent_encode(letter.encode_utf8(&mut [0; 4]), ENCODED_IN_NOTES));
        }
        Self { notes: HeaderValue::try_from(header).ok().filter(|it| !it.is_empty()), ..self }
    }

    pub fn respond(self, body: Body) -> Response {
        let mut response = Response::new(body);
        response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(self.content_type));
        response.headers_mut().extend(self.etag.map(|etag| (ETAG, etag)));
        response.headers_mut().extend(self.notes.map(|notes| (NOTES, notes)));
        response
    }
}

impl Reply {
    pub fn new(content_type: &'static str, body: impl Into<Vec<u8>>) -> Self {
        let body = Bytes::from(body.into().into_boxed_slice()); // with no spare room to cache
        Self { headers: Headers::new(content_type, blake3::hash(&body)), body }
    }

    pub fn with_notes(self, notes: &[String]) -> Self {
        Self { headers: self.headers.with_notes(notes), ..self }
    }

    pub fn json(value: &impl Serialize) -> Result<Self, Problem> {
        Ok(Self::new(JSON, serde_json::to_vec(value).map_err(Problem::internal)?))
    }
}

impl Cacheable for Reply {
    fn size_in_bytes(&self) -> usize {
        self.body.len() + self.headers.notes.as_ref().map_or(0, HeaderValue::len)
    }
}

impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        self.headers.respond(self.body.into())
    }
}

/// Adds the headers that every response has, and answers 304 where the client has the body.
pub async fn finish(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let held = request.headers().get(IF_NONE_MATCH).filter(|_| request.method().is_safe()).cloned();
    let mut response = next.run(request).await;
    let headers = response.headers_mut();
    let is = |kind: &str| headers.get(CONTENT_TYPE).is_some_and(|it| it == kind);
    let is_plot = is(SVG);
    // Back shows a stored page without asking, even after a sign-out. Anything else is checked
    // before use, since a trace can be deleted and a token withdrawn.
    let caching =
        if is(HTML) && app.access.has_sign_in() { "no-store" } else { "private, no-cache" };
    for (name, value) in [
        (CONTENT_SECURITY_POLICY, if is_plot { PLOT_POLICY } else { POLICY }),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (REFERRER_POLICY, "same-origin"),
        (CACHE_CONTROL, caching),
    ] {
        headers.entry(name).or_insert(HeaderValue::from_static(value));
    }
    if held.zip(headers.get(ETAG)).is_some_and(|(held, etag)| is_among(etag, &held)) {
        *response.status_mut() = StatusCode::NOT_MODIFIED;
        *response.body_mut() = Body::empty();
    }
    response
}

/// RFC 9110's weak comparison with the list in `If-None-Match`.
fn is_among(etag: &HeaderValue, held: &HeaderValue) -> bool {
    let (Ok(etag), Ok(held)) = (etag.to_str(), held.to_str()) else { return false };
    let same = |tag: &str| tag.trim().trim_start_matches("W/") == etag.trim_start_matches("W/");
    held == "*" || held.split(',').any(same)
}
