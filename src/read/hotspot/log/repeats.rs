//! Finds the second copy of a line, which a JVM writes when two of its outputs go to one stream,
//! as with `-Xlog:gc -Xlog:gc*:stderr`.
//!
//! The outputs may have different decorators. Both copies are of one instant, so a pair also tells
//! how to convert between their clocks.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::model::{Nanos, Placement};
use crate::read::hotspot::event::{Clock, Entry, Event, Timestamp};

/// How many lines may come between two copies.
const RECENT: usize = 32;

#[derive(Clone, Default)]
pub struct Repeats {
    /// The hash of each line's message, and its time.
    recent: VecDeque<(u64, Clock, Nanos)>,
    has_repeats: bool,
    /// The other output's clock, and one instant on that and on the run's.
    other_clock: Option<(Clock, Nanos, Nanos)>,
}

impl Repeats {
    /// Whether `entry` repeats an earlier line. `clock` is that of the run so far.
    #[inline]
    pub fn is_repeat(&mut self, entry: &Entry, clock: Option<Clock>) -> bool {
        let is_head = matches!(entry.event, Event::Setting(setting) if setting.is_of_startup());
        if !(self.has_repeats || is_head || entry.takes_time()) {
            return false;
        }
        let Timestamp { clock: own, time, .. } = entry.timestamp;
        let hash = FxBuildHasher.hash_one(entry.message);
        // A later run may well write the same lines at the same uptimes.
        if is_head {
            self.recent.drain(..self.recent.len().saturating_sub(1));
        }
        let is_copy = |&(other_hash, other, at): &(u64, Clock, Nanos)| {
            other_hash == hash && (other != own || at == time && own != Clock::None)
        };
        let found = self.recent.iter().rposition(is_copy);
        if let Some((_, first, at)) = found.and_then(|index| self.recent.remove(index)) {
            self.has_repeats = true;
            if first != own && first != Clock::None && Some(first) == clock {
                let is_same_origin = time.0.abs_diff(at.0) <= Placement::ROUNDING.0;
                self.other_clock = Some((own, time, if is_same_origin { time } else { at }));
            }
            return first != Clock::None;
        }
        // An output without timestamps adds nothing that can be placed.
        if self.has_repeats && own == Clock::None && clock > Some(own) {
            return true;
        }
        if is_head {
            self.recent.clear();
        }
        if self.recent.len() == RECENT {
            self.recent.pop_front();
        }
        if Some(own) == clock || is_head || clock.is_none() || self.convert(entry).is_some() {
            self.recent.push_back((hash, own, time));
        }
        false
    }

    /// The entry's time on the run's clock, if it has the other output's.
    #[inline]
    pub fn convert(&self, entry: &Entry) -> Option<Nanos> {
        let (other, on_other, on_own) = self.other_clock?;
        let Timestamp { clock, time, .. } = entry.timestamp;
        (clock == other && clock != Clock::None).then(|| time + on_own - on_other)
    }
}
