//! Axes: where a value falls, and which round values get a label.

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

    /// The multiple in which values up to `largest` are labelled, and its symbol.
    fn multiple(self, largest: f64) -> (f64, String) {
        let pick = |base: f64, symbols: &[&str], value: f64| {
            let power = (((value * 1.0001).log(base)) as usize).min(symbols.len() - 1);
            (base.powi(power as i32), format!(" {}", symbols[power]))
        };
        let bytes = ["B", "KiB", "MiB", "GiB", "TiB"];
        match self {
            Self::Time | Self::Instant(_) => pick(1e3, &["ns", "µs", "ms", "s"], largest),
            Self::Share => (0.01, "%".to_owned()),
            Self::Bytes => pick(1024.0, &bytes, largest),
            Self::BytesPerMs => {
                let (per_second, symbol) = pick(1024.0, &bytes, largest * 1e3);
                (per_second / 1e3, symbol + "/s")
            }
            Self::Number => (1.0, String::new()),
        }
    }
}

/// An axis as an answer asks for it.
#[derive(Clone, Debug)]
pub struct Axis {
    pub label: String,
    pub unit: Unit,
    log: bool,
    ends: Option<(f64, f64)>,
}

impl Axis {
    /// From zero to a round value above the data.
    pub fn linear(label: impl Into<String>, unit: Unit) -> Self {
        Self { label: label.into(), unit, log: false, ends: None }
    }

    /// From the lowest positive value of the data to the highest.
    pub fn log(label: impl Into<String>, unit: Unit) -> Self {
        Self { log: true, ..Self::linear(label, unit) }
    }

    /// The time between two instants of a track.
    pub fn time(from: Nanos, to: Nanos, clock: WallClock) -> Self {
        Self::linear("Time since the track's start", Unit::Instant(clock))
            .between(from.as_f64(), to.as_f64())
    }

    /// This axis with fixed ends.
    pub fn between(self, low: f64, high: f64) -> Self {
        Self { ends: Some((low, high)), ..self }
    }

    pub(super) fn fit(&self, values: impl Iterator<Item = f64>) -> Scale {
        let usable = values.filter(|&value| value.is_finite() && (value > 0.0 || !self.log));
        let (lowest, highest) = usable
            .fold((f64::MAX, 0.0_f64), |(low, high), value| (low.min(value), high.max(value)));
        let (low, high) = self.ends.unwrap_or(match self.log {
            true if highest > 0.0 => (lowest, highest),
            true => (1.0, 10.0),
            false => (lowest.min(0.0), self.round_up(highest)),
        });
        let (low, high) = match (low < high, self.log) {
            (true, _) => (low, high),
            (false, true) => (low / 2.0, low * 2.0),
            (false, false) => (low, low + 1.0),
        };
        Scale { unit: self.unit, log: self.log, low, high }
    }

    fn round_up(&self, value: f64) -> f64 {
        let (multiple, _) = self.unit.multiple(value);
        let step = round_step(value / multiple / 5.0) * multiple;
        if value > 0.0 { (value / step).ceil() * step } else { 1.0 }
    }
}

impl AnswerMetadata {
    /// The answer's range, with dates in the reader's zone where the track has them.
    pub fn time_axis(&self) -> Axis {
        Axis::time(self.from_ns, self.to_ns, self.clock)
    }
}

/// An axis whose ends are settled.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scale {
    pub unit: Unit,
    pub log: bool,
    pub low: f64,
    pub high: f64,
}

impl Scale {
    /// From 0 at the low end to 1 at the high end; values beyond stay at the end.
    pub fn position(&self, value: f64) -> f64 {
        let value = value.max(self.low).min(self.high);
        if self.log {
            (value / self.low).ln() / (self.high / self.low).ln()
        } else {
            (value - self.low) / (self.high - self.low)
        }
    }

    /// At most about `room` round values, with their labels.
    pub fn ticks(&self, room: usize) -> Vec<(f64, String)> {
        let room = room.max(2);
        if self.log && self.high / self.low >= 5.0 {
            self.log_ticks(room)
        } else {
            self.even_ticks(room)
        }
    }

    fn log_ticks(&self, room: usize) -> Vec<(f64, String)> {
        let decades = self.low.log10().floor() as i32..=self.high.log10().ceil() as i32;
        let every = |stride: i32, digits: &[f64]| -> Vec<f64> {
            let powers = decades
                .clone()
                .filter(|decade| decade % stride == 0)
                .map(|decade| 10_f64.powi(decade));
            let values = powers.flat_map(|power| digits.iter().map(move |digit| digit * power));
            values
                .filter(|value| (self.low * 0.9999..=self.high * 1.0001).contains(value))
                .collect()
        };
        let choices = [every(1, &[1.0, 2.0, 5.0]), every(1, &[1.0]), every(2, &[1.0])];
        let values = choices
            .into_iter()
            .find(|values| values.len() <= room)
            .unwrap_or_else(|| every(3, &[1.0]));
        values.into_iter().map(|value| (value, self.unit.show(value))).collect()
    }

    fn even_ticks(&self, room: usize) -> Vec<(f64, String)> {
        let (multiple, symbol) = self.unit.multiple(self.high);
        let step = round_step((self.high - self.low) / multiple / room as f64);
        let decimals = (-step.log10()).ceil().clamp(0.0, 9.0) as usize;
        let first = (self.low / multiple / step - 1e-6).ceil();
        let values = (0..=room).map(|index| (first + index as f64) * step + 0.0);
        let inside =
            values.take_while(|value| value * multiple <= self.high + step * multiple * 1e-6);
        inside.map(|value| (value * multiple, format!("{value:.decimals$}{symbol}"))).collect()
    }
}

/// The first of 1, 2, 5, 10, 20… times a power of ten that is at least `least`.
fn round_step(least: f64) -> f64 {
    let power = 10_f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|digit| digit * power)
        .find(|&step| step >= least * 0.9999)
        .unwrap_or(10.0 * power)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: &Axis, values: [f64; 2], room: usize) -> Vec<String> {
        axis.fit(values.into_iter()).ticks(room).into_iter().map(|(_, label)| label).collect()
    }

    #[test]
    fn a_log_axis_of_time_changes_unit() {
        let ticks = labels(&Axis::log("", Unit::Time), [1e3, 4e9], 10);
        assert_eq!(ticks, ["1 µs", "10 µs", "100 µs", "1 ms", "10 ms", "100 ms", "1 s"]);
    }

    #[test]
    fn a_log_axis_inside_one_decade_still_has_ticks() {
        assert_eq!(labels(&Axis::log("", Unit::Time), [2e6, 4e6], 3), ["2 ms", "3 ms", "4 ms"]);
    }

    #[test]
    fn a_deep_zoom_keeps_its_labels_apart() {
        let axis = Axis::time(Nanos(12_000_100_000), Nanos(12_000_300_000), WallClock::default());
        assert_eq!(labels(&axis, [0.0; 2], 2), ["12.0001 s", "12.0002 s", "12.0003 s"]);
    }
}
