//! Names what took the time in a range: the phase and collection, the stalled thread, or the
//! code that was made to assist.

use rustc_hash::FxHashMap;
use serde::Serialize;
use utoipa::ToSchema;

use super::attribution::{Rounding, attribute};
use super::{IncludeFlags, Selection};
use crate::model::{
    Application, Category, CollectionId, Frame, LaneId, NameId, Nanos, PerCategory, Span, Track,
};

/// Causes past this many are added up as one.
const MAX_NAMED: usize = 12;

/// The time lost in a range, divided in two ways that each add up to all of it.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Losses {
    /// Time in several categories goes to the first of stw, safepoint, assist, sweep and background.
    pub lost_ns: PerCategory<Nanos>,
    /// The largest first.
    pub causes: Vec<Cause>,
}

/// One thing that took time.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct Cause {
    pub name: String,
    pub lost_ns: Nanos,
    /// `null` for the remainder, which may be of several.
    pub category: Option<Category>,
    /// The runtime's number for the collection, if all of this time is in one.
    pub collection: Option<u64>,
    /// The thread that stalled.
    pub thread: Option<String>,
    /// The function that was made to assist, with its file and line.
    pub function: Option<String>,
    pub file: Option<String>,
    pub line: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct CauseKey {
    category: Category,
    label: NameId,
    thread: Option<LaneId>,
    code: Option<Frame>,
}

struct Tally {
    lost: f64,
    collection: Option<CollectionId>,
    first_start: Nanos,
}

impl Losses {
    /// What `lane`, or the system, lost in the selection's range.
    pub fn of(selection: &Selection<'_>, flags: &IncludeFlags, lane: Option<LaneId>) -> Self {
        let track = selection.track;
        let mut tallies: FxHashMap<CauseKey, Tally> = FxHashMap::default();
        let by_category = attribute(selection, flags, lane, |span, lost| {
            let fresh = Tally { lost: 0.0, collection: span.collection, first_start: span.start };
            let tally = tallies.entry(CauseKey::of(span, track)).or_insert(fresh);
            tally.lost += lost;
            tally.collection = tally.collection.filter(|&only| Some(only) == span.collection);
        });
        let mut rounding = Rounding::default();
        let lost_ns = PerCategory::from_fn(|category| rounding.next(by_category[category]));

        let mut ranked: Vec<_> =
            tallies.into_iter().filter(|(_, tally)| tally.lost >= 0.5).collect();
        ranked.sort_by(|(_, a), (_, b)| {
            b.lost.total_cmp(&a.lost).then(a.first_start.cmp(&b.first_start))
        });
        let mut rounding = Rounding::default();
        let named = ranked
            .iter()
            .take(MAX_NAMED)
            .map(|(key, tally)| key.cause(track, tally, rounding.next(tally.lost)));
        let mut causes: Vec<Cause> = named.collect();
        let whole: Nanos = Category::ALL.into_iter().map(|category| lost_ns[category]).sum();
        if ranked.len() > MAX_NAMED {
            causes.push(Cause {
                name: format!("{} more", ranked.len() - MAX_NAMED),
                ..Cause::default()
            });
        }
        // The last takes up what rounding has left over.
        if let Some((last, others)) = causes.split_last_mut() {
            last.lost_ns = whole - others.iter().map(|cause| cause.lost_ns).sum();
        }
        Self { lost_ns, causes }
    }
}

impl CauseKey {
    fn of(span: &Span, track: &Track) -> Self {
        let is_assist = span.category == Category::Assist;
        Self {
            category: span.category,
            label: span.label,
            thread: span.lane.filter(|_| is_assist && track.application == Application::Threads),
            code: span
                .stack
                .filter(|_| is_assist)
                .and_then(|stack| track.stacks[stack].first().copied()),
        }
    }

    fn cause(&self, track: &Track, tally: &Tally, lost_ns: Nanos) -> Cause {
        let text = |name: NameId| track.names[name].clone();
        let mut cause = Cause {
            name: text(self.label),
            lost_ns,
            category: Some(self.category),
            collection: tally.collection.map(|id| track.collection(id).number),
            thread: self.thread.map(|lane| track.lanes[lane].clone()),
            function: self.code.map(|code| text(code.function)),
            file: self.code.map(|code| text(code.file)),
            line: self.code.map(|code| code.line),
        };
        let detail = match (self.code, &cause.thread, cause.collection) {
            (Some(code), ..) => format!(" in {}", code_name(track, code)),
            (None, Some(thread), _) => format!(" of {thread}"),
            (None, None, Some(number)) => format!(", collection {number}"),
            (None, None, None) => String::new(),
        };
        cause.name += &detail;
        cause
    }
}

/// `main.handle (server.go:42)`
pub fn code_name(track: &Track, code: Frame) -> String {
    let file = track.names[code.file].rsplit('/').next().unwrap_or_default();
    format!("{} ({file}:{})", track.names[code.function], code.line)
}
