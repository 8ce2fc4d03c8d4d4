//! Why the store could not do what was asked.

use std::error::Error;
use std::fmt::Display;
use std::io::{self, ErrorKind};
use std::iter;

use super::TraceId;
use crate::read::ReadError;
use crate::scheduler::Refusal;

/// Holds text and not sources, because every request that waited for one piece of work gets a copy.
#[derive(Clone, Debug, thiserror::Error)]
pub enum StoreError {
    #[error("there is no trace {0}; it may have been deleted")]
    NoSuchTrace(TraceId),
    /// The upload is not a recording that can be used.
    #[error("{0}")]
    Unusable(String),
    /// The change that was asked for is not allowed.
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    PastLimit(String),
    #[error("the server's disk is full ({0}); delete some traces or free some space")]
    Full(String),
    #[error(
        "the server may not write a file this large ({0}); raise its `ulimit -f`, or compress the file"
    )]
    FileTooLarge(String),
    #[error("the store is unavailable ({0}); try again later")]
    Unavailable(String),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("{0}; try again")]
    Conflict(&'static str),
    #[error("trace {0} is damaged in the store: {1}; upload it again")]
    Damaged(TraceId, String),
    #[error(
        "the trace's request log is damaged in the store; attach it again or remove it, with PUT \
         or DELETE /api/traces/{0}/request-log"
    )]
    DamagedLog(TraceId),
    #[error("trace {0} was stored by a later release of mmuscope; upgrade this server")]
    FromLaterRelease(TraceId),
    #[error("mmuscope has a bug ({0}); please report it")]
    Internal(String),
}

impl StoreError {
    pub(super) fn internal(cause: impl Display) -> Self {
        Self::Internal(cause.to_string())
    }

    pub(super) fn changed_upload(id: TraceId) -> Self {
        Self::Damaged(id, "its upload has changed".to_owned())
    }

    /// A failure of the machine or the network, which the innermost error explains best.
    fn outage(error: &(dyn Error + 'static)) -> Self {
        let causes = || iter::successors(Some(error), |&error| error.source());
        let cause = without_body(&causes().last().unwrap_or(error).to_string());
        let kinds = causes().filter_map(|cause| Some(cause.downcast_ref::<io::Error>()?.kind()));
        match kinds.last() {
            Some(ErrorKind::StorageFull | ErrorKind::QuotaExceeded) => Self::Full(cause),
            Some(ErrorKind::FileTooLarge) => Self::FileTooLarge(cause),
            _ => Self::Unavailable(cause),
        }
    }
}

/// S3's XML can echo the request's credentials, so only its error code is kept.
fn without_body(message: &str) -> String {
    let Some((start, body)) = message.split_once('<') else { return message.to_owned() };
    let code = body.split_once("<Code>").and_then(|(_, rest)| rest.split('<').next());
    format!("{start}{}", code.unwrap_or_default())
}

impl From<io::Error> for StoreError {
    fn from(error: io::Error) -> Self {
        Self::outage(&error)
    }
}

impl From<object_store::Error> for StoreError {
    fn from(error: object_store::Error) -> Self {
        Self::outage(&error)
    }
}

impl From<tokio::task::JoinError> for StoreError {
    fn from(error: tokio::task::JoinError) -> Self {
        Self::internal(error)
    }
}

impl From<ReadError> for StoreError {
    fn from(error: ReadError) -> Self {
        match error {
            ReadError::Unusable(message) => Self::Unusable(message),
            ReadError::PastLimit(message) => Self::PastLimit(message),
            ReadError::Io(error) => error.into(),
        }
    }
}

#[test]
fn an_s3_error_keeps_its_code_and_loses_its_secrets() {
    let message =
        "400 Bad Request: <?xml?><Error><Code>ExpiredToken</Code><Token-0>secret</Token-0>";
    assert_eq!(without_body(message), "400 Bad Request: ExpiredToken");
}
