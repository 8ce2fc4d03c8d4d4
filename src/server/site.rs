//! The pages, and the forms that they post when no script runs.

use std::convert::Infallible;
use std::sync::Arc;

use axum::Router;
use axum::extract::{FromRequestParts, Path, RawQuery, Request, State};
use axum::http::header::CONTENT_DISPOSITION;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Redirect};
use axum::routing::{get, post};
use clap::Args;

use super::compare::SidesQuery;
use super::reply::HTML;
use super::traces::ListQuery;
use super::{App, Problem, Reply, Role, attachment};
use crate::analysis::compare::Side;
use crate::answers::query;
use crate::pages::{self, Listed, Listing, Site};
use crate::store::{Record, TraceId};

const SAMPLE: &[u8] = include_bytes!("../../testdata/go/sample.trace.gz");

pub fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/", get(home))
        .route("/compare", get(compare))
        .route("/compare/pick", get(pick))
        .route("/sample", post(sample))
        .route("/traces", post(upload))
        .route("/traces/{id}", get(trace))
        .route("/traces/{id}/delete", post(delete))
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
            signed_in: self.access.has_sign_in()
                && role.is_some_and(|role| role > Role::UnsupportedFormat),
        }
    }

    /// The page of the list that a query string asks for.
    pub async fn listing(&self, query: &str) -> Result<Listing, Problem> {
        let query: ListQuery = query::parse(query)?;
        let search = query.q.unwrap_or_default();
        let page = self.store.list(&search, query.cursor, query.limit).await?;
        let listed = |record: &Arc<Record>| Listed {
            id: record.id.to_string(),
            name: record.name.clone(),
            runtime: record.runtime,
            format: record.format.clone(),
            duration: record.duration,
            size: record.size,
            uploaded_at: record.uploaded_at,
        };
        Ok(Listing {
            traces: page.records.iter().map(listed).collect(),
            search,
            next: page.next.map(|cursor| cursor.to_string()),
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
) -> Result<Reply, Problem> {
    let (record, query) = (app.record(&id).await?, query.unwrap_or_default());
    let api = format!("{}/api/traces/{}", app.prefix(), record.id);
    app.answer(&[record], &format!("page {site:?} {query}"), move |sources| {
        Ok(Reply::new(HTML, pages::trace(&site, &sources[0], &api, &query)?))
    })
    .await
}

/// The trace's page as one file that needs no server
#[utoipa::path(get, path = "/api/traces/{id}/report.html", responses((status = 200, content_type = "text/html")))]
pub async fn report(
    State(app): State<Arc<App>>,
    Path(id): Path<String>,
    RawQuery(query): RawQuery,
) -> Result<impl IntoResponse, Problem> {
    let (record, query) = (app.record(&id).await?, query.unwrap_or_default());
    let saved_as = attachment(&format!("{}.html", record.name));
    let question = format!("report {query}");
    let work = move |sources: &[_]| Ok(Reply::new(HTML, pages::report(&sources[0], &query)?));
    Ok(([(CONTENT_DISPOSITION, saved_as)], app.answer(&[record], &question, work).await?))
}

/// A comparison, or with no sides the list to pick them from.
async fn compare(
    State(app): State<Arc<App>>,
    site: Site,
    RawQuery(query): RawQuery,
) -> Result<Reply, Problem> {
    let query = query.unwrap_or_default();
    if form_urlencoded::parse(query.as_bytes()).all(|(name, _)| name != "side") {
        return Ok(Reply::new(HTML, pages::pick(&site, &app.listing(&query).await?)));
    }
    let asked: SidesQuery = query::parse(&query)?;
    let records = asked.records(&app).await?;
    app.answer(&records, &format!("comparison {site:?} {query}"), move |sources| {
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
        Ok(Reply::new(HTML, pages::compare(&site, &comparison, &links, &asked.compare, &query)))
    })
    .await
}

/// What the list's checkboxes send.
#[derive(Args)]
struct Ticked {
    #[arg(long)]
    before: Vec<TraceId>,
    #[arg(long)]
    after: Vec<TraceId>,
}

async fn pick(site: Site, RawQuery(query): RawQuery) -> Result<Redirect, Problem> {
    let Ticked { before, after } = query::parse(&query.unwrap_or_default())?;
    if before.is_empty() || after.is_empty() {
        return Err(Problem::bad_request(
            "Tick at least one trace under Before, and one under After.",
        ));
    }
    let [before, after] =
        [before, after].map(|ids| ids.iter().map(TraceId::to_string).collect::<Vec<_>>().join(","));
    Ok(Redirect::to(&format!("{}/compare?side={before}&side={after}", site.prefix)))
}

/// Opens a single trace, or else the list.
async fn upload(State(app): State<Arc<App>>, request: Request) -> Result<Redirect, Problem> {
    let upload = app.receive(request).await?;
    if upload.join || upload.files.len() == 1 {
        let added = app.add(upload.name.as_deref(), upload.files).await?;
        return Ok(Redirect::to(&app.page_path(&added.record)));
    }
    // One bad file must not keep the others out.
    let mut first_refusal = None;
    for file in upload.files {
        first_refusal = first_refusal.or(app.add(None, vec![file]).await.err());
    }
    first_refusal.map_or_else(|| Ok(to_home(&app)), Err)
}

async fn sample(State(app): State<Arc<App>>) -> Result<Redirect, Problem> {
    let content = app.store.spool(|file| file.write_all(SAMPLE)).await?;
    Ok(Redirect::to(&app.page_path(&app.keep("sample.trace.gz", content).await?.record)))
}

async fn delete(State(app): State<Arc<App>>, Path(id): Path<String>) -> Result<Redirect, Problem> {
    app.delete(&id).await?;
    Ok(to_home(&app))
}

fn to_home(app: &App) -> Redirect {
    Redirect::to(&format!("{}/", app.prefix()))
}
