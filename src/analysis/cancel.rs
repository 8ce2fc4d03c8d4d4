//! Stopping work that nobody waits for.
//!
//! A long loop calls [`checkpoint`]. Once the work is cancelled, that unwinds the stack up to
//! [`CancelToken::run`], as salsa and rust-analyzer do. So no signature changes, and no half-made
//! result exists that could be shown or cached.

use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::ThreadPool;

thread_local! {
    /// The token of the work that this thread takes part in.
    static CURRENT: RefCell<Option<CancelToken>> = const { RefCell::new(None) };
}

/// Leaves the current work if it has been cancelled. It costs about a nanosecond.
#[inline]
pub fn checkpoint() {
    if CURRENT.with_borrow(|token| token.as_ref().is_some_and(CancelToken::is_cancelled)) {
        // Unlike a panic, this prints nothing.
        panic::resume_unwind(Box::new(Cancelled));
    }
}

/// The work was cancelled before it had a result.
#[derive(Debug, PartialEq, Eq)]
pub struct Cancelled;

/// Cancels one piece of work, from any thread.
#[derive(Clone, Debug, Default)]
pub struct CancelToken(Arc<AtomicBool>);

impl CancelToken {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// Does `work` and its parallel iterators on `threads`, which must have no other work.
    pub fn run<T: Send>(
        &self,
        threads: &ThreadPool,
        work: impl FnOnce() -> T + Send,
    ) -> Result<T, Cancelled> {
        threads.broadcast(|_| CURRENT.set(Some(self.clone())));
        panic::catch_unwind(AssertUnwindSafe(|| threads.install(work))).map_err(|payload| {
            *payload.downcast::<Cancelled>().unwrap_or_else(|other| panic::resume_unwind(other))
        })
    }
}

#[cfg(test)]
mod tests {
    use rayon::prelude::*;

    use super::*;

    #[test]
    fn cancelling_ends_every_parallel_loop_and_leaves_the_threads_usable() {
        let threads = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
        let token = CancelToken::default();
        let endless = |_| loop {
            checkpoint();
            token.cancel();
        };
        assert_eq!(
            token.run(&threads, || (0..8).into_par_iter().for_each(endless)),
            Err(Cancelled)
        );

        let sum = || (1..=4).into_par_iter().inspect(|_| checkpoint()).sum::<u32>();
        assert_eq!(CancelToken::default().run(&threads, sum), Ok(10));
    }
}
