//! What an answer rests on. Every answer carries one, so that no gap passes for a good result.

use serde::Serialize;
use utoipa::ToSchema;

use super::utilization::SpanWeights;
use super::{Selection, View, with_build};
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
                1 => with_build(&source.name, &source.labels),
                _ => format!("{}, {}", with_build(&source.name, &source.labels), track.name),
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

/// One caveat for each remedy, which names the categories that it would record better.
fn caveats(used: &[Category], coverage: &PerCategory<Coverage>) -> Vec<String> {
    // Advice ends with its remedy, and any sentences before that explain.
    let advice = |category: Category| {
        let text = coverage[category].advice.as_deref().unwrap_or_default();
        text.split_at(text.rfind(". ").map_or(0, |end| end + 2))
    };
    let is_lacking =
        |&it: &Category| matches!(coverage[it].fidelity, Fidelity::Estimated | Fidelity::Absent);
    let lacking = || used.iter().copied().filter(is_lacking);
    let caveat = |remedy: &str| {
        let sharing = || lacking().filter(|&category| advice(category).1 == remedy);
        let clause = |(fidelity, shortcoming): (Fidelity, &str)| {
            let alike = sharing().filter(|&category| coverage[category].fidelity == fidelity);
            Some(match alike.map(Category::name).collect::<Vec<_>>().split_last()? {
                (only, []) => format!("{only} is {shortcoming}"),
                (last, most) => format!("{} and {last} are {shortcoming}", most.join(", ")),
            })
        };
        let shortcomings =
            [(Fidelity::Estimated, "estimated"), (Fidelity::Absent, "absent, and so not counted")];
        let clauses: Vec<String> = shortcomings.into_iter().filter_map(clause).collect();
        let explanations = distinct(sharing().map(|category| advice(category).0)).concat();
        format!("{}. {explanations}{remedy}", clauses.join("; ")).trim_end().to_owned()
    };
    distinct(lacking().map(|category| advice(category).1)).into_iter().map(caveat).collect()
}

/// Each of a few texts once, in their order.
fn distinct<'a>(texts: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut kept = Vec::new();
    for text in texts {
        if !kept.contains(&text) {
            kept.push(text);
        }
    }
    kept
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
        let weights = SpanWeights::new(self.track, view, self.scope.cpus);
        let spans = self.track.spans_of(category).filter(|span| weights.needs_cpus(span));
        spans.map(Span::processor_time).reduce(|sum, time| sum + time)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remedy_is_given_once() {
        let coverage = PerCategory::from_fn(|category| match category {
            Category::Stw => Coverage::MEASURED,
            Category::Background => Coverage::estimated("Record more."),
            Category::Assist => Coverage::estimated("Waits are omitted. Record more."),
            Category::Sweep => Coverage::absent("Record more."),
            Category::Safepoint => Coverage::absent("Add a flag."),
        });
        assert_eq!(
            caveats(&Category::ALL, &coverage),
            [
                "background and assist are estimated; sweep is absent, and so not counted. Waits \
                 are omitted. Record more.",
                "safepoint is absent, and so not counted. Add a flag."
            ]
        );
    }
}
