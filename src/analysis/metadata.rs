//! What an answer rests on. Every answer carries one, so that no gap passes for a good result.

use serde::Serialize;
use utoipa::ToSchema;

use super::utilization::SpanWeights;
use super::{Selection, View};
use crate::model::{
    Affects, Category, Coverage, Fidelity, Nanos, PerCategory, Placement, Span, WallClock, Warning,
};

/// What an answer rests on: the stretch of the track, and what the file lacks or only estimates.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct AnswerMetadata {
    /// The trace's name, with the track's where there are several.
    pub subject: String,
    pub track: usize,
    pub from_ns: Nanos,
    pub to_ns: Nanos,
    /// The track's start in RFC 3339 form, where the file or `started` gives it.
    pub started_at: Option<String>,
    pub cpus: Option<u32>,
    pub fidelity: PerCategory<Fidelity>,
    /// Results for shorter windows are approximate, because the file's timestamps are coarse.
    pub approximate_below_ns: Option<Nanos>,
    /// What is estimated or absent among the categories used, and how to record it better.
    pub caveats: Vec<String>,
    pub warnings: Vec<Warning>,
    #[serde(skip)]
    pub clock: WallClock,
    #[serde(skip)]
    whole_track: bool,
}

impl AnswerMetadata {
    /// The basis of an answer that weighs the `used` categories against the processors.
    pub fn new(
        selection: &Selection<'_>,
        used: impl IntoIterator<Item = Category>,
        view: View,
    ) -> Self {
        let coverage = PerCategory::from_fn(|category| selection.coverage(category, view));
        let used: Vec<Category> = used.into_iter().collect();
        let mut metadata = Self::with_coverage(selection, &coverage, &used);
        let takes_no_lane = || {
            selection
                .track
                .spans_of(Category::Background)
                .any(|span| span.affects == Affects::Machine)
        };
        if view == View::PerProc && used.contains(&Category::Background) && takes_no_lane() {
            metadata.caveats.push(
                "Threads dedicated to the collector count only in the system view.".to_owned(),
            );
        }
        metadata
    }

    /// The basis of an answer that only adds up the `used` categories, and so needs no CPU count.
    pub fn of_totals(selection: &Selection<'_>, used: impl IntoIterator<Item = Category>) -> Self {
        Self::with_coverage(
            selection,
            &selection.track.coverage,
            &used.into_iter().collect::<Vec<_>>(),
        )
    }

    fn with_coverage(
        selection: &Selection<'_>,
        coverage: &PerCategory<Coverage>,
        used: &[Category],
    ) -> Self {
        let (source, track) = (selection.source, selection.track);
        Self {
            subject: match source.trace.tracks.len() {
                1 => source.name.clone(),
                _ => format!("{}, {}", source.name, track.name),
            },
            track: selection.index,
            from_ns: selection.range.from,
            to_ns: selection.range.to,
            started_at: selection.clock.rfc3339(Nanos::ZERO),
            clock: selection.clock,
            cpus: selection.cpu_count(),
            fidelity: PerCategory::from_fn(|category| coverage[category].fidelity),
            approximate_below_ns: match track.placement {
                Placement::Coarse { below } => Some(below),
                Placement::Exact | Placement::Unplaced { .. } => None,
            },
            caveats: selection.scope.caveats().chain(caveats(used, coverage)).collect(),
            warnings: source.trace.warnings.clone(),
            whole_track: selection.range.length() == track.duration,
        }
    }

    /// The trace and track, with the range unless that is all of it.
    pub fn title(&self) -> String {
        if self.whole_track {
            return self.subject.clone();
        }
        let length = self.to_ns - self.from_ns;
        match self.clock.start {
            Some(_) => {
                format!("{}, {length} from {}", self.subject, self.clock.label(self.from_ns))
            }
            None => format!("{}, {length} from {:.6} s", self.subject, self.from_ns.as_secs_f64()),
        }
    }

    /// The caveats and warnings, to print under an answer.
    pub fn notes(&self) -> Vec<String> {
        let warnings = self.warnings.iter().map(|warning| format!("Warning: {}", warning.message));
        self.caveats.iter().cloned().chain(warnings).collect()
    }

    /// [`Self::notes`] for an answer made of windows: first what it includes, and how exactly.
    pub fn window_notes(&self, include: &[Category], view: View) -> Vec<String> {
        let mut line = what_is_included(include, view, |category| self.fidelity[category]);
        if let Some(below) = self.approximate_below_ns {
            line += &format!(
                " The file's timestamps are coarse, so results under {below} are approximate."
            );
        }
        std::iter::once(line).chain(self.notes()).collect()
    }
}

/// `Includes stw, assist (estimated), in the system view.`
pub fn what_is_included(
    include: &[Category],
    view: View,
    fidelity: impl Fn(Category) -> Fidelity,
) -> String {
    let named = include.iter().map(|&category| match fidelity(category) {
        Fidelity::Measured => category.to_string(),
        fidelity => format!("{category} ({fidelity})"),
    });
    let list = if include.is_empty() {
        "nothing".to_owned()
    } else {
        named.collect::<Vec<_>>().join(", ")
    };
    format!("Includes {list}, in the {view} view.")
}

/// The fidelity that may hide most, of several files' for one category.
pub fn poorest(all: impl Iterator<Item = Fidelity>) -> Fidelity {
    all.max_by_key(|&it| (it.doubt(), it == Fidelity::Measured)).unwrap_or_default()
}

/// A sentence for each shortcoming, naming together the categories that share it.
fn caveats(used: &[Category], coverage: &PerCategory<Coverage>) -> Vec<String> {
    let caveat = |&category: &Category| {
        let own = &coverage[category];
        let alike: Vec<&str> = used
            .iter()
            .filter(|&&other| coverage[other] == *own)
            .map(|other| other.name())
            .collect();
        let subject = match alike.as_slice() {
            [first, ..] if *first != category.name() => return None,
            [most @ .., last] if !most.is_empty() => format!("{} and {last} are", most.join(", ")),
            _ => format!("{category} is"),
        };
        let shortcoming = match own.fidelity {
            Fidelity::Estimated => "estimated",
            Fidelity::Absent => "absent, and so not counted",
            Fidelity::Measured | Fidelity::NotApplicable => return None,
        };
        let advice = own.advice.as_deref().unwrap_or_default();
        Some(format!("{subject} {shortcoming}. {advice}").trim_end().to_owned())
    };
    used.iter().filter_map(caveat).collect()
}

impl Selection<'_> {
    /// The file's coverage of a category, or absent where it needs a CPU count that nobody gave.
    pub fn coverage(&self, category: Category, view: View) -> Coverage {
        match self.unweighed(category, view) {
            Some(time) => Coverage::absent(format!(
                "The file has no CPU count to weigh its {time} against: give one as `cpus`."
            )),
            None => self.track.coverage[category].clone(),
        }
    }

    /// The work of a category that the file shows, and that goes uncounted for want of a CPU count.
    pub fn unweighed(&self, category: Category, view: View) -> Option<Nanos> {
        if self.cpu_count().is_some() {
            return None;
        }
        let weights = SpanWeights::new(self.track, view, self.cpus);
        let spans = self.track.spans_of(category).filter(|span| weights.needs_cpus(span));
        spans.map(Span::processor_time).reduce(|sum, time| sum + time)
    }
}
