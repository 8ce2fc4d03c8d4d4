//! Says how well a run's log records each category, and which flags would do better.
//!
//! Silence counts as "none" only where the lines that are there prove that the missing ones would
//! have been written too.

use super::context::Context;
use crate::model::{Collector, Coverage, Nanos, PerCategory, Placement, Trigger};
use crate::read::hotspot::event::Clock;
use crate::read::hotspot::log::Format;

/// Millisecond timestamps err by about 1 ms ÷ window, which is 2% here.
const COARSE_BELOW: Nanos = Nanos::from_millis(50);

impl Format {
    /// How to record everything that the format can show.
    pub fn advice(self) -> &'static str {
        match self {
            Self::Unified => {
                "Record with -Xlog:gc*,safepoint:file=gc.log:time,uptimenanos,level,tags."
            }
            Self::Legacy => {
                "Record with -XX:+PrintGCDetails -XX:+PrintGCDateStamps -XX:+PrintGCTimeStamps \
                 -XX:+PrintGCApplicationStoppedTime."
            }
        }
    }
}

/// The kinds of line that a run had.
#[derive(Clone, Copy, Default)]
pub struct Seen {
    /// One that the JVM writes only as it starts.
    pub head: bool,
    pub collector: bool,
    /// One of a collection, a stall or a safepoint.
    pub work: bool,
    pub generations: bool,
    /// One of a second output, whose timestamps are coarser than the run's.
    pub coarser_clock: bool,
    pub pauses: bool,
    pub concurrent_phases: bool,
    /// Pauses of a concurrent cycle, or ZGC's lines for whole cycles.
    pub concurrent_cycles: bool,
    /// A line tagged `gc` alone, as ZGC's stalls are.
    pub plain_gc_tag: bool,
    pub stalls: bool,
    pub locker: bool,
    pub cycle_tables: bool,
    pub table_rows: bool,
    pub pacing_row: bool,
    pub pacing_by_thread: bool,
    pub safepoints: bool,
    pub gc_safepoints: bool,
}

impl Seen {
    /// Whether ZGC or Shenandoah had generations. Their every cycle says so, if they do.
    pub fn generational(self) -> Option<bool> {
        (self.generations || self.concurrent_cycles).then_some(self.generations)
    }
}

impl Context {
    pub fn coverage(&self) -> PerCategory<Coverage> {
        PerCategory {
            stw: if self.lacks_pauses() { self.absent() } else { self.measured() },
            background: self.background(),
            assist: self.assist(),
            sweep: Coverage::NOT_APPLICABLE,
            safepoint: if self.seen.safepoints { self.measured() } else { self.absent() },
        }
    }

    pub fn placement(&self, on_safepoint_clock: bool) -> Placement {
        match self.clock.kind {
            _ if self.clock.kind == Clock::None || self.lacks_pauses() => {
                Placement::Unplaced { advice: self.advice().to_owned() }
            }
            _ if self.seen.coarser_clock => Placement::Coarse { below: COARSE_BELOW },
            Clock::Nanoseconds => Placement::Exact,
            _ if on_safepoint_clock => Placement::Exact,
            _ => Placement::Coarse { below: COARSE_BELOW },
        }
    }

    /// Whether collections ran, or could have, without their pauses being written.
    fn lacks_pauses(&self) -> bool {
        let seen = self.seen;
        let collected =
            seen.concurrent_cycles || seen.concurrent_phases || seen.stalls || seen.gc_safepoints;
        !seen.pauses && (collected || !seen.plain_gc_tag)
    }

    fn background(&self) -> Coverage {
        let seen = self.seen;
        // A unified log gives G1's and CMS's cycles wherever it gives their pauses.
        let would_show =
            self.format == Format::Unified && self.track.collector != Collector::HotSpot;
        match self.track.collector {
            Collector::Serial | Collector::Parallel => Coverage::NOT_APPLICABLE,
            _ if self.clock.kind == Clock::None => self.absent(),
            _ if seen.concurrent_phases => Coverage::estimated(
                "A log gives the wall time of concurrent phases, not their CPU time.",
            ),
            _ if seen.concurrent_cycles || self.lacks_pauses() => self.absent(),
            Collector::G1 | Collector::Cms | Collector::Shenandoah => Coverage::MEASURED,
            _ if would_show => Coverage::MEASURED,
            _ => self.absent(),
        }
    }

    fn assist(&self) -> Coverage {
        let seen = self.seen;
        match self.track.collector {
            Collector::Zgc if seen.stalls || seen.plain_gc_tag => self.measured(),
            Collector::Shenandoah if seen.pacing_by_thread && self.clock.kind != Clock::None => {
                Coverage::estimated("Shenandoah gives pacing only as a total for each cycle.")
            }
            // With its tables on and no word of pacing, the pacer is off.
            Collector::Shenandoah if seen.cycle_tables && !seen.pacing_row => self.measured(),
            Collector::Zgc | Collector::Shenandoah => self.absent(),
            Collector::HotSpot if !seen.pauses => self.absent(),
            _ if seen.locker => self.measured(),
            _ if self.track.collections.iter().any(|it| it.trigger == Trigger::CriticalSection) => {
                Coverage::absent(match self.format {
                    Format::Unified => "Add gc+jni=debug to -Xlog, to time the GCLocker's stalls.",
                    Format::Legacy => "Add -XX:+PrintJNIGCStalls, to time the GCLocker's stalls.",
                })
            }
            _ => Coverage::NOT_APPLICABLE,
        }
    }

    /// Without timestamps, a log says how much but not when.
    fn measured(&self) -> Coverage {
        match self.clock.kind {
            Clock::None => Coverage::estimated(self.advice()),
            _ => Coverage::MEASURED,
        }
    }

    fn advice(&self) -> &'static str {
        if self.track.settings.native_image {
            return "A native image logs only its pauses, and their times from GraalVM 23.1 on.";
        }
        self.format.advice()
    }

    fn absent(&self) -> Coverage {
        Coverage::absent(self.advice())
    }
}
