//! The steps themselves, with their prefix sums.

/// The level at which everything is lost. It divides evenly among all common processor counts.
pub const FULL: u32 = 720_720 * 4096;

/// A level multiplied by nanoseconds.
pub type Loss = u128;

/// From `at` until the next step, `level` is lost.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub at: u64,
    pub level: u32,
    pub lost_before: Loss,
}

impl Step {
    #[inline]
    pub(super) fn lost_until(&self, time: u64) -> Loss {
        self.lost_before + Loss::from(self.level) * Loss::from(time - self.at)
    }
}

/// At least one step, then one that marks the end, then one that no cursor reaches.
#[derive(Debug)]
pub struct Steps(Vec<Step>);

impl Steps {
    /// The steps and the one that marks their end.
    pub fn all(&self) -> &[Step] {
        &self.0[..self.0.len() - 1]
    }

    pub fn start(&self) -> u64 {
        self.0[0].at
    }

    pub fn end(&self) -> u64 {
        self.0[self.0.len() - 2].at
    }

    /// The index of the step in force at `time`, which is not before the start.
    pub fn index_at(&self, time: u64) -> usize {
        self.0.partition_point(|step| step.at <= time).saturating_sub(1)
    }

    pub fn lost_between(&self, from: u64, to: u64) -> Loss {
        self.0[self.index_at(to)].lost_until(to) - self.0[self.index_at(from)].lost_until(from)
    }

    /// The highest level at any instant from `from` until `to`.
    pub fn peak_between(&self, from: u64, to: u64) -> u32 {
        let steps = self.0[self.index_at(from)..].iter().take_while(|step| step.at < to);
        steps.map(|step| step.level).max().unwrap_or(0)
    }

    /// The steps from `index` on, so that every step in the function has one after it.
    pub(super) fn starting_at(&self, index: usize) -> &[Step] {
        &self.0[index..]
    }
}

/// Collects levels in time order.
#[derive(Debug)]
pub struct StepsBuilder(Vec<Step>);

impl StepsBuilder {
    /// A function that loses nothing from `start` on.
    pub fn new(start: u64) -> Self {
        Self(vec![Step { at: start, level: 0, lost_before: 0 }])
    }

    /// Sets the level from `at` on. Of several calls for one instant, the last counts.
    pub fn set(&mut self, at: u64, level: u32) {
        match self.0.as_mut_slice() {
            [.., before, last] if last.at >= at && before.level == level => drop(self.0.pop()),
            [.., last] if last.at >= at => last.level = level,
            [.., last] if last.level != level => {
                let lost_before = last.lost_until(at);
                self.0.push(Step { at, level, lost_before });
            }
            _ => {}
        }
    }

    /// The function up to `end`, unless that leaves nothing of it.
    pub fn finish(mut self, end: u64) -> Option<Steps> {
        self.0.truncate(self.0.partition_point(|step| step.at < end));
        let lost_before = self.0.last()?.lost_until(end);
        self.0.extend([end, u64::MAX].map(|at| Step { at, level: 0, lost_before }));
        self.0.shrink_to_fit();
        Some(Steps(self.0))
    }
}
