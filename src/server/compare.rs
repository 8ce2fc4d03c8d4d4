//! `/api/compare`: from `side=ID,ID&side=ID:TRACK` to a comparison of stored traces.

use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::Uri;
use axum::response::Response;
use axum::routing::get;
use clap::Args;

use super::answers::{REPRESENTATIONS, Representation};
use super::{App, Problem, Question};
use crate::analysis::compare::{CompareQuery, Comparison, Run};
use crate::analysis::{AnswerError, Source};
use crate::answers::{Rendered, query};
use crate::store::StoredTrace;

#[derive(Clone, Debug, Args)]
pub struct SidesQuery {
    /// One side's runs, as ID,ID:TRACK; repeat it for each side
    #[arg(long, value_name = "RUNS", value_parser = side)]
    pub side: Vec<SideIds>,
    #[command(flatten)]
    pub compare: CompareQuery,
}

/// The id of each of a side's traces, with its track if one is named.
#[derive(Clone, Debug)]
pub struct SideIds(pub Vec<(String, Option<usize>)>);

impl SidesQuery {
    /// The trace of every run, side after side.
    pub async fn traces(&self, app: &App) -> Result<Vec<Arc<StoredTrace>>, Problem> {
        let sizes: Vec<usize> = self.side.iter().map(|side| side.0.len()).collect();
        Comparison::admit(&sizes).map_err(|error| {
            AnswerError::BadQuery(format!("{error}; give `side=ID,ID:TRACK` once for each side"))
        })?;
        let runs = self.side.iter().flat_map(|side| &side.0);
        let lookups: Vec<_> = runs.map(|(id, _)| app.trace(id)).collect();
        futures::future::try_join_all(lookups).await
    }

    /// Compares the sources that were loaded from [`Self::traces`].
    pub fn compare(&self, sources: &[Source]) -> Result<Comparison, AnswerError> {
        let mut sources = sources.iter().cloned();
        let runs = |side: &SideIds| {
            side.0
                .iter()
                .zip(&mut sources)
                .map(|(&(_, track), source)| Run { source, track })
                .collect()
        };
        Comparison::compute(&self.side.iter().map(runs).collect::<Vec<_>>(), &self.compare)
    }
}

fn side(list: &str) -> Result<SideIds, String> {
    let run = |run: &str| match run.split_once(':') {
        None => Ok((run.to_owned(), None)),
        Some((id, track)) => match track.parse() {
            Ok(track) => Ok((id.to_owned(), Some(track))),
            Err(_) => Err(format!("`{track}` is no track's index; a run is ID or ID:TRACK")),
        },
    };
    let runs = list.split(',').map(str::trim).filter(|run| !run.is_empty());
    runs.map(run).collect::<Result<_, _>>().map(SideIds)
}

pub fn routes() -> Router<Arc<App>> {
    REPRESENTATIONS.into_iter().fold(Router::new(), |router, form| {
        let path = format!("/api/compare{}", form.ending);
        router.route(&path, get(move |app, uri| compare(app, uri, form)))
    })
}

async fn compare(
    State(app): State<Arc<App>>,
    uri: Uri,
    form: Representation,
) -> Result<Response, Problem> {
    let query: SidesQuery = query::parse(uri.query().unwrap_or_default())?;
    let question =
        Question { traces: query.traces(&app).await?, kind: "compare", text: uri.to_string() };
    let work = move |sources: &[Source]| {
        Ok(form.output(Rendered::new(form.format, Box::new(query.compare(sources)?))))
    };
    app.answer(question, || Ok(work)).await
}
