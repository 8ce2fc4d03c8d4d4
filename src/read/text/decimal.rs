//! Numbers as logs print them, read without rounding through a float.

use crate::model::Nanos;

/// An unsigned number with a decimal point, a decimal comma or neither.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decimal {
    whole: u64,
    billionths: u64,
}

const BILLION: u64 = 1_000_000_000;

impl Decimal {
    /// The number at the start of `text`, and what follows it.
    #[inline]
    pub fn take(text: &str) -> Option<(Self, &str)> {
        let (whole, rest) = take_integer(text)?;
        let [b'.' | b',', b'0'..=b'9', ..] = rest.as_bytes() else {
            return Some((Self { whole, billionths: 0 }, rest));
        };
        let (mut billionths, mut place, mut length) = (0, BILLION, 1);
        for digit in rest.bytes().skip(1).take_while(u8::is_ascii_digit) {
            place /= 10;
            billionths += u64::from(digit - b'0') * place;
            length += 1;
        }
        Some((Self { whole, billionths }, &rest[length..]))
    }

    /// This many of `unit`, rounded down.
    #[inline]
    pub fn times(self, unit: u64) -> u64 {
        let fraction = self
            .billionths
            .saturating_mul(unit / BILLION)
            .saturating_add(self.billionths * (unit % BILLION) / BILLION);
        self.whole.saturating_mul(unit).saturating_add(fraction)
    }

    pub fn millis(self) -> Nanos {
        Nanos(self.times(1_000_000))
    }

    pub fn secs(self) -> Nanos {
        Nanos(self.times(BILLION))
    }

    pub fn as_f64(self) -> f64 {
        self.whole as f64 + self.billionths as f64 / 1e9
    }
}

/// The digits at the start of `text`, and what follows them.
#[inline]
pub fn take_integer(text: &str) -> Option<(u64, &str)> {
    let (mut value, mut length) = (0_u64, 0);
    for digit in text.bytes().take_while(u8::is_ascii_digit) {
        value = value.checked_mul(10)?.checked_add(u64::from(digit - b'0'))?;
        length += 1;
    }
    (length > 0).then(|| (value, &text[length..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_points_and_commas_exactly() {
        let millis = |text| Decimal::take(text).map(|(number, rest)| (number.millis().0, rest));
        assert_eq!(millis("7.338ms"), Some((7_338_000, "ms")));
        assert_eq!(millis("7,338ms"), Some((7_338_000, "ms")));
        assert_eq!(millis("75, 64"), Some((75_000_000, ", 64")));
        assert_eq!(millis("0.00000199999999"), Some((1, "")));
        assert_eq!(millis("ms"), None);
        assert_eq!(millis("99999999999999999999"), None);
    }
}
