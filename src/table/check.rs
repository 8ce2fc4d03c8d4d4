//! A check in rows, for a terminal or a pull request.

use super::{Cell, Sheet, Table};
use crate::analysis::check::{Check, Requirement, Status, Test};
use crate::analysis::compare::FigureUnit;

impl Check {
    pub fn sheet(&self) -> Sheet {
        let columns = ["result", "run", "figure", "found", "required"];
        let mut remarks: Vec<String> = self.requirements.iter().filter_map(remark).collect();
        remarks.dedup();
        Sheet {
            lead: Some(self.summary()),
            figures: Vec::new(),
            tables: vec![Table::new("", columns, self.requirements.iter().map(|it| self.row(it)))],
            notes: remarks.into_iter().chain(self.notes.iter().cloned()).collect(),
        }
    }

    pub fn summary(&self) -> String {
        let all = self.requirements.len();
        let count = self.requirements.iter().filter(|it| it.status == self.status).count();
        match self.status {
            Status::Pass => format!("GC check passed: {count} of {all} met."),
            Status::Undecided => {
                format!("GC check undecided: {count} of {all} cannot be told from these files.")
            }
            Status::Fail => format!("GC check failed: {count} of {all} broken."),
        }
    }

    fn row(&self, requirement: &Requirement) -> Vec<Cell> {
        let at = |window| format!("{} at {window}", self.measure());
        let (figure, found, required) = match requirement.test {
            Test::MinMmu { window_ns, limit, utilization } => (
                at(window_ns),
                Cell::maybe(utilization, Cell::Share),
                format!("at least {}", Cell::Share(limit)),
            ),
            Test::MaxPause { limit_ns, pause_ns } => (
                "Longest pause".to_owned(),
                Cell::maybe(pause_ns, Cell::Time),
                format!("at most {limit_ns}"),
            ),
            Test::Budget { budget_ns, slow_by_gc: Some(slow), .. } => (
                format!("Requests over {budget_ns} because of the GC"),
                Cell::Count(slow as u64),
                "no more than by chance".to_owned(),
            ),
            Test::Budget { budget_ns, work_ns, worst_ns, slow_by_gc: None } => (
                format!("Worst latency of {work_ns} of work"),
                Cell::maybe(worst_ns, Cell::Time),
                format!("at most {budget_ns}"),
            ),
            Test::Baseline { window_ns, tolerance, baseline, candidate, .. } => {
                let [baseline, candidate] = [baseline, candidate].map(|spread| {
                    Cell::maybe(spread, |it| Cell::Text(it.shown(FigureUnit::Share)))
                });
                let points = (tolerance * 1e4).round() / 1e2;
                (
                    at(window_ns),
                    candidate,
                    format!("the baseline's {baseline}, less {points} points"),
                )
            }
        };
        let result = match requirement.status {
            Status::Pass => "pass",
            Status::Undecided => "UNDECIDED",
            Status::Fail => "FAIL",
        };
        [result, &requirement.subject, &figure, &found.to_string(), &required]
            .map(Cell::text)
            .to_vec()
    }
}

fn remark(requirement: &Requirement) -> Option<String> {
    let remark = requirement.remark.as_ref()?;
    Some(match requirement.test {
        // It names the run that it is about.
        Test::Baseline { .. } => remark.clone(),
        _ => format!("{}: {remark}", requirement.subject),
    })
}
