//! Every refusal and failure, as an RFC 9457 problem document.

use axum::http::header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use crate::analysis::AnswerError;
use crate::scheduler::Refusal;
use crate::store::StoreError;

pub const PROBLEM_JSON: &str = "application/problem+json";
pub const CHALLENGE: &str = "Bearer realm=\"mmuscope\"";

/// What handlers fail with. Outside the API it is shown to a browser as a page.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{detail}")]
pub struct Problem {
    pub status: StatusCode,
    pub detail: String,
    /// In how many seconds the same request may succeed, if it ever can.
    pub retry_after: Option<u16>,
}

/// Why a request was refused, or failed.
#[derive(Serialize, ToSchema)]
#[schema(as = Problem)]
pub struct Document<'a> {
    /// Always `about:blank`: the status says what kind of problem it is.
    r#type: &'a str,
    title: &'a str,
    status: u16,
    /// What was found, and what to do.
    detail: &'a str,
}

impl Problem {
    pub fn new(status: StatusCode, detail: impl Into<String>) -> Self {
        let is_transient =
            matches!(status, StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE);
        Self { status, detail: detail.into(), retry_after: is_transient.then_some(5) }
    }

    pub fn bad_request(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, detail)
    }

    pub fn not_found(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::NOT_FOUND, detail)
    }

    pub fn too_large(detail: impl Into<String>) -> Self {
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, detail)
    }

    /// A fault of mmuscope's own.
    pub fn internal(cause: impl ToString) -> Self {
        StoreError::Internal(cause.to_string()).into()
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let document = Document {
            r#type: "about:blank",
            title: self.status.canonical_reason().unwrap_or_default(),
            status: self.status.as_u16(),
            detail: &self.detail,
        };
        let mut response =
            (self.status, [(CONTENT_TYPE, PROBLEM_JSON)], axum::Json(document)).into_response();
        let headers = response.headers_mut();
        headers.extend(self.retry_after.map(|seconds| (RETRY_AFTER, seconds.into())));
        if self.status == StatusCode::UNAUTHORIZED {
            headers.insert(WWW_AUTHENTICATE, HeaderValue::from_static(CHALLENGE));
        }
        response.extensions_mut().insert(self);
        response
    }
}

impl From<StoreError> for Problem {
    fn from(error: StoreError) -> Self {
        let status = match error {
            StoreError::Invalid(_) => StatusCode::BAD_REQUEST,
            StoreError::NoSuchTrace(_) => StatusCode::NOT_FOUND,
            StoreError::Unusable(_) => StatusCode::UNPROCESSABLE_ENTITY,
            StoreError::PastLimit(_) => StatusCode::PAYLOAD_TOO_LARGE,
            StoreError::Full(_) | StoreError::FileTooLarge(_) => StatusCode::INSUFFICIENT_STORAGE,
            StoreError::Unavailable(_)
            | StoreError::Refused(_)
            | StoreError::Conflict(_)
            | StoreError::FromLaterRelease(_) => StatusCode::SERVICE_UNAVAILABLE,
            StoreError::Damaged(..) | StoreError::DamagedLog(_) | StoreError::Internal(_) => {
                StatusCode::INTERNAL_SERVER_ERROR
            }
        };
        let mut problem = Self::new(status, error.to_string());
        if let StoreError::Refused(Refusal::TooLarge(_)) = error {
            problem.retry_after = None;
        }
        problem
    }
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Self {
        StoreError::from(refusal).into()
    }
}

impl From<AnswerError> for Problem {
    fn from(error: AnswerError) -> Self {
        match error {
            AnswerError::BadQuery(detail) => Self::bad_request(detail),
            AnswerError::CannotTell(detail) => Self::new(StatusCode::UNPROCESSABLE_ENTITY, detail),
        }
    }
}
