//! The way from a question about stored traces to its response:
//!
//! 1. A response that is in the cache goes out at once.
//! 2. The query is checked, before anything is loaded.
//! 3. The scheduler admits the job, by the sizes that its traces' records give.
//! 4. Its inputs are loaded, unless the cache or a running job has them.
//! 5. The answer is computed, for as long as the client waits.
//! 6. It is written out: whole and into the cache if it is short, and as a stream if not.

use std::sync::Arc;

use axum::response::{IntoResponse, Response};

use super::cache::{Allowance, Key, TraceCache};
use super::stream::{self, Output, Written};
use super::{App, Problem, Reply};
use crate::analysis::Source;
use crate::analysis::cache::{Cacheable, LocalCache};
use crate::analysis::cancel::{CancelToken, checkpoint};
use crate::scheduler::{Job, Permit, Queue, Refusal};
use crate::store::{StoreError, StoredTrace};

/// A question whose inputs take no more than this is a small job. It is some 20,000 pauses.
const SMALL_INPUTS: u64 = 4 << 20;

/// What any question may need, whatever its inputs: plots, tables and its response.
const BASE_SCRATCH: u64 = 8 << 20;

const CONCURRENT_LOADS: usize = 2;

/// What is asked, and of which traces.
pub struct Question {
    pub traces: Vec<Arc<StoredTrace>>,
    /// The name of the route. Questions of one kind about the same traces share a few slots.
    pub kind: &'static str,
    /// Everything else that the response depends on, usually the URL.
    pub text: String,
}

impl Question {
    /// Of its answer in the cache.
    pub fn key(&self) -> Key {
        let traces = self.traces.iter().flat_map(|trace| {
            let [upload, log] = input_keys(trace);
            let labels = trace.record.labels.iter().flat_map(|(key, value)| [&**key, value]);
            [upload, log, &trace.record.name].into_iter().chain(labels)
        });
        Key::of([self.kind, &self.text].into_iter().chain(traces))
    }
}

/// Computes a result from the sources of a question's traces. It may be called more than once.
pub trait Work<T>: Fn(&[Source]) -> Result<T, Problem> + Send + Sync + 'static {}

impl<T, W: Fn(&[Source]) -> Result<T, Problem> + Send + Sync + 'static> Work<T> for W {}

impl App {
    /// `prepare` checks the query and returns the work.
    pub async fn answer<W: Work<Output>>(
        self: &Arc<Self>,
        question: Question,
        prepare: impl FnOnce() -> Result<W, Problem>,
    ) -> Result<Response, Problem> {
        let key = question.key();
        match self.cached_response(key).await {
            Some(response) => Ok(response),
            None => Box::pin(self.answer_once(key, question, Arc::new(prepare()?))).await,
        }
    }

    async fn cached_response(&self, key: Key) -> Option<Response> {
        Some(Reply::clone(&self.cache.get(key).await?.downcast()).into_response())
    }

    /// Of those who ask the same at once, one computes and the rest find its response in the cache.
    async fn answer_once(
        self: &Arc<Self>,
        key: Key,
        question: Question,
        work: Arc<dyn Work<Output>>,
    ) -> Result<Response, Problem> {
        let _lock = self.scheduler.within_timeout(self.cache.computing.lock(key)).await?;
        if let Some(response) = self.cached_response(key).await {
            return Ok(response);
        }
        let (output, permit) = self.compute(question, work).await?;
        Ok(match stream::write(output, permit, key).await? {
            Written::Whole(reply) => {
                self.cache.insert(key, Arc::new(reply.clone())).await;
                reply.into_response()
            }
            Written::Streaming(response) => response,
        })
    }

    /// Does the work as a job, whose permit covers the result. Dropping the future cancels it.
    pub async fn compute<T: Send + 'static>(
        self: &Arc<Self>,
        question: Question,
        work: Arc<dyn Work<T>>,
    ) -> Result<(T, Arc<Permit>), Problem> {
        let (question, mut extra) = (Arc::new(question), 0);
        loop {
            let permit = Arc::new(self.admit(&question, extra).await?);
            let allowance = Arc::new(Allowance::new(extra + BASE_SCRATCH / 2));
            let _cancel = CancelOnDrop(allowance.token.clone());
            // In a task of its own, which holds the permit until the work has really stopped.
            let job =
                self.clone().run(question.clone(), work.clone(), permit.clone(), allowance.clone());
            if let Some(result) = tokio::spawn(job).await.map_err(Problem::internal)?? {
                self.metrics.answers_computed.inc();
                return Ok((result, permit));
            }
            extra += allowance.shortfall().max(extra);
        }
    }

    /// A question takes its inputs, as much again to decode them and work on them, and `extra`.
    async fn admit(&self, question: &Question, extra: u64) -> Result<Permit, Refusal> {
        let shared = self.scheduler.capacity.for_jobs();
        let (mut inputs, mut known_bytes) = (Vec::<(String, u64)>::new(), 0);
        for trace in &question.traces {
            let record = &trace.record;
            if inputs.iter().any(|(key, _)| *key == record.upload) {
                continue;
            }
            let cached = self.cache.get(Key::of([&*record.upload])).await;
            let known = cached.map(|model| model.size_in_bytes() as u64).or(record.model_bytes);
            let estimate = record.estimated_model_bytes().min(shared / 2);
            inputs.push((record.upload.clone(), known.unwrap_or(estimate)));
            known_bytes += known.unwrap_or(0);
            if let Some(log) = &trace.request_log {
                inputs.push((log.content.clone(), log.model_bytes));
                known_bytes += log.model_bytes;
            }
        }
        self.require_room(known_bytes, extra)?;
        let input_bytes: u64 = inputs.iter().map(|(_, bytes)| bytes).sum();
        let queue = if input_bytes + extra <= SMALL_INPUTS { Queue::Small } else { Queue::Large };
        let group = inputs.iter().fold(question.kind.to_owned(), |group, (key, _)| group + key);
        let group = Some(group).filter(|_| queue == Queue::Large);
        let scratch = input_bytes + extra + BASE_SCRATCH;
        let permit = self.scheduler.admit(Job { queue, group, inputs, scratch }).await?;
        if queue == Queue::Large && input_bytes + scratch > shared {
            self.cache.clear().await; // it runs alone, and needs the cache's memory too
        }
        Ok(permit)
    }

    /// Refuses what would not fit even if it ran alone.
    fn require_room(&self, input_bytes: u64, extra: u64) -> Result<(), Refusal> {
        let limit = self.scheduler.capacity.memory;
        if input_bytes / 2 * 3 + extra > limit { Err(Refusal::TooLarge(limit)) } else { Ok(()) }
    }

    /// `None` if the work was cancelled.
    async fn run<T: Send + 'static>(
        self: Arc<Self>,
        question: Arc<Question>,
        work: Arc<dyn Work<T>>,
        permit: Arc<Permit>,
        allowance: Arc<Allowance>,
    ) -> Result<Option<T>, Problem> {
        let token = allowance.token.clone();
        let mut sources = Vec::new();
        for traces in question.traces.chunks(CONCURRENT_LOADS) {
            if token.is_cancelled() {
                break;
            }
            // A load that has begun is awaited even if another fails, since its memory is in use.
            let loads: Vec<_> =
                traces.iter().map(|it| self.source(it, &permit, &allowance)).collect();
            for source in futures::future::join_all(loads).await {
                sources.push(source?);
            }
            self.require_room(model_bytes(&sources), 0)?;
        }
        let compute = move || {
            permit.run(&token, || {
                checkpoint();
                work(&sources)
            })
        };
        let outcome = tokio::task::spawn_blocking(compute).await.map_err(Problem::internal)?;
        let output = outcome.map_err(StoreError::from)?.ok();
        self.metrics
            .answers_cancelled
            .inc_by((output.is_none() && allowance.shortfall() == 0).into());
        output.transpose()
    }

    async fn source(
        &self,
        trace: &StoredTrace,
        permit: &Arc<Permit>,
        allowance: &Arc<Allowance>,
    ) -> Result<Source, StoreError> {
        let record = &trace.record;
        let (live, mut cache_key) = (self.live_log(record.id), input_keys(trace).join(" "));
        let model = match live {
            Some(log) => log.model().await?,
            None => self.input(&record.upload, permit, self.store.model(record, permit)).await?,
        };
        if live.is_some_and(|log| log.size() != record.size) {
            // It has grown since, so others who ask about that size may have another model.
            cache_key = uuid::Uuid::new_v4().to_string();
        }
        let mut requests = None;
        if let Some(log) = &trace.request_log {
            let load = async { Ok(Arc::new(self.store.request_log(record, log, permit).await?)) };
            requests = Some(self.input(&log.content, permit, load).await?);
        }
        Ok(Source {
            name: record.name.clone(),
            url: Some(self.page_path(record)),
            labels: record.labels.clone(),
            trace: model,
            requests,
            live_size: live.map(|_| record.size),
            cache: Arc::new(TraceCache {
                shared: self.cache.clone(),
                trace: cache_key,
                used: LocalCache::default(),
                allowance: allowance.clone(),
            }),
        })
    }

    async fn input<T: Cacheable>(
        &self,
        key: &str,
        permit: &Permit,
        load: impl Future<Output = Result<Arc<T>, StoreError>>,
    ) -> Result<Arc<T>, StoreError> {
        let get_or_load = async {
            if let Some(value) = self.cache.get(Key::of([key])).await {
                return Ok::<_, StoreError>(value);
            }
            let value: Arc<dyn Cacheable> = load.await?;
            self.cache.insert(Key::of([key]), value.clone()).await;
            Ok(value)
        };
        Ok(permit.input(key, get_or_load).await?.downcast())
    }
}

/// The keys of a trace's upload and of its request log, which is empty if it has none.
fn input_keys(trace: &StoredTrace) -> [&str; 2] {
    [&trace.record.upload, trace.request_log.as_ref().map_or("", |log| &log.content)]
}

/// A record of the first release does not give its model's size, which shows only once it is loaded.
fn model_bytes(sources: &[Source]) -> u64 {
    let mut models: Vec<_> = sources.iter().map(|source| &source.trace).collect();
    models.sort_by_key(|model| Arc::as_ptr(model));
    models.dedup_by_key(|model| Arc::as_ptr(model));
    models.iter().map(|model| model.size_in_bytes() as u64).sum()
}

/// hyper drops a handler when its client hangs up.
struct CancelOnDrop(CancelToken);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
