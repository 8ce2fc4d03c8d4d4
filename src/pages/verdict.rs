//! The verdict and the findings, with which a trace's page opens.

use askama::Template;

use super::card::{Card, Context};
use super::controls::Fields;
use crate::analysis::AnswerError;
use crate::analysis::findings::{Findings, FindingsQuery, Verdict};
use crate::table::Sheet;

#[derive(Template)]
#[template(path = "verdict.html")]
pub struct VerdictCard {
    findings: Findings,
    tone: &'static str,
    /// `None` in a report.
    fields: Option<Fields>,
    footer: Card,
}

impl VerdictCard {
    pub fn new(context: &Context<'_>) -> Result<Self, AnswerError> {
        let findings: Findings = context.ask()?;
        let mut footer = Card::without_plot(Sheet { notes: findings.notes(), ..Sheet::default() });
        context.settle::<Findings>(&mut footer);
        let fields = || {
            Fields::of::<FindingsQuery>(
                context.address,
                &[("budget", "Latency budget"), ("work", "Work")],
            )
        };
        Ok(Self {
            tone: match findings.judgement.verdict {
                Verdict::Gc => "bad",
                Verdict::NotGc => "good",
                Verdict::CannotTell => "unknown",
            },
            fields: context
                .is_live()
                .then(|| fields().assuming(&[findings.budget_ns, findings.work_ns])),
            findings,
            footer,
        })
    }
}
