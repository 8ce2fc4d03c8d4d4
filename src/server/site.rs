//! The pages.

use std::convert::Infallible;
use std::sync::Arc;

use axum::Router;
use axum::extract::{FromRequestParts, Path, RawQuery, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_DISPOSITION;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use axum::routing::get;

use super::compare::SidesQuery;
use super::reply::HTML;
use super::traces::ListQuery;
use super::{App, Output, Problem, Question, Reply, Role, attachment};
use crate::analysis::Source;
use crate::analysis::compare::Side;
use crate::answers::query;
use crate::pages::{self, Listed, Listing, Site};
use crate::store::Record;

pub fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/", get(home))
        .route("/compare", get(compare))
        .route("/trend", get(trend))
        .route("/traces/{id}", get(trace))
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
            is_first_page: query.cursor.is_none(),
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
    let query = query.unwrap_or_default();
    Ok(Reply::new(HTML, pages::home(&site, &app.listing(&query).await?, &query)))
}

async fn trace(
    State(app): State<Arc<App>>,
    site: Site,
    Path(id): Path<String>,
    RawQuery(query): RawQuery,
) -> Result<Response, Problem> {
    let (trace, query) = (app.trace(&id).await?, query.unwrap_or_default());
    let (api, is_live) = (format!("{}/api/traces/{id}", app.prefix()), trace.record.is_live);
    let question =
        Question { traces: vec![trace], kind: "page", text: format!("{site:?} {query}") };
    app.answer(question, || {
        pages::check_query(&query)?;
        Ok(move |sources: &[Source]| {
            Ok(Output::html(pages::trace(&site, &sources[0], &api, &query)?))
        })
    })
    .await
    .map_err(|problem| match problem.status {
        // The log has too little in it yet, so its page tries again by itself.
        StatusCode::UNPROCESSABLE_ENTITY if is_live => Problem { retry_after: Some(1), ..problem },
        _ => problem,
    })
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
