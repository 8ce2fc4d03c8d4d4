//! The small parts of Ark's lines: numbers, sizes, durations and hilog's prefix.

use super::calendar::Stamp;
use crate::model::Nanos;
use crate::read::text::{Decimal, take_integer};

/// A number as C++ streams print it, `2.976` or `1.20667e+06`, and what follows it.
pub fn number(text: &str) -> Option<(f64, &str)> {
    let (digits, rest) = Decimal::take(text)?;
    let exponent = |sign: &str| take_integer(rest.strip_prefix(sign)?).filter(|(e, _)| *e < 100);
    let (exponent, rest) = match (exponent("e+"), exponent("e-")) {
        (Some((exponent, rest)), _) => (exponent as i32, rest),
        (_, Some((exponent, rest))) => (-(exponent as i32), rest),
        _ => (0, rest),
    };
    Some((digits.as_f64() * 10_f64.powi(exponent), rest))
}

/// `335.100us`
pub fn duration(text: &str) -> Option<(Nanos, &str)> {
    let units = [("ns", 1.0), ("us", 1e3), ("ms", 1e6), ("s", 1e9), ("m", 60e9), ("h", 3600e9)];
    with_unit(text, &units).map(|(nanos, rest)| (Nanos::from_f64(nanos), rest))
}

/// `46MB`, in powers of 1024.
pub fn size(text: &str) -> Option<(u64, &str)> {
    let units = [("B", 1.0), ("KB", 1024.0), ("MB", MIB), ("GB", 1024.0 * MIB)];
    with_unit(text, &units).map(|(bytes, rest)| (bytes as u64, rest))
}

pub const MIB: f64 = 1_048_576.0;

fn with_unit<'a>(text: &'a str, units: &[(&str, f64)]) -> Option<(f64, &'a str)> {
    let (value, rest) = number(text)?;
    units.iter().find_map(|(unit, scale)| Some((value * scale, rest.strip_prefix(unit)?)))
}

/// What hilog says of a line. Pasted logs may lack any of it.
///
/// ```text
/// 11-04 16:25:03.142 20435 20435 I C03f00/ArkCompiler:           hilog
/// 11-04 16:25:03.142   20435-20435   C03F00/…/ArkCompiler  …     DevEco Studio
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Hilog {
    pub stamp: Option<Stamp>,
    /// The process and the thread.
    pub thread: Option<(u64, u64)>,
}

impl Hilog {
    /// A year or other output may stand in front of the date.
    pub fn of(line: &str) -> Self {
        let stamped = memchr::memchr_iter(b'-', line.as_bytes())
            .find_map(|dash| Stamp::numeric(line.get(dash.checked_sub(2)?..)?));
        let rest = stamped.map_or(line, |(_, rest)| rest);
        Self { stamp: stamped.map(|(stamp, _)| stamp), thread: thread(rest) }
    }
}

fn thread(text: &str) -> Option<(u64, u64)> {
    let (process, rest) = take_integer(text.trim_ascii_start())?;
    let (thread, rest) = take_integer(rest.strip_prefix('-').unwrap_or(rest).trim_ascii_start())?;
    rest.starts_with([' ', '\t']).then_some((process, thread))
}
