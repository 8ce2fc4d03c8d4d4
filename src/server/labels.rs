//! The routes that rename and label a trace.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::Form;
use axum::extract::{Path, State};
use axum::response::{Redirect, Response};
use bytes::Bytes;
use serde::Deserialize;
use utoipa::ToSchema;

use super::traces::{TraceSummary, summarise};
use super::{App, NoQuery, Params, Problem};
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
    _: Params<NoQuery>,
    body: Bytes,
) -> Result<Response, Problem> {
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

/// What the page's form posts.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct EditFields {
    name: String,
    /// With commas or line breaks between them.
    labels: String,
    /// What the two fields held when the page was made.
    shown_name: String,
    shown_labels: String,
    /// The page's query string.
    back: String,
}

/// Applies only what the user changed, since others may have edited the trace in the meantime.
pub async fn edit_form(
    State(app): State<Arc<App>>,
    Path(id): Path<String>,
    Form(fields): Form<EditFields>,
) -> Result<Redirect, Problem> {
    let id = app.stored_id(&id)?;
    let (typed, shown) = (split(&fields.labels), split(&fields.shown_labels));
    let removed = shown.iter().filter(|label| !typed.contains(label));
    let edit = Edit {
        name: Some(&fields.name)
            .filter(|it| !it.trim().is_empty() && **it != fields.shown_name)
            .cloned(),
        remove: removed.filter_map(|label| Some(label.split_once('=')?.0.to_owned())).collect(),
        set: parse(typed.iter().filter(|label| !shown.contains(label)))?,
    };
    app.store.edit(id, &edit).await?;
    Ok(app.back_to(id, &fields.back))
}

/// The labels in a form's field.
pub fn parse_list(list: &str) -> Result<Vec<Label>, Problem> {
    parse(&split(list))
}

fn parse<'a>(labels: impl IntoIterator<Item = &'a String>) -> Result<Vec<Label>, Problem> {
    let labels =
        labels.into_iter().map(|label| label.parse().map_err(|why| format!("`{label}`: {why}")));
    labels.collect::<Result<_, _>>().map_err(Problem::bad_request)
}

/// A comma ends a label unless it is inside a value, as in `zones=a,b`.
fn split(list: &str) -> Vec<String> {
    let mut labels: Vec<String> = Vec::new();
    for (index, part) in list.lines().flat_map(|line| line.split(',').enumerate()) {
        let is_in_value = index > 0 && !part.starts_with(' ') && !part.contains('=');
        match labels.last_mut() {
            _ if part.trim().is_empty() => {}
            Some(label) if is_in_value => *label += &format!(",{}", part.trim_end()),
            _ => labels.push(part.trim().to_owned()),
        }
    }
    labels
}
