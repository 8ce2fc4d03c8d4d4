//! The routes that attach a request log to a trace, hand it back and remove it.

use std::sync::Arc;

use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::response::{Redirect, Response};
use axum::{Extension, Form};
use clap::Args;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::cache::Key;
use super::{App, NoQuery, Params, Problem, Reply, Role, download};
use crate::analysis::timestamp;
use crate::answers::query;
use crate::store::{LogOptions, Spooled, StoredLog, TraceId};

#[derive(Args)]
pub struct LogQuery {
    /// How to read the file, where its content cannot tell: nginx's `log_format`, or a CSV's columns
    #[arg(long, value_name = "TEXT")]
    format: Option<String>,
    /// The date of the track's start, where the recording has none or a wrong one
    #[arg(long, value_name = "DATE", value_parser = timestamp)]
    started: Option<Timestamp>,
    /// What to call the log [default: the file's name, in a form]
    #[arg(long)]
    name: Option<String>,
}

/// A trace's request log.
#[derive(Serialize, ToSchema)]
pub struct AttachedLog {
    name: String,
    /// What the file turned out to be, for people.
    format: String,
    /// The number of requests in it.
    count: usize,
    size_bytes: u64,
    /// When it was attached, in RFC 3339 form.
    uploaded_at: String,
    /// The `started` that came with it.
    started: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct AcceptedLog {
    #[serde(flatten)]
    log: AttachedLog,
    /// What was skipped or assumed in reading it.
    notes: Vec<String>,
}

impl From<&StoredLog> for AttachedLog {
    fn from(log: &StoredLog) -> Self {
        Self {
            name: log.options.name.clone(),
            format: log.detected_format.clone(),
            count: log.count,
            size_bytes: log.size,
            uploaded_at: log.uploaded_at.to_string(),
            started: log.options.started.map(|date| date.to_string()),
        }
    }
}

impl App {
    /// Stores a request log, and caches it for the questions that will follow. Returns its notes too.
    pub async fn attach(
        &self,
        id: TraceId,
        options: LogOptions,
        content: Spooled,
    ) -> Result<(StoredLog, Vec<String>), Problem> {
        let (stored, log) = self.store.attach(id, options, content).await?;
        let notes = log.notes.clone();
        self.cache.insert(Key::of([&*stored.content]), Arc::new(log)).await;
        Ok((stored, notes))
    }

    /// Also returns a form's `back` field.
    async fn receive_log(
        &self,
        id: TraceId,
        request: Request,
    ) -> Result<(AcceptedLog, String), Problem> {
        let url_query = request.uri().query().unwrap_or_default().to_owned();
        query::parse::<LogQuery>(&url_query)?;
        self.store.require_record(id).await?;
        let mut upload = self.receive(request, &["format", "started", "name", "back"]).await?;
        let back = upload.take_field("back").unwrap_or_default();
        let all = form_urlencoded::Serializer::new(url_query).extend_pairs(&upload.fields).finish();
        let LogQuery { format, started, name } = query::parse(&all)?;
        let (file_name, content) = self.bundle(std::mem::take(&mut upload.files)).await?;
        let options = LogOptions { name: name.unwrap_or(file_name), format, started };
        let (stored, notes) = self.attach(id, options, content).await?;
        Ok((AcceptedLog { log: (&stored).into(), notes }, back))
    }
}

/// Attach the requests that were measured during the recording
///
/// The body is the file itself or a multipart form. It replaces any earlier log.
#[utoipa::path(
    put,
    path = "/api/traces/{id}/request-log",
    operation_id = "put_request_log",
    responses((status = 200, description = "The log is safely stored", body = AcceptedLog))
)]
pub async fn put(
    State(app): State<Arc<App>>,
    Path(id): Path<String>,
    request: Request,
) -> Result<Reply, Problem> {
    Reply::json(&app.receive_log(app.stored_id(&id)?, request).await?.0)
}

/// The request log, byte for byte
///
/// It takes the write token, since its URLs can hold secrets.
#[utoipa::path(
    get,
    path = "/api/traces/{id}/request-log",
    operation_id = "get_request_log",
    responses((status = 200, description = "The file", content_type = "application/octet-stream"))
)]
pub async fn get(
    State(app): State<Arc<App>>,
    Extension(role): Extension<Role>,
    Path(id): Path<String>,
    _: Params<NoQuery>,
) -> Result<Response, Problem> {
    role.require(Role::Writer)?;
    let trace = app.trace(&id).await?;
    let missing = || Problem::not_found(format!("trace {id} has no request log"));
    let log = trace.request_log.as_ref().ok_or_else(missing)?;
    download(&log.options.name, log.size, app.store.raw_request_log(&trace.record, log).await?)
        .await
}

/// Remove the request log
#[utoipa::path(
    delete,
    path = "/api/traces/{id}/request-log",
    operation_id = "delete_request_log",
    responses((status = 204, description = "The trace has no request log"))
)]
pub async fn delete(
    State(app): State<Arc<App>>,
    Path(id): Path<String>,
    _: Params<NoQuery>,
) -> Result<StatusCode, Problem> {
    app.store.detach(app.stored_id(&id)?).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// What the page posts when no script runs.
pub async fn attach_form(
    State(app): State<Arc<App>>,
    Path(id): Path<String>,
    request: Request,
) -> Result<Redirect, Problem> {
    let id = app.stored_id(&id)?;
    Ok(app.back_to(id, &app.receive_log(id, request).await?.1))
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct RemoveFields {
    /// The page's query string.
    back: String,
}

pub async fn remove_form(
    State(app): State<Arc<App>>,
    Path(id): Path<String>,
    Form(fields): Form<RemoveFields>,
) -> Result<Redirect, Problem> {
    let id = app.stored_id(&id)?;
    app.store.detach(id).await?;
    Ok(app.back_to(id, &fields.back))
}
