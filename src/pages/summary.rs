//! What the GC did and, once there is a budget, the verdict, with which a trace's page opens.

use askama::Template;

use super::context::{Context, MOMENT};
use super::fields::Field;
use super::findings::FindingsCard;
use super::key_figures;
use crate::analysis::overview::Overview;
use crate::analysis::verdict::{Judgement, Verdict};
use crate::analysis::{AnswerError, Selection};
use crate::model::{Category, Count, Fidelity, Nanos, Percent};
use crate::table::{Cell, Table};

#[derive(Template)]
#[template(path = "summary.html")]
pub struct Summary<'a> {
    /// Its verdict is shown only against the user's own budget.
    judgement: Judgement,
    has_budget: bool,
    headline: String,
    worst: Option<WorstMoment<'a>>,
    activity: String,
    /// The most pressing finding's title, and the number of others.
    first_finding: Option<(String, usize)>,
    /// Where start-up ends, and the link to the range from there.
    after_startup: Option<(Cell, Option<String>)>,
    /// Which requests, the budget that they would keep, and the link that judges against it.
    budgets: Vec<(&'static str, Nanos, Option<String>)>,
    /// The measured requests' percentiles, with the GC and without.
    measured: Option<Table>,
    fields: Vec<Field>,
    figures: Vec<(String, Cell)>,
}

/// The longest pause, assist or stall, as part of a sentence.
#[derive(Template)]
#[template(path = "worst_moment.html")]
pub struct WorstMoment<'a> {
    pub length: Nanos,
    name: &'a str,
    /// Unless the file has no times.
    start: Option<Cell>,
    link: Option<String>,
    collection: Option<(u64, Option<String>)>,
}

impl<'a> WorstMoment<'a> {
    pub fn of(context: &Context<'a>, overview: &Overview<'a>) -> Option<Self> {
        let (span, track) = (overview.worst()?, context.selection.track);
        let number = span.collection.map(|id| track.collection(id).number);
        Some(Self {
            length: span.length(),
            name: &track.names[span.label],
            start: track.is_placed().then(|| context.at(span.start)),
            link: context.moment_link(span.start, span.end),
            collection: number.map(|number| (number, context.collection_link(number))),
        })
    }
}

impl<'a> Summary<'a> {
    pub fn new(
        context: &Context<'a>,
        judgement: Judgement,
        findings: &FindingsCard,
    ) -> Result<Self, AnswerError> {
        let selection = &context.selection;
        let overview = Overview::of(selection);
        let has_budget = context.address.get("budget").is_some();
        let after_startup = judgement.after_startup.as_ref().filter(|_| has_budget).map(|after| {
            let address = context.address.without(&MOMENT).with("from", after.from_ns.0);
            (context.at(after.from_ns), context.is_interactive().then(|| address.link()))
        });
        let form = context.view_form();
        let work = form.field("work").with_placeholder(judgement.work_ns);
        let rate = selection.source.requests.is_none().then(|| form.field("rate"));
        let fields = [form.field("budget"), work].into_iter().chain(rate);
        Ok(Self {
            has_budget,
            headline: if has_budget {
                judgement.headline.clone()
            } else {
                headline(selection, &overview)
            },
            worst: WorstMoment::of(context, &overview),
            activity: activity(selection, &overview),
            first_finding: findings.first_title(),
            after_startup,
            budgets: budgets(context, &judgement),
            measured: judgement.measured.as_ref().map(Table::from),
            fields: fields.filter(|_| context.is_interactive()).collect(),
            figures: key_figures::of(selection, &overview, &context.address.read()?),
            judgement,
        })
    }

    fn tone(&self) -> &'static str {
        match self.judgement.verdict {
            _ if !self.has_budget => "neutral",
            Verdict::Gc => "bad",
            Verdict::NotGc => "good",
            Verdict::CannotTell => "unknown",
        }
    }
}

fn headline(selection: &Selection<'_>, overview: &Overview<'_>) -> String {
    match overview.worst() {
        Some(span) if span.category == Category::Stw => {
            format!("At worst, the GC stopped the program for {}", span.length())
        }
        Some(span) => {
            format!("At worst, the GC held up a {} for {}", selection.words().thread, span.length())
        }
        None if selection.track.coverage.stw.fidelity == Fidelity::Absent => {
            "This file does not record the GC's pauses".to_owned()
        }
        None => format!("The GC did not pause the program in these {}", selection.range.length()),
    }
}

/// How often the GC ran, and how much it held the program up.
fn activity(selection: &Selection<'_>, overview: &Overview<'_>) -> String {
    let (length, mut sentences) = (selection.range.length(), Vec::new());
    if selection.require_placed_pauses().is_ok() && overview.collections > 1 {
        let interval = Nanos(length.0 / overview.collections as u64);
        let paused = Percent(overview.pauses.total.share_of(length).unwrap_or(0.0));
        sentences.push(format!(
            "The GC ran every {interval} on average, and its pauses took {paused} of the time."
        ));
    }
    sentences.extend(match overview.full_collections {
        0 => None,
        1 => Some("One collection was a full one.".to_owned()),
        count => Some(format!("{} collections were full ones.", Count::from(count))),
    });
    if overview.assists.count > 1 {
        let (name, total) = (selection.words().assists, overview.assists.total);
        sentences.push(format!("{name} took {total} in all."));
    }
    sentences.join(" ")
}

fn budgets(
    context: &Context<'_>,
    judgement: &Judgement,
) -> Vec<(&'static str, Nanos, Option<String>)> {
    let latencies = [
        ("at p99", judgement.p99_ns),
        ("at p99.9", judgement.p999_ns),
        ("always", judgement.worst_ns),
    ];
    let budget = |(requests, latency): (_, Option<Nanos>)| {
        let budget = round_up(latency?);
        // The work would otherwise grow with the budget.
        let address = context.address.with("budget", budget.0).with("work", judgement.work_ns.0);
        Some((requests, budget, context.is_interactive().then(|| address.link())))
    };
    latencies.into_iter().filter_map(budget).collect()
}

/// To three significant digits, so that the budget as it is shown still holds.
fn round_up(latency: Nanos) -> Nanos {
    let step = 10_u64.pow(latency.0.max(1).ilog10().saturating_sub(2));
    Nanos(latency.0.div_ceil(step).saturating_mul(step))
}
