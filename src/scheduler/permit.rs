//! A running job's slot, memory, inputs and threads.

use std::io::{self, Read};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::queues::reserved;
use super::{Queue, Refusal, Scheduler, lock, memory, processors};
use crate::analysis::cache::Cacheable;
use crate::analysis::cancel::{CancelToken, Cancelled};
use crate::read::ReadWith;

const MEMORY_CHECK_INTERVAL: Duration = Duration::from_millis(20);

/// The right to run one job. Dropping it starts the next.
pub struct Permit {
    scheduler: Arc<Scheduler>,
    id: u64,
}

impl Permit {
    pub(super) fn new(scheduler: Arc<Scheduler>, id: u64) -> Self {
        Self { scheduler, id }
    }

    /// Lets another job have the processors, while this one keeps its memory.
    pub fn release_slot(&self) {
        self.scheduler.update(|queues| {
            queues.running.entry(self.id).and_modify(|running| running.has_slot = false);
        });
    }

    /// One of the job's inputs, which is loaded only if no running job has it.
    pub async fn input<E>(
        &self,
        key: &str,
        load: impl Future<Output = Result<Arc<dyn Cacheable>, E>>,
    ) -> Result<Arc<dyn Cacheable>, E> {
        let cell = lock(&self.scheduler.queues).inputs.get(key).cloned().unwrap_or_default();
        cell.get_or_try_init(|| load).await.cloned()
    }

    /// Does `work` on threads that no other job has. This blocks.
    pub fn run<T: Send>(
        &self,
        token: &CancelToken,
        work: impl FnOnce() -> T + Send,
    ) -> io::Result<Result<T, Cancelled>> {
        let idle = lock(&self.scheduler.idle_pools).pop();
        let new = || rayon::ThreadPoolBuilder::new().num_threads(processors()).build();
        let pool = idle.map_or_else(new, Ok).map_err(io::Error::other)?;
        let outcome = token.run(&pool, work);
        lock(&self.scheduler.idle_pools).push(pool);
        Ok(outcome)
    }

    /// Calls `parse` on `input`. What a compressed file needs cannot be known beforehand, so the
    /// input fails if the parse has outgrown its reservation and the process is at its limit.
    pub fn watch_parse<T>(
        &self,
        mut input: impl Read + Send,
        parse: impl FnOnce(&mut (dyn Read + Send)) -> T,
    ) -> Result<T, Refusal> {
        let limit = self.scheduler.capacity.memory;
        let (mut ceiling, mut checked_at, mut is_over) = (None, Instant::now(), false);
        let parsed = parse(&mut ReadWith(|buffer: &mut [u8]| {
            if !is_over && checked_at.elapsed() > MEMORY_CHECK_INTERVAL {
                let resident = memory::resident();
                let ceiling = ceiling.get_or_insert_with(|| limit.max(resident + self.bytes()));
                (checked_at, is_over) = (Instant::now(), resident > *ceiling);
            }
            if is_over { Err(io::ErrorKind::OutOfMemory.into()) } else { input.read(buffer) }
        }));
        if !is_over {
            return Ok(parsed);
        }
        let queues = lock(&self.scheduler.queues);
        let mut others = queues.running.iter().filter(|(id, _)| **id != self.id);
        let is_alone = others.all(|(_, other)| other.job.queue == Queue::Small);
        Err(if is_alone { Refusal::TooLarge(limit) } else { Refusal::OutOfMemory })
    }

    fn bytes(&self) -> u64 {
        reserved(lock(&self.scheduler.queues).running.get(&self.id).map(|it| &it.job).into_iter())
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        self.scheduler.update(|queues| drop(queues.running.remove(&self.id)));
    }
}
