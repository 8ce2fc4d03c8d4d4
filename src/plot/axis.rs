//! Axes: what an answer asks for, and the plotters range that it becomes.

use std::ops::Range;

use plotters::coord::combinators::{IntoLogRange, LogCoord};
use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint, Ranged};
use plotters::coord::types::RangedCoordf64;

use super::ticks::{self, Tick};
use crate::analysis::AnswerMetadata;
use crate::model::{Nanos, WallClock};
use crate::table::Cell;

/// What an axis measures. Times are in nanoseconds, and a share of 1 is 100%.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// A length of time.
    Time,
    /// A time since the track's start.
    Instant(WallClock),
    Share,
    Bytes,
    BytesPerMs,
    Number,
}

impl Unit {
    /// A value as a table would show it.
    pub(super) fn show(self, value: f64) -> String {
        let cell = match self {
            Self::Time => Cell::Time(Nanos::from_f64(value)),
            Self::Instant(clock) => Cell::At(Nanos::from_f64(value), clock),
            Self::Share => Cell::Share(value),
            Self::Bytes => Cell::Bytes(value.round() as u64),
            Self::BytesPerMs => Cell::BytesPerMs(value),
            Self::Number if value.fract() == 0.0 && value >= 0.0 => Cell::Count(value as u64),
            Self::Number => Cell::Number(value),
        };
        cell.to_string()
    }
}

/// An axis as an answer asks for it.
#[derive(Clone, Debug)]
pub struct Axis {
    /// A horizontal axis without one has no tick labels either: the panel below shows them.
    pub label: String,
    pub unit: Unit,
    log: bool,
    pub(super) low: Option<f64>,
    high: Option<f64>,
    /// From the high end, on an axis of rows or columns.
    pub(super) row_names: Vec<String>,
}

impl Axis {
    /// From zero to a round value above the data.
    pub fn linear(label: impl Into<String>, unit: Unit) -> Self {
        Self { label: label.into(), unit, log: false, low: None, high: None, row_names: Vec::new() }
    }

    /// From the lowest positive value of the data to the highest.
    pub fn log(label: impl Into<String>, unit: Unit) -> Self {
        Self { log: true, ..Self::linear(label, unit) }
    }

    /// The time between two instants of a track.
    pub fn time(from: Nanos, to: Nanos, clock: WallClock) -> Self {
        let label = match clock.zoned(from).zip(clock.zoned(to)) {
            Some((first, last)) if first.date() == last.date() => {
                format!("{} ({})", first.date(), clock.zone)
            }
            Some((first, last)) => format!("{} to {} ({})", first.date(), last.date(), clock.zone),
            None => "Time since the track's start".to_owned(),
        };
        Self::linear(label, Unit::Instant(clock)).between(from.as_f64(), to.as_f64())
    }

    /// Named rows, each 1 high. The last lies between 0 and 1.
    pub fn rows(label: impl Into<String>, row_names: Vec<String>) -> Self {
        let axis = Self::linear(label, Unit::Number).between(0.0, row_names.len() as f64);
        Self { row_names, ..axis }
    }

    /// Named columns, each 1 wide. The first lies between 0 and 1.
    pub fn columns(label: impl Into<String>, mut names: Vec<String>) -> Self {
        names.reverse();
        Self::rows(label, names)
    }

    /// This axis with fixed ends.
    pub fn between(self, low: f64, high: f64) -> Self {
        Self { high: Some(high), ..self.starting_at(low) }
    }

    /// This axis with a fixed low end. Lower values are drawn at that end.
    pub fn starting_at(self, low: f64) -> Self {
        Self { low: Some(low), ..self }
    }

    /// Sets the open ends by the data. On a log axis they get `padding`, a share of its length.
    pub(super) fn fit(&self, values: impl Iterator<Item = f64>, padding: f64) -> Scale {
        let usable = values.filter(|&value| value.is_finite() && (value > 0.0 || !self.log));
        let (lowest, highest) = usable
            .fold((f64::MAX, 0.0_f64), |(low, high), value| (low.min(value), high.max(value)));
        let (low, high) = match self.log {
            true if highest > 0.0 => {
                let margin = (highest / self.low.unwrap_or(lowest)).max(2.0).powf(padding);
                (lowest / margin, highest * margin)
            }
            true => (1.0, 10.0),
            false => (lowest.min(0.0), ticks::round_up(self.unit, highest)),
        };
        let (low, high) = (self.low.unwrap_or(low), self.high.unwrap_or(high));
        let (low, high) = match (low < high, self.log) {
            (true, _) => (low, high),
            (false, true) => (low / 2.0, low * 2.0),
            (false, false) => (low, low + (low * 1e-9).max(1.0)),
        };
        let row = |(index, name): (usize, &String)| (high - index as f64 - 0.5, name.clone());
        let ticks = self.row_names.iter().enumerate().map(row).collect();
        Scale { unit: self.unit, log: self.log, low, high, ticks }
    }
}

impl AnswerMetadata {
    /// The answer's range, with dates in the reader's zone where the track has them.
    pub fn time_axis(&self) -> Axis {
        Axis::time(self.from_ns, self.to_ns, self.clock)
    }

    /// [`Self::time_axis`], unless the file has no times and its pauses are laid end to end.
    pub fn time_axis_if(&self, placed: bool) -> Axis {
        let end_to_end = Axis::linear("Time paused so far (the file has no times)", Unit::Time);
        match placed {
            true => self.time_axis(),
            false => end_to_end.between(self.from_ns.as_f64(), self.to_ns.as_f64()),
        }
    }
}

/// An axis whose ends are set: a linear or a logarithmic range, as one type.
#[derive(Clone, Debug)]
pub(super) struct Scale {
    pub unit: Unit,
    pub log: bool,
    pub low: f64,
    pub high: f64,
    pub ticks: Vec<Tick>,
}

impl Scale {
    pub fn label_at(&self, value: f64) -> String {
        self.ticks.iter().find(|tick| tick.0 == value).map(|it| it.1.clone()).unwrap_or_default()
    }
}

impl Ranged for Scale {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    /// Values beyond an end stay at that end.
    fn map(&self, value: &f64, pixels: (i32, i32)) -> i32 {
        let value = value.max(self.low).min(self.high);
        match self.log {
            true => LogCoord::from(self.range().log_scale()).map(&value, pixels),
            false => RangedCoordf64::from(self.range()).map(&value, pixels),
        }
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let is_minor_grid = hint.weight().allow_light_points();
        self.ticks.iter().filter(|_| !is_minor_grid).map(|tick| tick.0).collect()
    }

    fn range(&self) -> Range<f64> {
        self.low..self.high
    }
}
