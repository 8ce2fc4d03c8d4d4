//! A query string, read as the flags of a route that refuses any others.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use clap::Args;

use super::Problem;
use crate::answers::query;

pub struct Params<T>(pub T);

#[derive(Args)]
pub struct NoQuery {}

impl<T: Args, S: Sync> FromRequestParts<S> for Params<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        Ok(Self(query::parse(parts.uri.query().unwrap_or_default())?))
    }
}
