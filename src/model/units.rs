//! Shares, counts and sizes as people read them, the same in a sentence as in a table.

use std::fmt;

use bytesize::ByteSize;

/// A share of a whole: 1 shows as `100.0%`.
#[derive(Clone, Copy, Debug)]
pub struct Percent(pub f64);

impl fmt::Display for Percent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            // Nearly all must not read as all, nor a little as none.
            share if share > 0.999 && share < 1.0 => f.write_str(">99.9%"),
            share if share > 0.0 && share < 0.001 => f.write_str("<0.1%"),
            share => write!(f, "{:.1}%", share * 100.0),
        }
    }
}

/// A number of things: `924,972`.
#[derive(Clone, Copy, Debug)]
pub struct Count(pub u64);

impl From<usize> for Count {
    fn from(count: usize) -> Self {
        Self(count as u64)
    }
}

impl fmt::Display for Count {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            ..1000 => self.0.fmt(f),
            count => f.pad(&format!("{},{:03}", Self(count / 1000), count % 1000)),
        }
    }
}

/// A number of bytes: `1.5 MiB`.
#[derive(Clone, Copy, Debug)]
pub struct Size(pub u64);

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        ByteSize(self.0).display().iec().fmt(f)
    }
}
