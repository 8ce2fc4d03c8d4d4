//! The worst windows of one length, each with what took its time.

use clap::{Args, ValueEnum};
use rayon::prelude::*;
use serde::Serialize;
use utoipa::ToSchema;

use super::causes::Losses;
use super::utilization::Dip;
use super::{Answer, AnswerError, AnswerMetadata, IncludeFlags, Selection, View, parameters};
use crate::model::{Category, Nanos};

#[derive(Clone, Debug, Args)]
pub struct WorstQuery {
    #[command(flatten)]
    pub flags: IncludeFlags,
    /// The length of the windows
    #[arg(long, value_name = "TIME", default_value = "10ms", value_parser = parameters::length)]
    pub window: Nanos,
    /// How many to list, up to 100
    #[arg(short, long, value_name = "COUNT", default_value = "10", value_parser = clap::value_parser!(u16).range(1..=100))]
    pub n: u16,
    /// How equal windows are ordered
    #[arg(long, value_enum, default_value_t)]
    pub ties: Ties,
}

/// How windows that lose the same are ordered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Ties {
    /// The earliest first, so that one long pause may fill the list
    #[default]
    Earliest,
    /// One window for each event, and the event that lasted longest first
    Longest,
}

/// The lowest window, then the lowest that overlaps none before it, and so on.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Worst {
    pub include: Vec<Category>,
    pub view: View,
    pub window_ns: Nanos,
    pub ties: Ties,
    /// Windows that lost nothing are left out.
    pub windows: Vec<Window>,
    #[serde(flatten)]
    pub metadata: AnswerMetadata,
}

/// One window, and what took its time.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Window {
    pub start_ns: Nanos,
    pub end_ns: Nanos,
    /// Its start in RFC 3339 form, where the track has dates.
    pub started_at: Option<String>,
    /// The event that it is part of: a whole pause, or GC work that goes on at about this level.
    pub event_start_ns: Nanos,
    pub event_end_ns: Nanos,
    pub utilization: f64,
    /// The processor or thread, in the per-proc view.
    pub lane: Option<String>,
    /// What the whole event lost, with `ties=longest`. The window may hold only a short pause that
    /// led to a long one.
    pub event_losses: Option<Losses>,
    #[serde(flatten)]
    pub losses: Losses,
}

impl Answer for Worst {
    const NAME: &str = "worst";
    const ABOUT: &str = "The worst windows of one length, and what took their time";
    type Query = WorstQuery;

    fn compute(selection: &Selection<'_>, query: &WorstQuery) -> Result<Self, AnswerError> {
        let flags = &query.flags;
        let (utilization, range) = (selection.utilization(flags)?, selection.range);
        let dips = match query.ties {
            Ties::Earliest => utilization.worst(range, query.window, query.n.into()),
            Ties::Longest => utilization.worst_events(range, query.window, query.n.into()),
        };
        let losses = |range, lane| Losses::of(&Selection { range, ..*selection }, flags, lane);
        let explain = |dip: &Dip| Window {
            started_at: selection.clock.rfc3339(dip.range.from),
            event_start_ns: dip.event.from,
            event_end_ns: dip.event.to,
            start_ns: dip.range.from,
            end_ns: dip.range.to,
            utilization: dip.utilization,
            lane: dip
                .lane
                .and_then(|lane| selection.track.lanes.values().get(lane.index()).cloned()),
            event_losses: (query.ties == Ties::Longest).then(|| losses(dip.event, dip.lane)),
            losses: losses(dip.range, dip.lane),
        };
        Ok(Self {
            include: flags.include().iter().collect(),
            view: flags.view,
            window_ns: query.window,
            ties: query.ties,
            windows: dips.par_iter().map(explain).collect(),
            metadata: AnswerMetadata::new(selection, flags.include().iter(), flags.view),
        })
    }
}

impl Window {
    /// The start and the losses of its event, where the list is one of events, or else its own.
    pub fn as_listed(&self) -> (Nanos, &Losses) {
        self.event_losses
            .as_ref()
            .map_or((self.start_ns, &self.losses), |losses| (self.event_start_ns, losses))
    }

    pub fn event_length(&self) -> Nanos {
        self.event_end_ns - self.event_start_ns
    }
}

impl Worst {
    pub fn notes(&self) -> Vec<String> {
        self.metadata.window_notes(&self.include, self.view)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::analysis::Source;
    use crate::analysis::testing::{ask, collect, ms, source, track};
    use crate::model::{Affects, CollectionKind, Collector, Span};

    /// Pauses as `(start, length)` in milliseconds, in a run of 1000 s.
    fn pausing(pauses: &[(u64, u64)]) -> Source {
        let mut track = track(Collector::G1);
        for &(start, length) in pauses {
            collect(&mut track, CollectionKind::Young, ms(start), ms(length));
        }
        source(track, ms(1_000_000))
    }

    /// As `(start, length)` in milliseconds.
    fn events(source: &Source, scope: &str, query: &str) -> Vec<(u64, u64)> {
        let worst: Worst = ask(source, scope, &format!("include=stw&{query}")).unwrap();
        let millis = |time: Nanos| time.0 / 1_000_000;
        let event = |it: &Window| (millis(it.event_start_ns), millis(it.event_length()));
        worst.windows.iter().map(event).collect()
    }

    #[test]
    fn the_earliest_windows_are_the_default() {
        let source = pausing(&[(100, 25), (500, 3000)]);
        assert_eq!(events(&source, "", "n=3"), [(100, 25), (100, 25), (500, 3000)]);
        assert_eq!(events(&source, "", "n=3&ties=longest"), [(500, 3000), (100, 25)]);
    }

    #[test]
    fn pauses_back_to_back_are_one_event_that_is_shown_by_its_longest() {
        let source = pausing(&[(100, 20), (121, 900), (1022, 50), (5000, 950)]);
        assert_eq!(events(&source, "", "ties=longest"), [(100, 972), (5000, 950)]);
        let worst: Worst = ask(&source, "", "include=stw&ties=longest").unwrap();
        assert_eq!(worst.windows[0].start_ns, ms(121));
        assert_eq!(worst.windows[0].as_listed().1.lost_ns.stw, ms(970));
    }

    #[test]
    fn the_lighter_work_after_a_pause_is_no_event_of_its_own() {
        let mut track = track(Collector::G1);
        collect(&mut track, CollectionKind::Young, ms(100), ms(20));
        let label = track.names.intern("Marking");
        for start in [120, 900] {
            let span =
                Span::new(Category::Background, Affects::Machine, label, ms(start), ms(start + 50));
            track.spans.push(span);
        }
        let source = source(track, ms(5000));
        let worst: Worst = ask(&source, "cpus=4", "ties=longest").unwrap();
        let found = worst.windows.iter().map(|it| (it.start_ns, it.utilization, it.event_length()));
        assert_eq!(Vec::from_iter(found), [(ms(100), 0.0, ms(20)), (ms(900), 0.75, ms(50))]);
    }

    #[test]
    fn an_event_ends_with_the_range() {
        let source = pausing(&[(100, 3000), (5000, 200)]);
        assert_eq!(events(&source, "from=3s", "ties=longest"), [(5000, 200), (3000, 100)]);
    }

    proptest! {
        #[test]
        fn pauses_far_apart_are_listed_once_each_by_length(
            lengths in prop::collection::vec(1..60_u64, 1..40),
            n in 1..20_usize,
        ) {
            let mut pauses: Vec<_> = (1..).map(|second| second * 1000).zip(lengths).collect();
            let found = events(&pausing(&pauses), "", &format!("ties=longest&n={n}"));
            pauses.sort_by_key(|&(_, length)| std::cmp::Reverse(length));
            pauses.truncate(n);
            prop_assert_eq!(found, pauses);
        }
    }
}
