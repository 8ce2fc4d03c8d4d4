//! CPU work, off the async threads and only so much at a time.

use std::num::NonZero;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::StoreError;

/// How long work waits for its turn before it is refused.
const PATIENCE: Duration = Duration::from_secs(60);

/// A number of slots for one kind of work, given out in order of asking.
pub struct Pool {
    /// The work, in the plural, for the refusal.
    work: &'static str,
    slots: Arc<Semaphore>,
}

/// The right to run one piece of work.
pub struct Slot(OwnedSemaphorePermit);

impl Pool {
    pub fn new(work: &'static str, size: usize) -> Self {
        Self { work, slots: Arc::new(Semaphore::new(size)) }
    }

    pub async fn slot(&self) -> Result<Slot, StoreError> {
        match tokio::time::timeout(PATIENCE, self.slots.clone().acquire_owned()).await {
            Ok(Ok(permit)) => Ok(Slot(permit)),
            _ => Err(StoreError::Busy(self.work)),
        }
    }
}

impl Slot {
    /// The slot stays taken until the work ends, even if the caller stops waiting for it.
    pub async fn run<T: Send + 'static>(
        self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, StoreError> {
        let Self(permit) = self;
        let task = tokio::task::spawn_blocking(move || {
            let _permit = permit;
            work()
        });
        Ok(task.await?)
    }
}

/// The processors that this process may use.
pub fn processors() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}
