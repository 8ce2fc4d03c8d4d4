//! Decides when a parse or a question may run, by its queue and by the memory that it will need.
//!
//! A job asks for everything at once, before it loads anything, so no job waits while it holds
//! memory. An input that several running jobs need is counted and loaded once.

pub mod memory;
mod permit;
mod queues;
#[cfg(test)]
mod tests;

use std::num::NonZero;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bytesize::ByteSize;
use tokio::sync::oneshot;

pub use permit::Permit;
pub use queues::Usage;
use queues::{Queues, Waiter};

/// Each queue has its own slots. Where memory is short, an earlier one goes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Queue {
    /// Uploads and questions that take a few megabytes and milliseconds.
    Small,
    Parse,
    Large,
}

impl Queue {
    pub const ALL: [Self; 3] = [Self::Small, Self::Parse, Self::Large];

    pub fn name(self) -> &'static str {
        match self {
            Self::Small => "small",
            Self::Parse => "parse",
            Self::Large => "large",
        }
    }
}

/// What a piece of work needs.
#[derive(Clone, Debug)]
pub struct Job {
    pub queue: Queue,
    /// Jobs that are alike, which may not take all of a queue's slots.
    pub group: Option<String>,
    /// The key and the size of each model or request log that it reads, each named once.
    pub inputs: Vec<(String, u64)>,
    /// The memory that it needs beside its inputs.
    pub scratch: u64,
}

/// What an operator decides.
#[derive(Clone, Copy, Debug)]
pub struct Capacity {
    /// For the whole process.
    pub memory: u64,
    /// The part of that which is set aside for the cache.
    pub cache: u64,
    pub max_parses: usize,
    pub queue_timeout: Duration,
}

impl Capacity {
    /// The memory that jobs share.
    pub fn for_jobs(&self) -> u64 {
        self.memory.saturating_sub(self.cache + memory::BASELINE)
    }

    fn slots(&self, queue: Queue) -> usize {
        match queue {
            Queue::Small => 2 * processors(),
            Queue::Parse => self.max_parses,
            // Each uses every processor, and one group must leave a slot for the others.
            Queue::Large => (processors() / 2).max(queues::MAX_IN_GROUP + 1),
        }
    }
}

/// Why a job did not run, or was stopped.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("the server is busy: there was no free slot or memory within {0:?}; try again later")]
    Timeout(Duration),
    #[error("the server ran short of memory beside other work; try again later")]
    OutOfMemory,
    #[error(
        "this needs more memory than the server's --memory of {}; \
         use fewer or shorter recordings, or raise the limit",
        ByteSize(*.0).display().si()
    )]
    TooLarge(u64),
}

/// One server's queues.
pub struct Scheduler {
    pub capacity: Capacity,
    queues: Mutex<Queues>,
    /// Thread pools that no job is using. In a shared pool, a small job would wait for a large one's tasks.
    idle_pools: Mutex<Vec<rayon::ThreadPool>>,
}

impl Scheduler {
    pub fn new(capacity: Capacity) -> Arc<Self> {
        Arc::new(Self { capacity, queues: Mutex::default(), idle_pools: Mutex::default() })
    }

    /// Waits until the job may run. Dropping the future leaves the queue.
    pub async fn admit(self: &Arc<Self>, job: Job) -> Result<Permit, Refusal> {
        // A job that leaves may have been holding others back.
        struct DispatchOnDrop<'a>(&'a Arc<Scheduler>);
        impl Drop for DispatchOnDrop<'_> {
            fn drop(&mut self) {
                self.0.update(|_| ());
            }
        }

        let _dispatch = DispatchOnDrop(self);
        let (sender, receiver) = oneshot::channel();
        self.update(|queues| queues.waiting.push(Waiter { job, sender }));
        self.within_timeout(receiver).await?.map_err(|_| Refusal::OutOfMemory)
    }

    /// Waits for something for as long as a job may wait.
    pub async fn within_timeout<T>(&self, wait: impl Future<Output = T>) -> Result<T, Refusal> {
        let timeout = self.capacity.queue_timeout;
        tokio::time::timeout(timeout, wait).await.map_err(|_| Refusal::Timeout(timeout))
    }

    pub fn usage(&self) -> Usage {
        lock(&self.queues).usage()
    }

    /// Makes a change, and starts every job that may run after it.
    fn update(self: &Arc<Self>, change: impl FnOnce(&mut Queues)) {
        let mut queues = lock(&self.queues);
        change(&mut queues);
        let (started, unused_inputs) = queues.dispatch(&self.capacity);
        // Freeing a model takes time, and a permit that nobody receives comes back here.
        drop(queues);
        drop(unused_inputs);
        for (sender, id) in started {
            sender.send(Permit::new(self.clone(), id)).ok();
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The processors that this process may use.
pub fn processors() -> usize {
    // Finding out reads several files of the control group.
    static COUNT: std::sync::LazyLock<usize> =
        std::sync::LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));
    *COUNT
}
