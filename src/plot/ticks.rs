//! The round values of an axis, and their labels.
//!
//! plotters finds decimal steps. Minutes, hours, days and time zones are handled here.

use jiff::Timestamp;
use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;

use super::Unit;
use super::axis::Scale;
use crate::model::{Nanos, WallClock};

pub type Tick = (f64, String);

const SECOND: u64 = 1_000_000_000;
const MINUTE: u64 = 60 * SECOND;
const HOUR: u64 = 60 * MINUTE;
const DAY: u64 = 24 * HOUR;

/// At most `most` ticks.
pub fn of(scale: &Scale, most: usize) -> Vec<Tick> {
    match scale.unit {
        _ if scale.log && scale.high / scale.low >= 5.0 => logarithmic(scale, most),
        Unit::Instant(clock) if clock.start.is_some() => by_clock(scale, clock, most),
        Unit::Time | Unit::Instant(_) if scale.high > 5.0 * MINUTE as f64 => {
            by_clock(scale, WallClock::default(), most)
        }
        _ => decimal(scale, most),
    }
}

/// The first round value from `value` up.
pub fn round_up(unit: Unit, value: f64) -> f64 {
    let (multiple, _) = multiple(unit, value);
    match RangedCoordf64::from(0.0..value / multiple).key_points(9)[..] {
        [_, step, ..] => (value / multiple / step).ceil() * step * multiple,
        _ => 1.0,
    }
}

/// The multiple in which values up to `largest` are labelled, and its symbol.
fn multiple(unit: Unit, largest: f64) -> (f64, String) {
    let pick = |base: f64, symbols: &[&str], value: f64| {
        let power = (((value * 1.0001).log(base)) as usize).min(symbols.len() - 1);
        (base.powi(power as i32), format!(" {}", symbols[power]))
    };
    let bytes = ["B", "KiB", "MiB", "GiB", "TiB"];
    match unit {
        Unit::Time | Unit::Instant(_) => pick(1e3, &["ns", "µs", "ms", "s"], largest),
        Unit::Share => (0.01, "%".to_owned()),
        Unit::Bytes => pick(1024.0, &bytes, largest),
        Unit::BytesPerMs => {
            let (per_second, symbol) = pick(1024.0, &bytes, largest * 1e3);
            (per_second / 1e3, symbol + "/s")
        }
        Unit::Number => (1.0, String::new()),
    }
}

fn decimal(scale: &Scale, most: usize) -> Vec<Tick> {
    let (multiple, symbol) = multiple(scale.unit, scale.high);
    // Rounding must not lose a tick at either end.
    let slack = (scale.high - scale.low) * 1e-6;
    let range = (scale.low - slack) / multiple..(scale.high + slack) / multiple;
    let values = RangedCoordf64::from(range.clone()).key_points(most);
    let step =
        if let [first, next, ..] = values[..] { next - first } else { range.end - range.start };
    let decimals = (-step.log10() - 0.01).ceil().clamp(0.0, 9.0) as usize;
    let tick = |value: f64| match scale.unit {
        Unit::Number if decimals == 0 => (value, scale.unit.show(value.round())),
        _ => (value * multiple, format!("{:.decimals$}{symbol}", value + 0.0)),
    };
    values.into_iter().map(tick).collect()
}

fn logarithmic(scale: &Scale, most: usize) -> Vec<Tick> {
    let decades = scale.low.log10().floor() as i32..=scale.high.log10().ceil() as i32;
    let every = |stride: i32, digits: &[f64]| -> Vec<Tick> {
        let powers = decades.clone().filter(|decade| decade % stride == 0);
        let values = powers.flat_map(|power| digits.iter().map(move |it| it * 10_f64.powi(power)));
        let tick = |value: f64| match scale.unit {
            Unit::Time if value > MINUTE as f64 => {
                let step = clock_steps().take_while(|&step| step as f64 <= value).last();
                step.map_or((value, String::new()), |step| (step as f64, elapsed(step)))
            }
            unit => (value, unit.show(value)),
        };
        let inside = |tick: &Tick| (scale.low * 0.9999..=scale.high * 1.0001).contains(&tick.0);
        values.map(tick).filter(inside).collect()
    };
    let sparser = (1..).map(|stride| every(stride, &[1.0]));
    let mut choices = [every(1, &[1.0, 2.0, 5.0])].into_iter().chain(sparser);
    choices.find(|ticks| ticks.len() <= most).unwrap_or_default()
}

/// The steps that people count time in, from a nanosecond up.
fn clock_steps() -> impl Iterator<Item = u64> {
    let fractions = (0..9).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_u64.pow(power)));
    let sixtieths = |unit: u64| [1, 2, 5, 10, 15, 30].map(|count| count * unit);
    let hours = [1, 2, 3, 6, 12].map(|count| count * HOUR);
    let days = [1, 2, 3, 5, 10, 20, 30, 60, 100, 365, 3650, 36_500].map(|count| count * DAY);
    fractions.chain(sixtieths(SECOND)).chain(sixtieths(MINUTE)).chain(hours).chain(days)
}

/// Ticks at round times of day in the clock's zone or, without dates, round times since the start.
fn by_clock(scale: &Scale, clock: WallClock, most: usize) -> Vec<Tick> {
    let fits = |&step: &u64| (scale.high - scale.low) / (step as f64) < most as f64;
    let Some(step) = clock_steps().find(fits) else { return Vec::new() };
    let start = clock.start.map_or(0, Timestamp::as_nanosecond);
    let zone_offset = |at: i128| {
        let date = clock.zoned(Nanos(at.max(0) as u64));
        date.map_or(0, |date| i128::from(date.offset().seconds()) * i128::from(SECOND))
    };
    let next = |&at: &i128| {
        let next = at + i128::from(step) - (start + at + zone_offset(at)).rem_euclid(step.into());
        // Where summer time begins or ends, a long step is an hour shorter or longer.
        let corrected = next + zone_offset(at) - zone_offset(next);
        let keeps_offset = zone_offset(corrected) == zone_offset(next);
        Some(if step > HOUR && corrected > at && keeps_offset { corrected } else { next })
    };
    let times = std::iter::successors(next(&(scale.low as i128 - 1)), next);
    let inside = times.take_while(|&at| at <= scale.high as i128);
    inside.map(|at| (at as f64, clock_label(clock, at as u64, step))).collect()
}

fn clock_label(clock: WallClock, at: u64, step: u64) -> String {
    let Some(date) = clock.zoned(Nanos(at)) else { return elapsed(at) };
    let is_midnight = date.time() == jiff::civil::Time::midnight();
    let format = match step {
        _ if step >= 30 * DAY => "%F".to_owned(),
        MINUTE.. if is_midnight || step >= DAY => "%b %-d".to_owned(),
        MINUTE.. => "%R".to_owned(),
        SECOND.. => "%T".to_owned(),
        _ => format!("%T%.{}f", 9 - step.ilog10()),
    };
    date.strftime(&format).to_string()
}

/// `26 d 12 h`, `5 min 1.25 s`: every part that is not zero.
fn elapsed(nanos: u64) -> String {
    let whole = [(nanos / DAY, "d"), (nanos % DAY / HOUR, "h"), (nanos % HOUR / MINUTE, "min")];
    let seconds = ((nanos % MINUTE) as f64 / SECOND as f64, "s");
    let parts = whole.map(|(count, unit)| (count as f64, unit)).into_iter().chain([seconds]);
    let parts: Vec<_> =
        parts.filter(|it| it.0 > 0.0).map(|(n, unit)| format!("{n} {unit}")).collect();
    if parts.is_empty() { "0".to_owned() } else { parts.join(" ") }
}

#[cfg(test)]
mod tests {
    use super::super::Axis;
    use super::*;

    fn ticks(axis: Axis, low: u64, high: u64, most: usize) -> Vec<Tick> {
        of(&axis.between(low as f64, high as f64).fit(std::iter::empty(), 0.0), most)
    }

    fn labels(axis: Axis, low: u64, high: u64, most: usize) -> String {
        let labels: Vec<_> = ticks(axis, low, high, most).into_iter().map(|it| it.1).collect();
        labels.join(", ")
    }

    fn dated(start: &str, zone: &str) -> Axis {
        let clock = WallClock { start: start.parse().ok(), zone: zone.parse().unwrap() };
        Axis::linear("", Unit::Instant(clock))
    }

    #[test]
    fn a_log_axis_of_time_changes_unit() {
        assert_eq!(
            labels(Axis::log("", Unit::Time), 100_000_000, 2 * DAY, 10),
            "100 ms, 1 s, 10 s, 1 min, 15 min, 2 h, 1 d"
        );
    }

    #[test]
    fn a_log_axis_inside_one_decade_still_has_ticks() {
        assert_eq!(labels(Axis::log("", Unit::Time), 2_000_000, 4_000_000, 3), "2 ms, 3 ms, 4 ms");
    }

    #[test]
    fn times_without_dates_keep_their_labels_apart() {
        let axis = || Axis::linear("", Unit::Instant(WallClock::default()));
        let deep_zoom = labels(axis(), 12_000_100_000, 12_000_300_000, 3);
        assert_eq!(deep_zoom, "12.0001 s, 12.0002 s, 12.0003 s");
        assert_eq!(labels(axis(), 0, 26 * DAY, 3), "0, 10 d, 20 d");
        assert_eq!(labels(axis(), 26 * DAY, 26 * DAY + SECOND, 3), "26 d, 26 d 0.5 s, 26 d 1 s");
    }

    #[test]
    fn dates_are_round_in_the_readers_zone() {
        let axis = || dated("2026-03-01T14:03:20.123Z", "+05:30");
        assert_eq!(labels(axis(), 0, 12 * HOUR, 5), "21:00, Mar 2, 03:00, 06:00");
        assert_eq!(labels(axis(), 0, SECOND, 3), "19:33:20.5, 19:33:21.0");
    }

    #[test]
    fn a_day_on_which_summer_time_begins_has_23_hours() {
        let ticks = ticks(dated("2026-03-28T00:00:00Z", "Europe/Paris"), 0, 3 * DAY, 4);
        let expected = [(23, "Mar 29"), (46, "Mar 30"), (70, "Mar 31")];
        assert_eq!(ticks, expected.map(|(hours, day)| ((hours * HOUR) as f64, day.to_owned())));
    }
}
