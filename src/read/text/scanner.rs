//! Takes words, numbers, sizes and durations from the front of a line.

use super::decimal::{Decimal, take_integer};
use crate::model::Nanos;

/// The unread rest of a line. A method that gives `None` has taken nothing.
#[derive(Clone, Copy, Debug)]
pub struct Scanner<'a>(pub &'a str);

impl<'a> Scanner<'a> {
    /// What follows the first `marker` in `text`, spaces skipped.
    #[inline]
    pub fn after(text: &'a str, marker: &str) -> Option<Self> {
        let at = find(text, marker)?;
        Some(Self(text[at + marker.len()..].trim_ascii_start()))
    }

    #[inline]
    pub fn word(&mut self, word: &str) -> Option<&mut Self> {
        self.0 = self.0.strip_prefix(word)?;
        Some(self)
    }

    #[inline]
    pub fn spaces(&mut self) -> &mut Self {
        self.0 = self.0.trim_ascii_start();
        self
    }

    /// Takes the text up to the first `marker`, and the marker.
    #[inline]
    pub fn until(&mut self, marker: &str) -> Option<&'a str> {
        let (text, rest) = self.0.split_at(find(self.0, marker)?);
        self.0 = &rest[marker.len()..];
        Some(text)
    }

    #[inline]
    pub fn integer(&mut self) -> Option<u64> {
        self.integer_then("")
    }

    /// An integer and the `suffix` that must follow it, which shows that it was not cut short.
    #[inline]
    pub fn integer_then(&mut self, suffix: &str) -> Option<u64> {
        let (value, rest) = take_integer(self.0)?;
        self.0 = rest.strip_prefix(suffix)?;
        Some(value)
    }

    pub fn count(&mut self) -> Option<u32> {
        self.attempt(|scanner| scanner.integer()?.try_into().ok())
    }

    #[inline]
    pub fn decimal(&mut self) -> Option<Decimal> {
        self.decimal_then("")
    }

    /// A decimal and the `suffix` that must follow it.
    #[inline]
    pub fn decimal_then(&mut self, suffix: &str) -> Option<Decimal> {
        let (value, rest) = Decimal::take(self.0)?;
        self.0 = rest.strip_prefix(suffix)?;
        Some(value)
    }

    /// A number as C++ streams print it: `2.976`, `1.20667e+06`.
    pub fn float(&mut self) -> Option<f64> {
        let digits = self.decimal()?.as_f64();
        let exponent = [("e+", 1), ("e-", -1)].into_iter().find_map(|(mark, sign)| {
            self.attempt(|it| Some(sign * it.word(mark)?.integer().filter(|&e| e < 100)? as i32))
        });
        Some(digits * 10_f64.powi(exponent.unwrap_or(0)))
    }

    /// `4.05ms`, `22.53 ms`, `0.0094201 secs`, `4496 ns`. Of `secs` only the `s` is taken.
    #[inline]
    pub fn duration(&mut self) -> Option<Nanos> {
        let (number, rest) = Decimal::take(self.0)?;
        let rest = rest.trim_ascii_start();
        let (unit, letters) = match rest.as_bytes() {
            [b'm', b's', ..] => (1_000_000, 2),
            [b'u', b's', ..] => (1_000, 2),
            [b'n', b's', ..] => (1, 2),
            [b's', ..] => (1_000_000_000, 1),
            _ => return None,
        };
        let duration = Some(Nanos(number.times(unit))).filter(|&it| it <= Nanos::LONGEST)?;
        self.0 = &rest[letters..];
        Some(duration)
    }

    /// `26240K`, `7168.0K`, `46MB`, `0B`, in powers of 1024.
    #[inline]
    pub fn size(&mut self) -> Option<u64> {
        let (number, rest) = Decimal::take(self.0)?;
        let shift = match rest.as_bytes().first()? {
            b'B' => 0,
            b'K' => 10,
            b'M' => 20,
            b'G' => 30,
            b'T' => 40,
            _ => return None,
        };
        self.0 = rest[1..].strip_prefix('B').unwrap_or(&rest[1..]);
        Some(number.times(1 << shift))
    }

    /// Takes all that `parse` takes, or nothing if it fails.
    #[inline]
    pub fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut copy = *self;
        let value = parse(&mut copy)?;
        *self = copy;
        Some(value)
    }
}

/// Where `word` first is in `text`. On one line, `str::find` costs more to set up than it saves.
#[inline]
pub fn find(text: &str, word: &str) -> Option<usize> {
    let (text, word) = (text.as_bytes(), word.as_bytes());
    memchr::memchr_iter(*word.first()?, text).find(|&at| text[at..].starts_with(word))
}

#[inline]
pub fn has(text: &str, word: &str) -> bool {
    find(text, word).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_figures_with_their_units() {
        let mut line = Scanner("46MB->1,5K 22.53 ms 1.5e-03 7");
        assert_eq!(line.size(), Some(46 << 20));
        assert_eq!(line.word("->").unwrap().size(), Some(1536));
        assert_eq!(line.spaces().duration(), Some(Nanos(22_530_000)));
        assert_eq!(line.spaces().float(), Some(0.0015));
        assert_eq!((line.spaces().size(), line.duration(), line.0), (None, None, "7"));
    }
}
