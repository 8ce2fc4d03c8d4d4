//! The verdict in the form that the findings' rules take it.

use super::model::{Model, Modelled};
use super::{Budget, Judgement, VerdictQuery};
use crate::analysis::findings::rule::RuleInput;
use crate::analysis::requests::GcTime;
use crate::analysis::{AnswerError, IncludeFlags, TimeRange};
use crate::model::{Nanos, Task};

pub struct Delays<'a> {
    pub flags: IncludeFlags,
    pub model: Result<Worst, AnswerError>,
    pub longest: Option<TimeRange>,
    pub real: Option<RealRequests<'a>>,
}

pub struct Worst {
    pub worst_ns: Nanos,
}

pub struct RealRequests<'a> {
    pub victims: Vec<(&'a Task, GcTime)>,
}

impl<'a> Delays<'a> {
    pub fn of(input: &RuleInput<'a>) -> Self {
        let budget = Budget { limit: input.budget, work: input.work, rate: None };
        let model = Model::of(&input.selection, budget).unwrap();
        let worst = model.latency.map(|Modelled { worst, .. }| Worst { worst_ns: worst });
        Self { flags: model.flags, model: worst, longest: model.longest, real: None }
    }
}

pub fn judge(input: &RuleInput<'_>, _: &Delays<'_>) -> Judgement {
    let query = VerdictQuery { budget: Some(input.budget), work: Some(input.work), rate: None };
    Judgement::of(&input.selection, &query).unwrap()
}
