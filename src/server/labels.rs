//! The routes that rename and label a trace.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::Form;
use axum::extract::{Path, RawQuery, State};
use axum::response::{Redirect, Response};
use bytes::Bytes;
use serde::Deserialize;
use utoipa::ToSchema;

use super::traces::{NoQuery, TraceSummary, summarise};
use super::{App, Problem};
use crate::answers::query;
use crate::store::{Edit, Label};

/// A JSON merge patch (RFC 7396).
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct TracePatch {
    name: Option<String>,
    /// The labels to set, with `null` for one to remove. Others stay.
    #[serde(default)]
    labels: BTreeMap<String, Option<String>>,
}

/// Rename or label a trace
#[utoipa::path(
    patch,
    path = "/api/traces/{id}",
    request_body = TracePatch,
    responses((status = 200, description = "The change is safely stored", body = TraceSummary))
)]
pub async fn patch(
    State(app): State<Arc<App>>,
    Path(id): Path<String>,
    RawQuery(query): RawQuery,
    body: Bytes,
) -> Result<Response, Problem> {
    query::parse::<NoQuery>(&query.unwrap_or_default())?;
    let TracePatch { name, labels } = serde_json::from_slice(&body).map_err(|error| {
        let example = r#"{"name": "checkout", "labels": {"build": "1042", "draft": null}}"#;
        Problem::bad_request(format!("expected JSON such as {example}: {error}"))
    })?;
    let mut edit = Edit { name, ..Edit::default() };
    for (key, value) in labels {
        match value {
            Some(value) => edit.set.push(Label::new(&key, &value).map_err(Problem::bad_request)?),
            None => edit.remove.push(key),
        }
    }
    app.store.edit(app.stored_id(&id)?, &edit).await?;
    summarise(&app, app.trace(&id).await?, None).await
}

/// What the page posts when no script runs.
#[derive(Deserialize)]
pub struct EditFields {
    name: Option<String>,
    /// All of them, with commas or line breaks.
    labels: Option<String>,
    /// The page's query string.
    #[serde(default)]
    back: String,
}

pub async fn edit_form(
    State(app): State<Arc<App>>,
    Path(id): Path<String>,
    Form(fields): Form<EditFields>,
) -> Result<Redirect, Problem> {
    app.stored_id(&id)?;
    let record = app.trace(&id).await?.record.clone();
    let mut edit =
        Edit { name: fields.name.filter(|name| !name.trim().is_empty()), ..Edit::default() };
    if let Some(list) = fields.labels {
        (edit.remove, edit.set) = (record.labels.keys().cloned().collect(), parse_list(&list)?);
    }
    app.store.edit(record.id, &edit).await?;
    Ok(app.back_to(record.id, &fields.back))
}

/// The labels in a form's field.
pub fn parse_list(list: &str) -> Result<Vec<Label>, Problem> {
    let labels = list.split([',', '\n']).filter(|label| !label.trim().is_empty());
    labels.map(str::parse).collect::<Result<_, _>>().map_err(Problem::bad_request)
}
