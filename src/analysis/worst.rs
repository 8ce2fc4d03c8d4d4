//! The worst windows of one length, each with what took its time.

use clap::Args;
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
}

/// The lowest window, then the lowest that overlaps none before it, and so on.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Worst {
    pub include: Vec<Category>,
    pub view: View,
    pub window_ns: Nanos,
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
    pub utilization: f64,
    /// The processor or thread, in the per-proc view.
    pub lane: Option<String>,
    #[serde(flatten)]
    pub losses: Losses,
}

impl Answer for Worst {
    const NAME: &str = "worst";
    const ABOUT: &str = "The worst windows of one length, and what took their time";
    type Query = WorstQuery;

    fn compute(selection: &Selection<'_>, query: &WorstQuery) -> Result<Self, AnswerError> {
        let flags = &query.flags;
        let dips =
            selection.utilization(flags)?.worst(selection.range, query.window, query.n.into());
        let explain = |dip: &Dip| Window {
            start_ns: dip.range.from,
            end_ns: dip.range.to,
            utilization: dip.utilization,
            lane: dip
                .lane
                .and_then(|lane| selection.track.lanes.values().get(lane.index()).cloned()),
            losses: Losses::of(&Selection { range: dip.range, ..*selection }, flags, dip.lane),
        };
        Ok(Self {
            include: flags.include().iter().collect(),
            view: flags.view,
            window_ns: query.window,
            windows: dips.par_iter().map(explain).collect(),
            metadata: AnswerMetadata::new(selection, flags.include().iter(), flags.view),
        })
    }
}

impl Worst {
    pub fn notes(&self) -> Vec<String> {
        self.metadata.window_notes(&self.include, self.view)
    }
}
