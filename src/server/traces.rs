//! The routes that add, list, describe, hand back and delete traces.

use std::sync::Arc;

use axum::Extension;
use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::http::header::LOCATION;
use axum::response::{IntoResponse, Response};
use clap::Args;
use clap::builder::RangedU64ValueParser;
use serde::Serialize;
use utoipa::ToSchema;

use super::request_log::AttachedLog;
use super::upload::TRACE_FIELDS;
use super::{App, NoQuery, Output, Params, Problem, Question, Reply, Role, download};
use crate::analysis::tracks::KeyFigures;
use crate::analysis::{Scope, Source, Summary};
use crate::model::{Nanos, Runtime};
use crate::store::{Cursor, Filter, Label, Labels, Page, Record, StoredRuntime, StoredTrace};

#[derive(Args)]
pub struct UploadQuery {
    /// What to call the trace [default: the file's name, in a form]
    #[arg(long)]
    pub name: Option<String>,
    /// A label to set; repeat it for several
    #[arg(long, value_name = "KEY=VALUE")]
    pub label: Vec<Label>,
}

#[derive(Args)]
pub struct ListQuery {
    /// Only the traces whose name or one of whose labels holds this, in either case
    #[arg(long)]
    pub q: Option<String>,
    /// Only the traces with this label; repeat it to require several
    #[arg(long, value_name = "KEY=VALUE")]
    pub label: Vec<Label>,
    /// The most traces on a page, up to 1000
    #[arg(long, value_name = "COUNT", default_value_t = 50)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=1000))]
    pub limit: usize,
    /// The `next` of the page before
    #[arg(long)]
    pub cursor: Option<Cursor>,
}

impl ListQuery {
    pub async fn page(&self, app: &App) -> Result<Page, Problem> {
        let filter =
            Filter { search: self.q.clone().unwrap_or_default(), labels: self.label.clone() };
        let mut page = app.store.list(&filter, self.cursor, self.limit).await?;
        for log in app.live_logs.iter().rev() {
            if self.cursor.is_none() && filter.matches(&log.record(None)) {
                page.records.insert(0, log.record(log.model().await.ok().as_deref()));
            }
        }
        Ok(page)
    }
}

/// An upload that the server keeps.
#[derive(Serialize, ToSchema)]
struct Stored {
    /// A hash of the upload's content.
    id: String,
    name: String,
    #[schema(value_type = std::collections::BTreeMap<String, String>)]
    labels: Labels,
    /// The path of its page.
    url: String,
    /// When it was first uploaded, in RFC 3339 form.
    uploaded_at: String,
    /// When its earliest track starts, where the file gives dates and the trace was stored with them.
    recorded_at: Option<String>,
    size_bytes: u64,
    /// Whether it is a log that the server follows, whose `size_bytes` grows.
    live: bool,
}

/// A trace, and what it holds.
#[derive(Serialize, ToSchema)]
pub struct TraceSummary {
    #[serde(flatten)]
    stored: Stored,
    #[serde(flatten)]
    summary: Summary,
    request_log: Option<AttachedLog>,
}

/// A trace in the list.
#[derive(Serialize, ToSchema)]
struct ListedTrace {
    #[serde(flatten)]
    stored: Stored,
    /// A store that a later release shares may hold other runtimes.
    #[schema(value_type = Runtime)]
    runtime: StoredRuntime,
    format: String,
    track_count: usize,
    /// The length of its longest track.
    duration_ns: Nanos,
    /// Of its default track, as they were found at its upload.
    figures: KeyFigures,
}

/// A page of the list.
#[derive(Serialize, ToSchema)]
struct TraceList {
    traces: Vec<ListedTrace>,
    /// The `cursor` of the next page, if there is one.
    next: Option<String>,
}

impl TraceSummary {
    fn new(app: &App, trace: &StoredTrace, source: &Source, cpus: Option<u32>) -> Self {
        Self {
            stored: Stored::new(app, &trace.record),
            summary: Summary::of(source, cpus),
            request_log: trace.request_log.as_ref().map(AttachedLog::from),
        }
    }
}

impl Stored {
    fn new(app: &App, record: &Record) -> Self {
        Self {
            id: record.id.to_string(),
            name: record.name.clone(),
            url: app.page_path(record),
            uploaded_at: record.uploaded_at.to_string(),
            labels: record.labels.clone(),
            recorded_at: record.recorded_at.map(|date| date.to_string()),
            size_bytes: record.size,
            live: record.is_live,
        }
    }
}

/// Upload a recording
///
/// The body is the file itself, of any content type, or a multipart form. The several files of a
/// form are one rotated log.
#[utoipa::path(
    post,
    path = "/api/traces",
    responses(
        (status = 201, description = "The trace is new, and safely stored", body = TraceSummary),
        (status = 200, description = "The same content was already there", body = TraceSummary),
    )
)]
pub async fn upload(
    State(app): State<Arc<App>>,
    Params(query): Params<UploadQuery>,
    request: Request,
) -> Result<impl IntoResponse, Problem> {
    let mut upload = app.receive(request, TRACE_FIELDS).await?;
    let name = query.name.or(upload.take_field("name"));
    let labels = [query.label, upload.labels()?].concat();
    let added = app.add_files(name.as_deref(), labels, std::mem::take(&mut upload.files)).await?;
    let status = if added.created { StatusCode::CREATED } else { StatusCode::OK };
    let location = format!("{}/api/traces/{}", app.prefix(), added.record.id);
    let trace = app.store.trace_of(added.record).await?;
    let summary = match added.trace {
        // The trace is stored, so its answer must not wait in a queue again.
        Some(model) => {
            let (app, source) = (app.clone(), Source::local(&trace.record.name, model));
            let summarise = move || Reply::json(&TraceSummary::new(&app, &trace, &source, None));
            tokio::task::spawn_blocking(summarise)
                .await
                .map_err(Problem::internal)??
                .into_response()
        }
        None => summarise(&app, trace, None).await?,
    };
    Ok((status, [(LOCATION, location)], summary))
}

/// List the traces, newest first
#[utoipa::path(get, path = "/api/traces", responses((status = 200, description = "A page of the list", body = TraceList)))]
pub async fn list(
    State(app): State<Arc<App>>,
    Params(query): Params<ListQuery>,
) -> Result<Reply, Problem> {
    let page = query.page(&app).await?;
    let listed = |record: &Arc<Record>| ListedTrace {
        stored: Stored::new(&app, record),
        runtime: record.runtime.clone(),
        format: record.format.clone(),
        track_count: record.track_count,
        duration_ns: record.duration,
        figures: record.key_figures(),
    };
    Reply::json(&TraceList {
        traces: page.records.iter().map(listed).collect(),
        next: page.next.map(|cursor| cursor.to_string()),
    })
}

/// What a trace holds
///
/// It covers every track whole, so of the parameters only `cpus` changes it.
#[utoipa::path(get, path = "/api/traces/{id}", responses((status = 200, description = "The summary", body = TraceSummary)))]
pub async fn summary(
    State(app): State<Arc<App>>,
    Path(id): Path<String>,
    Params(scope): Params<Scope>,
) -> Result<Response, Problem> {
    summarise(&app, app.trace(&id).await?, scope.cpus).await
}

pub async fn summarise(
    app: &Arc<App>,
    trace: Arc<StoredTrace>,
    cpus: Option<u32>,
) -> Result<Response, Problem> {
    let question =
        Question { traces: vec![trace.clone()], kind: "summary", text: format!("{cpus:?}") };
    app.answer(question, || {
        let app = app.clone();
        Ok(move |sources: &[Source]| {
            Ok(Output::json(TraceSummary::new(&app, &trace, &sources[0], cpus)))
        })
    })
    .await
}

/// The upload, byte for byte
///
/// It takes the write token, since a recording can hold secrets.
#[utoipa::path(
    get,
    path = "/api/traces/{id}/raw",
    responses((status = 200, description = "The file", content_type = "application/octet-stream"))
)]
pub async fn raw(
    State(app): State<Arc<App>>,
    Extension(role): Extension<Role>,
    Path(id): Path<String>,
    _: Params<Scope>, // every route under a trace accepts these
) -> Result<impl IntoResponse, Problem> {
    role.require(Role::Writer)?;
    let (record, content) = app.store.upload(app.stored_id(&id)?).await?;
    download(&record.name, record.size, content).await
}

/// Delete a trace
#[utoipa::path(delete, path = "/api/traces/{id}", responses((status = 204, description = "Deleted")))]
pub async fn delete(
    State(app): State<Arc<App>>,
    Path(id): Path<String>,
    _: Params<NoQuery>,
) -> Result<StatusCode, Problem> {
    app.store.delete(app.stored_id(&id)?).await?;
    Ok(StatusCode::NO_CONTENT)
}
