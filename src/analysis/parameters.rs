//! The parameters that several answers share.

use std::fmt;

use clap::{Args, ValueEnum};
use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use super::{TimePoint, timestamp};
use crate::model::{Category, CategorySet, Nanos, ProcessorCount, Track, WallClock, Zone};

/// Which part of a trace a question is about.
#[derive(Clone, Copy, Debug, Default, Args)]
pub struct Scope {
    /// The track's index [default: the one with most GC time]
    #[arg(long, value_name = "INDEX")]
    pub track: Option<usize>,
    /// Leave out what comes before this: a time since the track's start, a date, or a time of day with its zone
    #[arg(long, value_name = "TIME")]
    pub from: Option<TimePoint>,
    /// Leave out what comes after this
    #[arg(long, value_name = "TIME")]
    pub to: Option<TimePoint>,
    /// The date of the track's start, where the file has none or a wrong one
    #[arg(long, value_name = "DATE", value_parser = timestamp)]
    pub started: Option<Timestamp>,
    /// The time zone in which to show dates, such as Europe/Paris or +01:00 [default: UTC]
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true)]
    pub tz: Option<Zone>,
    /// The number of CPUs, where the file lacks it or has it wrong
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u32).range(1..=i64::from(ProcessorCount::MAX)))]
    pub cpus: Option<u32>,
}

impl Scope {
    pub fn clock(self, track: &Track) -> WallClock {
        let own = || Timestamp::from_nanosecond(track.wall_clock_start?.0.into()).ok();
        WallClock { start: self.started.or_else(own), zone: self.tz.unwrap_or_default() }
    }

    pub fn has_dates(self) -> bool {
        let is_date = |end| matches!(end, TimePoint::Date(..) | TimePoint::TimeOfDay(..));
        self.from.into_iter().chain(self.to).any(is_date)
    }

    /// Whether the track has the times and the dates that `from` and `to` need.
    pub fn can_select_from(self, track: &Track) -> bool {
        let has_times = track.is_placed() || self.from.or(self.to).is_none();
        has_times && (!self.has_dates() || self.clock(track).start.is_some())
    }

    /// How `from` and `to` were read, where that may not be what was meant.
    pub fn caveats(self) -> impl Iterator<Item = String> {
        let ends = [("from", self.from), ("to", self.to)];
        ends.into_iter().filter_map(|(name, point)| point?.caveat(name))
    }
}

/// Which work counts as lost, and to whom.
#[derive(Clone, Debug, Args)]
pub struct IncludeFlags {
    /// The work that counts as lost: any of stw, background, assist, sweep and safepoint
    #[arg(long, value_name = "CATEGORIES", default_value = "stw,background,assist", value_parser = categories)]
    include: Vec<CategorySet>,
    /// The machine as a whole, or each processor or thread by itself
    #[arg(long, default_value = "system")]
    pub view: View,
}

impl IncludeFlags {
    pub fn new(include: impl IntoIterator<Item = Category>, view: View) -> Self {
        Self { include: vec![include.into_iter().collect()], view }
    }

    pub fn include(&self) -> CategorySet {
        self.include.iter().flat_map(|set| set.iter()).collect()
    }
}

impl Default for IncludeFlags {
    fn default() -> Self {
        Self::new([Category::Stw, Category::Background, Category::Assist], View::System)
    }
}

/// Whose utilization is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum View {
    System,
    PerProc,
}

impl fmt::Display for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::System => "system",
            Self::PerProc => "per-proc",
        })
    }
}

/// Reads a comma list of categories, which may be empty.
pub fn categories(list: &str) -> Result<CategorySet, String> {
    let unknown = |name| {
        format!(
            "`{name}` is no category; the categories are {}",
            Category::ALL.map(Category::name).join(", ")
        )
    };
    let names = list.split(',').map(str::trim).filter(|name| !name.is_empty());
    names.map(|name| Category::named(name).ok_or_else(|| unknown(name))).collect()
}

/// Reads a duration above zero.
pub fn length(text: &str) -> Result<Nanos, String> {
    match text.trim().parse()? {
        Nanos::ZERO => Err("expected a duration above zero".to_owned()),
        length => Ok(length),
    }
}

/// Reads a quantile: above 0, and at most 1.
pub fn quantile(text: &str) -> Result<f64, String> {
    let share = text.trim().parse().ok().filter(|&share| share > 0.0 && share <= 1.0);
    share.ok_or_else(|| "expected a number above 0 and at most 1, such as 0.99".to_owned())
}

/// The most quantiles that one request may ask for.
pub const MAX_QUANTILES: usize = 16;

/// How people name a quantile: `p99.9`.
pub fn quantile_name(quantile: f64) -> String {
    format!("p{}", (quantile * 1e8).round() / 1e6)
}
