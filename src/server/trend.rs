//! `/api/trend`: the key figures of the traces that have some labels, oldest first.

use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::routing::get;
use clap::Args;
use futures::{StreamExt, TryStreamExt, stream};

use super::answers::{REPRESENTATIONS, Representation};
use super::{App, Params, Problem, Question, Reply};
use crate::analysis::Source;
use crate::analysis::cache::Cacheable;
use crate::analysis::trend::{MAX_POINTS, PointFigures, Trend, TrendPoint, TrendQuery};
use crate::answers::Rendered;
use crate::store::{Filter, Label, Record, StoredRuntime, StoredTrace};

const CONCURRENT_TRACES: usize = 2;

#[derive(Args)]
pub struct LabelledQuery {
    /// Only the traces with this label; repeat it to require several
    #[arg(long, value_name = "KEY=VALUE")]
    label: Vec<Label>,
    #[command(flatten)]
    trend: TrendQuery,
}

impl Cacheable for PointFigures {
    fn size_in_bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.utilization)
    }
}

impl App {
    pub async fn trend(self: &Arc<Self>, asked: LabelledQuery) -> Result<Trend, Problem> {
        let query = Arc::new(asked.trend);
        query.admit()?;
        let filter = Filter { search: String::new(), labels: asked.label };
        let mut records = self.store.list(&filter, None, usize::MAX).await?.records;
        let left_out = records.len().saturating_sub(MAX_POINTS);
        records.truncate(MAX_POINTS);
        let points: Vec<_> =
            records.into_iter().rev().map(|record| self.point(record, query.clone())).collect();
        let points = stream::iter(points).buffered(CONCURRENT_TRACES).try_collect().await?;
        let find_changes = move || Trend::of(points, left_out, &query);
        tokio::task::spawn_blocking(find_changes).await.map_err(Problem::internal)
    }

    /// A trace is opened only if the query asks for other figures than its record has.
    async fn point(
        self: &Arc<Self>,
        record: Arc<Record>,
        query: Arc<TrendQuery>,
    ) -> Result<TrendPoint, Problem> {
        let text = format!("{query:?}");
        let stored = record.figures.as_ref().filter(|figures| {
            figures.is_current() && text == format!("{:?}", TrendQuery::default())
        });
        let figures = match stored {
            Some(stored) => PointFigures {
                key: stored.key,
                incomplete: stored.incomplete,
                ..PointFigures::default()
            },
            None if matches!(record.runtime, StoredRuntime::Unknown(_)) => PointFigures::default(),
            None => self.figures(record.clone(), query, text).await?,
        };
        let (id, name) = (record.id.to_string(), record.name.clone());
        Ok(TrendPoint { id, name, labels: record.labels.clone(), figures })
    }

    /// One trace that is damaged, too large or has just been deleted has no figures, and hides no others.
    async fn figures(
        self: &Arc<Self>,
        record: Arc<Record>,
        query: Arc<TrendQuery>,
        text: String,
    ) -> Result<PointFigures, Problem> {
        let trace = Arc::new(StoredTrace { record, request_log: None });
        let question = Question { traces: vec![trace], kind: "trend", text };
        let key = question.key();
        if let Some(figures) = self.cache.get(key).await {
            return Ok(PointFigures::clone(&figures.downcast()));
        }
        let work = move |sources: &[Source]| Ok(PointFigures::of(&sources[0], &query));
        match self.compute(question, Arc::new(work)).await {
            Ok((figures, _permit)) => {
                self.cache.insert(key, Arc::new(figures.clone())).await;
                Ok(figures)
            }
            Err(problem) if problem.retry_after.is_some() => Err(problem),
            Err(_) => Ok(PointFigures::default()),
        }
    }
}

pub fn routes() -> Router<Arc<App>> {
    REPRESENTATIONS.into_iter().fold(Router::new(), |router, form| {
        router.route(
            &format!("/api/trend{}", form.ending),
            get(move |app, query| trend(app, query, form)),
        )
    })
}

async fn trend(
    State(app): State<Arc<App>>,
    Params(query): Params<LabelledQuery>,
    form: Representation,
) -> Result<Reply, Problem> {
    let trend = app.trend(query).await?;
    let (answer, mut body) = (Rendered::new(form.format, &trend), Vec::new());
    answer.body.write_to(&mut body).map_err(Problem::internal)?;
    Ok(Reply::new(form.content_type, body).with_notes(&answer.notes_left_out))
}
