//! The pages, and the forms that they post when no script runs.

use std::convert::Infallible;
use std::sync::Arc;

use axum::Router;
use axum::extract::{FromRequestParts, Path, RawQuery, Request, State};
use axum::http::header::CONTENT_DISPOSITION;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use clap::Args;

use super::compare::SidesQuery;
use super::reply::HTML;
use super::traces::ListQuery;
use super::upload::TRACE_FIELDS;
use super::{App, Output, Problem, Question, Reply, Role, attachment, labels, request_log};
use crate::analysis::Source;
use crate::analysis::compare::Side;
use crate::answers::query;
use crate::model::clean_name;
use crate::pages::{self, Listed, Listing, Site};
use crate::store::{Record, StoreError, TraceId};

const SAMPLE: &[u8] = include_bytes!("../../testdata/go/sample.trace.gz");

pub fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/", get(home))
        .route("/compare", get(compare))
        .route("/compare/pick", get(pick))
        .route("/trend", get(trend))
        .route("/sample", post(sample))
        .route("/traces", post(upload))
        .route("/traces/{id}", get(trace))
        .route("/traces/{id}/delete", post(delete))
        .route("/traces/{id}/edit", post(labels::edit_form))
        .route("/traces/{id}/request-log", post(request_log::attach_form))
        .route("/traces/{id}/request-log/delete", post(request_log::remove_form))
        .route("/api/traces/{id}/report.html", get(report))
}

impl FromRequestParts<Arc<App>> for Site {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self, Infallible> {
        Ok(app.site(parts.extensions.get().copied()))
    }
}

impl App {
    /// What the pages need to know for a visitor, who may have no role yet.
    pub fn site(&self, role: Option<Role>) -> Site {
        Site {
            prefix: self.prefix().to_owned(),
            may_write: role.is_some_and(Role::may_write),
            signed_in: self.access.has_sign_in() && role.is_some_and(|role| role > Role::Anonymous),
        }
    }

    /// The page of the list that a query string asks for.
    pub async fn listing(&self, query: &str) -> Result<Listing, Problem> {
        let query: ListQuery = query::parse_ignoring_unknown(query)?;
        let page = query.page(self).await?;
        let listed = |record: &Arc<Record>| Listed {
            id: record.id.to_string(),
            name: record.name.clone(),
            runtime: record.runtime.to_string(),
            format: record.format.clone(),
            duration: record.duration,
            size: record.size,
            uploaded_at: record.uploaded_at,
            labels: record.labels.clone(),
            recorded_at: record.recorded_at,
            figures: record.key_figures(),
            live: record.is_live,
        };
        Ok(Listing {
            traces: page.records.iter().map(listed).collect(),
            search: query.q.unwrap_or_default(),
            next: page.next.map(|cursor| cursor.to_string()),
            labels: query.label.iter().map(ToString::to_string).collect(),
        })
    }
}

/// A style, script or picture. Open to all, since the sign-in page needs them.
pub async fn asset(Path(name): Path<String>) -> Result<Reply, Problem> {
    let missing = || Problem::not_found(format!("there is no static file {name}"));
    pages::asset(&name)
        .map(|(media_type, content)| Reply::new(media_type, content))
        .ok_or_else(missing)
}

async fn home(
    State(app): State<Arc<App>>,
    site: Site,
    RawQuery(query): RawQuery,
) -> Result<Reply, Problem> {
    Ok(Reply::new(HTML, pages::home(&site, &app.listing(&query.unwrap_or_default()).await?)))
}

async fn trace(
    State(app): State<Arc<App>>,
    site: Site,
    Path(id): Path<String>,
    RawQuery(query): RawQuery,
) -> Result<Response, Problem> {
    let (trace, query) = (app.trace(&id).await?, query.unwrap_or_default());
    let api = format!("{}/api/traces/{id}", app.prefix());
    let question =
        Question { traces: vec![trace], kind: "page", text: format!("{site:?} {query}") };
    app.answer(question, || {
        pages::check_query(&query)?;
        Ok(move |sources: &[Source]| {
            Ok(Output::html(pages::trace(&site, &sources[0], &api, &query)?))
        })
    })
    .await
}

/// The trace's page as one file that needs no server
#[utoipa::path(get, path = "/api/traces/{id}/report.html", responses((status = 200, description = "The page", content_type = "text/html")))]
pub async fn report(
    State(app): State<Arc<App>>,
    Path(id): Path<String>,
    RawQuery(query): RawQuery,
) -> Result<impl IntoResponse, Problem> {
    let (trace, query) = (app.trace(&id).await?, query.unwrap_or_default());
    let saved_as = attachment(&format!("{}.html", trace.record.name));
    let question = Question { traces: vec![trace], kind: "report", text: query.clone() };
    let report = app.answer(question, || {
        pages::check_query(&query)?;
        Ok(move |sources: &[Source]| Ok(Output::html(pages::report(&sources[0], &query)?)))
    });
    Ok(([(CONTENT_DISPOSITION, saved_as)], report.await?))
}

/// A comparison, or with no sides the list to pick them from.
async fn compare(
    State(app): State<Arc<App>>,
    site: Site,
    RawQuery(query): RawQuery,
) -> Result<Response, Problem> {
    let query = query.unwrap_or_default();
    if form_urlencoded::parse(query.as_bytes()).all(|(name, _)| name != "side") {
        let page = pages::pick(&site, &app.listing(&query).await?);
        return Ok(Reply::new(HTML, page).into_response());
    }
    let asked: SidesQuery = query::parse_ignoring_unknown(&query)?;
    let traces = asked.traces(&app).await?;
    let question = Question { traces, kind: "compare", text: format!("{site:?} {query}") };
    let work = move |sources: &[Source]| {
        let comparison = asked.compare(sources)?;
        let mut pages = sources.iter().flat_map(|source| &source.url);
        let links = |side: &Side| {
            side.runs
                .iter()
                .zip(&mut pages)
                .map(|(run, page)| format!("{page}?track={}", run.track))
                .collect()
        };
        let links: Vec<_> = comparison.sides.iter().map(links).collect();
        Ok(Output::html(pages::compare(&site, &comparison, &links, &asked.compare, &query)))
    };
    app.answer(question, || Ok(work)).await
}

async fn trend(
    State(app): State<Arc<App>>,
    site: Site,
    RawQuery(query): RawQuery,
) -> Result<Reply, Problem> {
    let query = query.unwrap_or_default();
    let trend = app.trend(query::parse_ignoring_unknown(&query)?).await?;
    Ok(Reply::new(HTML, pages::trend(&site, &trend, &query)))
}

/// What the list's checkboxes send.
#[derive(Args)]
struct PickQuery {
    #[arg(long)]
    before: Vec<TraceId>,
    #[arg(long)]
    after: Vec<TraceId>,
}

async fn pick(site: Site, RawQuery(query): RawQuery) -> Result<Redirect, Problem> {
    let PickQuery { before, after } = query::parse_ignoring_unknown(&query.unwrap_or_default())?;
    if before.is_empty() || after.is_empty() {
        return Err(Problem::bad_request(
            "Tick at least one trace under Before, and one under After.",
        ));
    }
    let [before, after] =
        [before, after].map(|ids| ids.iter().map(TraceId::to_string).collect::<Vec<_>>().join(","));
    Ok(Redirect::to(&format!(
        "{}/compare?side={before}&side={after}&titles=Before,After",
        site.prefix
    )))
}

/// Opens a single trace, or else the list.
async fn upload(State(app): State<Arc<App>>, request: Request) -> Result<Redirect, Problem> {
    let mut upload = app.receive(request, TRACE_FIELDS).await?;
    let (files, labels) = (std::mem::take(&mut upload.files), upload.labels()?);
    if upload.take_field("join").is_some() || files.len() == 1 {
        let added = app.add_files(upload.take_field("name").as_deref(), labels, files).await?;
        return Ok(Redirect::to(&app.page_path(&added.record)));
    }
    // One bad file must not keep the others out.
    let (count, mut refused) = (files.len(), Vec::new());
    for file in files {
        let name = clean_name(&file.name);
        refused.extend(
            app.add_files(None, labels.clone(), vec![file])
                .await
                .err()
                .map(|problem| (name, problem)),
        );
    }
    let Some((_, first)) = refused.first() else { return Ok(to_home(&app, "")) };
    let mut detail = format!("Added {} of {count} files.", count - refused.len());
    for (name, problem) in &refused {
        detail += &format!("\n{name}: {}.", problem.detail.trim_end_matches('.'));
    }
    Err(Problem::new(first.status, detail))
}

async fn sample(State(app): State<Arc<App>>) -> Result<Redirect, Problem> {
    let content = app.store.spool(|file| file.write_all(SAMPLE)).await?;
    Ok(Redirect::to(&app.page_path(&app.add("sample.trace.gz", Vec::new(), content).await?.record)))
}

async fn delete(State(app): State<Arc<App>>, Path(id): Path<String>) -> Result<Redirect, Problem> {
    let id = app.stored_id(&id)?;
    let name = app.store.require_record(id).await.map(|record| record.name.clone());
    match app.store.delete(id).await {
        // A double click deletes twice.
        Ok(()) | Err(StoreError::NoSuchTrace(_)) => {}
        Err(error) => return Err(error.into()),
    }
    let name: String =
        form_urlencoded::byte_serialize(name.unwrap_or_default().as_bytes()).collect();
    Ok(to_home(&app, &format!("?deleted={name}")))
}

fn to_home(app: &App, query: &str) -> Redirect {
    Redirect::to(&format!("{}/{query}", app.prefix()))
}
