//! What is wrong and what to change, each with a link to its moment.

use askama::Template;

use super::card::Card;
use super::context::Context;
use crate::analysis::verdict::Judgement;
use crate::analysis::{AnswerError, IncludeFlags, TimeRange};
use crate::runtimes::findings::{self, Finding, Findings};
use crate::table::Sheet;

#[derive(Template)]
#[template(path = "findings.html")]
pub struct FindingsCard {
    entries: Vec<(Finding, Option<String>)>,
    has_budget: bool,
    is_interactive: bool,
    footer: Card,
}

/// Without a budget, only what is trouble at any budget.
pub fn with_judgement(context: &Context<'_>) -> Result<(FindingsCard, Judgement), AnswerError> {
    let query = context.query_of::<Findings>();
    let has_budget = query.get("budget").is_some();
    let (found, judgement, notes) = if has_budget {
        let answer: Findings = context.ask(&query)?;
        let notes = answer.notes();
        (answer.findings, answer.judgement, notes)
    } else {
        let judgement = Judgement::of(&context.selection, &query.read()?)?;
        (findings::without_budget(&context.selection), judgement, Vec::new())
    };
    let flags: IncludeFlags = context.address.read()?;
    let entry = |finding: Finding| {
        let link = link(context, &finding, &flags);
        (finding, link)
    };
    let card = FindingsCard {
        entries: found.into_iter().map(entry).collect(),
        has_budget,
        is_interactive: context.is_interactive(),
        footer: context.card::<Findings>(Sheet { notes, ..Sheet::default() }, &query),
    };
    Ok((card, judgement))
}

/// Keeps the range, the budget and the flags, so that the finding is still there afterwards.
fn link(context: &Context<'_>, finding: &Finding, flags: &IncludeFlags) -> Option<String> {
    if finding.section != "timeline" {
        return context.link(&context.section(finding.section));
    }
    let missing = finding.shows.filter(|&category| !flags.include().contains(category));
    let include = missing.map(|missing| {
        flags.include().iter().chain([missing]).map(|it| it.name()).collect::<Vec<_>>().join(",")
    });
    let moment = context.marking(TimeRange { from: finding.from_ns, to: finding.to_ns });
    context.link(&moment.with_all("timeline.include", include))
}

impl FindingsCard {
    /// The first finding's title, and how many follow it.
    pub fn first_title(&self) -> Option<(String, usize)> {
        let ((first, _), rest) = self.entries.split_first()?;
        Some((first.title.clone(), rest.len()))
    }
}
