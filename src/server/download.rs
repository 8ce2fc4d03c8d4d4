//! Responses that a browser saves as a file.

use axum::body::Body;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_LENGTH, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, TryStreamExt, stream};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::Problem;
use crate::store::{Content, StoreError};

pub const RAW: &str = "application/octet-stream";
const ENCODED_IN_NAMES: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'_').remove(b'-');

/// A stored file, to be saved under its name. Several files that were joined are a tar.
pub async fn download(name: &str, size: u64, mut content: Content) -> Result<Response, Problem> {
    let start = content.try_next().await.map_err(StoreError::from)?.unwrap_or_default();
    let is_tar = start.get(257..262) == Some(b"ustar");
    let ending = if is_tar && !name.ends_with(".tar") { ".tar" } else { "" };
    let headers = [
        (CONTENT_TYPE, RAW.to_owned()),
        (CONTENT_LENGTH, size.to_string()),
        (CONTENT_DISPOSITION, attachment(&format!("{name}{ending}"))),
    ];
    Ok((headers, Body::from_stream(stream::iter([Ok(start)]).chain(content))).into_response())
}

/// A `Content-Disposition` that saves the response under `name`, whatever that holds (RFC 6266).
pub fn attachment(name: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "._-".contains(letter);
    let plain = name.replace(|letter| !is_plain(letter), "_");
    let encoded = utf8_percent_encode(name, ENCODED_IN_NAMES);
    format!("attachment; filename=\"{plain}\"; filename*=UTF-8''{encoded}")
}
