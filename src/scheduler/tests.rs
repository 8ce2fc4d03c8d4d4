//! The rules of admission, on jobs that do nothing.

use std::pin::Pin;

use futures::FutureExt;

use super::*;
use crate::analysis::cache::Cacheable;

type Admission = Pin<Box<dyn Future<Output = Result<Permit, Refusal>>>>;

/// Jobs share 800 bytes, of which the last 100 are for small ones.
fn scheduler(queue_timeout: Duration) -> Arc<Scheduler> {
    Scheduler::new(Capacity {
        memory: memory::BASELINE + 800,
        cache: 0,
        max_parses: 1,
        queue_timeout,
    })
}

fn without_timeout() -> Arc<Scheduler> {
    scheduler(Duration::from_secs(3600))
}

fn job(queue: Queue, inputs: &[(&str, u64)], scratch: u64) -> Job {
    let inputs = inputs.iter().map(|&(key, bytes)| (key.to_owned(), bytes)).collect();
    Job { queue, group: None, inputs, scratch }
}

#[track_caller]
fn runs(scheduler: &Arc<Scheduler>, job: Job) -> Permit {
    scheduler.admit(job).now_or_never().unwrap().unwrap()
}

#[track_caller]
fn waits(scheduler: &Arc<Scheduler>, job: Job) -> Admission {
    let scheduler = scheduler.clone();
    let mut admission = async move { scheduler.admit(job).await }.boxed_local();
    assert!((&mut admission).now_or_never().is_none());
    admission
}

#[tokio::test]
async fn a_shared_input_counts_once_and_passes_to_the_next_job_without_a_second_load() {
    struct Model;
    impl Cacheable for Model {
        fn size_in_bytes(&self) -> usize {
            0
        }
    }

    let scheduler = without_timeout();
    let question = || job(Queue::Large, &[("month", 400)], 150);
    let (first, second) = (runs(&scheduler, question()), runs(&scheduler, question()));
    assert_eq!(scheduler.usage().reserved_bytes, 700);
    let model = first.input::<()>("month", async { Ok(Arc::new(Model) as _) }).await.unwrap();
    drop(second);

    let third = waits(&scheduler, job(Queue::Large, &[("month", 400)], 300));
    drop(first);
    let third = third.await.unwrap();
    assert!(third.input("month", async { Err("loaded again") }).await.is_ok());
    drop(third);
    assert_eq!((Arc::strong_count(&model), scheduler.usage().reserved_bytes), (1, 0));
}

#[tokio::test]
async fn small_jobs_and_parses_pass_large_ones_but_large_ones_keep_their_order() {
    let scheduler = without_timeout();
    let _running = runs(&scheduler, job(Queue::Large, &[], 500));
    let greedy = waits(&scheduler, job(Queue::Large, &[], 500));
    let modest = waits(&scheduler, job(Queue::Large, &[], 10));
    let parse = runs(&scheduler, job(Queue::Parse, &[], 200));
    let _small = [(); 2].map(|()| runs(&scheduler, job(Queue::Small, &[], 50)));
    assert_eq!(
        scheduler.usage(),
        Usage { waiting: [0, 0, 2], running: [2, 1, 1], reserved_bytes: 800 }
    );

    drop((parse, greedy));
    assert!(modest.now_or_never().is_some(), "the job that held it back has left");
}

#[tokio::test]
async fn one_group_leaves_a_slot_for_others() {
    let scheduler = without_timeout();
    let of = |group: &str| Job { group: Some(group.to_owned()), ..job(Queue::Large, &[], 1) };
    let busy = [runs(&scheduler, of("quantiles")), runs(&scheduler, of("quantiles"))];
    let third = waits(&scheduler, of("quantiles"));
    runs(&scheduler, of("page"));
    busy[0].release_slot();
    let _third = third.now_or_never().unwrap();
    assert_eq!(scheduler.usage().reserved_bytes, 3);
}

#[tokio::test]
async fn a_job_past_the_budget_runs_alone_and_others_time_out() {
    let scheduler = scheduler(Duration::from_millis(1));
    let _alone = runs(&scheduler, job(Queue::Large, &[], 5_000));
    runs(&scheduler, job(Queue::Small, &[], 1));
    let refused = scheduler.admit(job(Queue::Parse, &[], 1)).await;
    assert!(matches!(refused, Err(Refusal::Timeout(_))));
    assert_eq!(scheduler.usage().waiting, [0; 3]);
}
