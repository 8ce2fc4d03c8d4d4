//! What the pages' forms send. Each is answered with the page to go to.

use std::sync::Arc;

use axum::Router;
use axum::extract::{Path, RawQuery, Request, State};
use axum::response::Redirect;
use axum::routing::{get, post};
use clap::Args;

use super::upload::TRACE_FIELDS;
use super::{App, Problem, labels, request_log};
use crate::answers::query;
use crate::model::clean_name;
use crate::pages::Site;
use crate::store::{StoreError, TraceId};

const SAMPLE: &[u8] = include_bytes!("../../testdata/go/sample.trace.gz");

pub fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/compare/pick", get(pick))
        .route("/sample", post(sample))
        .route("/traces", post(upload))
        .route("/traces/{id}/delete", post(delete))
        .route("/traces/{id}/edit", post(labels::edit_form))
        .route("/traces/{id}/request-log", post(request_log::attach_form))
        .route("/traces/{id}/request-log/delete", post(request_log::remove_form))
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
        let names: Vec<_> = files.iter().map(|file| clean_name(&file.name)).collect();
        let added = app.add_files(upload.take_field("name").as_deref(), labels, files).await;
        let added = added.map_err(|problem| match &names[..] {
            [name] if !name.is_empty() => {
                Problem { detail: format!("{name}: {}", problem.detail), ..problem }
            }
            _ => problem,
        })?;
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
    let name = app.store.trace(id).await.map(|trace| trace.record.name.clone());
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
