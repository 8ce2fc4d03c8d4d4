//! The time that single threads were made to wait: `assist` spans.

use super::context::Context;
use crate::model::{AssistKind, Collector, Nanos, Span};
use crate::read::hotspot::event::{Locker, Stall, Timestamp};
use crate::read::hotspot::vocabulary;

#[derive(Clone, Default)]
pub struct Stalls {
    /// The threads that wait for JNI critical sections to end.
    locked_out: Vec<Span>,
}

impl Stalls {
    /// Adds a stall that ends at `timestamp`.
    pub fn add(context: &mut Context, timestamp: Timestamp, stall: Stall) {
        let Stall { kind, name, thread, duration } = stall;
        if name == vocabulary::LOCKER_STALL {
            context.seen.locker = true;
        } else {
            context.seen.stalls = true;
            context.infer_collector(Collector::Zgc);
        }
        if !vocabulary::is_collector_thread(thread) && duration > Nanos::ZERO {
            let start = context.clock.end_of(timestamp, duration).middle() - duration;
            let span = assist(context, kind, name, thread, (start, start + duration));
            context.track.spans.push(span);
        }
    }

    /// Adds Shenandoah's total for a thread in the period that ends at `timestamp`.
    ///
    /// A delay includes the pauses that it met and can be reported late, so it may exceed its
    /// period. No thread loses more than all of its time.
    pub fn add_pacing(
        context: &mut Context,
        end: Timestamp,
        thread: &str,
        delay: Nanos,
        period: Nanos,
    ) {
        if context.clock.has_timestamps() && delay.min(period) > Nanos::ZERO {
            let end = context.clock.instant(end);
            let span = assist(
                context,
                AssistKind::Pacing,
                "Allocation pacing",
                thread,
                (end - period, end),
            );
            context.track.spans.push(span.holding(delay.min(span.length())));
        }
    }

    pub fn locker(&mut self, context: &mut Context, timestamp: Timestamp, event: Locker) {
        context.seen.locker |= context.clock.has_timestamps();
        let now = context.clock.instant(timestamp);
        match event {
            // Any stall that is still open has lost its end.
            Locker::Deferred => self.locked_out.clear(),
            Locker::Stalled(thread) => {
                let (kind, name) = (AssistKind::CriticalSectionStall, vocabulary::LOCKER_STALL);
                let span = assist(context, kind, name, thread, (now, now));
                self.locked_out.push(Span { collection: None, ..span });
            }
            Locker::Released => self.release(context, now),
        }
    }

    /// Ends the stalls that are open.
    pub fn release(&mut self, context: &mut Context, end: Nanos) {
        let ended = self.locked_out.drain(..).filter(|span| span.start < end);
        context.track.spans.extend(ended.map(|span| Span { end, ..span }));
    }
}

fn assist(
    context: &mut Context,
    kind: AssistKind,
    name: &str,
    thread: &str,
    (start, end): (Nanos, Nanos),
) -> Span {
    let span = Span::assist(kind, context.track.names.intern(name), start, end);
    let lane = Some(context.track.lanes.intern(thread));
    Span { lane, collection: context.last_collection, ..span }
}
