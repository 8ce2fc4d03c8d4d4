//! The jobs that wait and run, and the rules for starting the next.

use std::collections::HashMap;
use std::sync::Arc;

use tokio::sync::{OnceCell, oneshot};

use super::{Capacity, Job, Permit, Queue};
use crate::analysis::cache::Cacheable;

pub const MAX_IN_GROUP: usize = 2;

/// Only small jobs may use the last eighth of the memory.
const SMALL_SHARE: u64 = 8;

/// Filled by the first job that loads the input.
pub type InputCell = Arc<OnceCell<Arc<dyn Cacheable>>>;

#[derive(Default)]
pub struct Queues {
    pub waiting: Vec<Waiter>,
    pub running: HashMap<u64, Running>,
    /// Those of the running jobs.
    pub inputs: HashMap<String, InputCell>,
    next_id: u64,
}

pub struct Waiter {
    pub job: Job,
    pub sender: oneshot::Sender<Permit>,
}

pub struct Running {
    pub job: Job,
    /// A job that only waits for its client or the store keeps its memory, but not its slot.
    pub has_slot: bool,
}

/// What the queues hold at one moment.
#[derive(Debug, PartialEq, Eq)]
pub struct Usage {
    /// In the order of [`Queue::ALL`].
    pub waiting: [usize; 3],
    pub running: [usize; 3],
    pub reserved_bytes: u64,
}

/// Whom to tell that a job has started, and its id.
type Started = (oneshot::Sender<Permit>, u64);

impl Queues {
    /// Starts the jobs that may run. Also returns the inputs that no running job needs any more.
    pub fn dispatch(&mut self, capacity: &Capacity) -> (Vec<Started>, Vec<InputCell>) {
        let mut waiting = std::mem::take(&mut self.waiting);
        waiting.retain(|waiter| !waiter.sender.is_closed());
        waiting.sort_by_key(|waiter| waiter.job.queue);
        let (mut started, mut is_short_of_memory) = (Vec::new(), false);
        for waiter in waiting {
            let is_small = waiter.job.queue == Queue::Small;
            // If later jobs could pass one that waits for memory, it might never have enough.
            if self.has_slot_for(&waiter.job, capacity) && (is_small || !is_short_of_memory) {
                if self.has_memory_for(&waiter.job, capacity) {
                    started.push((waiter.sender, self.start(waiter.job)));
                    continue;
                }
                is_short_of_memory |= !is_small;
            }
            self.waiting.push(waiter);
        }
        // Only now, so that an input passes from one job to the next without being loaded again.
        let is_used = |key: &String| {
            self.running.values().any(|it| it.job.inputs.iter().any(|(used, _)| used == key))
        };
        (started, self.inputs.extract_if(|key, _| !is_used(key)).map(|(_, cell)| cell).collect())
    }

    fn has_slot_for(&self, job: &Job, capacity: &Capacity) -> bool {
        let rivals = || self.in_slots(job.queue);
        let in_group = rivals().filter(|other| job.group.is_some() && other.group == job.group);
        rivals().count() < capacity.slots(job.queue) && in_group.count() < MAX_IN_GROUP
    }

    /// One small job and one other may always run, or a job that needs most of the memory never would.
    fn has_memory_for(&self, job: &Job, capacity: &Capacity) -> bool {
        let (is_small, all) = (job.queue == Queue::Small, capacity.for_jobs());
        let limit = if is_small { all } else { all - all / SMALL_SHARE };
        reserved(self.jobs().chain([job])) <= limit
            || self.jobs().all(|other| (other.queue == Queue::Small) != is_small)
    }

    fn start(&mut self, job: Job) -> u64 {
        for (key, _) in &job.inputs {
            self.inputs.entry(key.clone()).or_default();
        }
        self.next_id += 1;
        self.running.insert(self.next_id, Running { job, has_slot: true });
        self.next_id
    }

    pub fn jobs(&self) -> impl Iterator<Item = &Job> {
        self.running.values().map(|running| &running.job)
    }

    fn in_slots(&self, queue: Queue) -> impl Iterator<Item = &Job> {
        let holders = self.running.values().filter(|running| running.has_slot);
        holders.map(|running| &running.job).filter(move |job| job.queue == queue)
    }

    pub fn usage(&self) -> Usage {
        let waiting = |queue| self.waiting.iter().filter(|it| it.job.queue == queue).count();
        Usage {
            waiting: Queue::ALL.map(waiting),
            running: Queue::ALL.map(|queue| self.in_slots(queue).count()),
            reserved_bytes: reserved(self.jobs()),
        }
    }
}

/// The memory that the jobs need together.
pub fn reserved<'a>(jobs: impl Iterator<Item = &'a Job>) -> u64 {
    let (mut inputs, mut scratch) = (HashMap::new(), 0_u64);
    for job in jobs {
        inputs.extend(job.inputs.iter().map(|(key, bytes)| (key, *bytes)));
        scratch = scratch.saturating_add(job.scratch);
    }
    inputs.into_values().fold(scratch, u64::saturating_add)
}
