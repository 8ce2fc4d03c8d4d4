//! A file's first block: its clock, and the machine.

use jiff::civil::DateTime;
use jiff::tz::Offset;

use super::blocks::Layout;
use super::wire::Cursor;
use crate::model::Nanos;

#[derive(Clone, Copy, Debug)]
pub struct Header {
    /// The session's start since the Unix epoch.
    pub started: Option<Nanos>,
    start_ticks: u64,
    ticks_per_second: u64,
    pub pointer_size: usize,
    pub pid: Option<u64>,
    pub cpus: Option<u32>,
}

impl Header {
    pub fn parse(mut block: Cursor<'_>, layout: Layout) -> Option<Self> {
        let mut header = Self {
            started: date(block.take(16)?),
            start_ticks: block.u64()?,
            ticks_per_second: block.u64().filter(|&ticks| ticks > 0)?,
            pointer_size: block.u32().filter(|size| [4, 8].contains(size))? as usize,
            pid: None,
            cpus: None,
        };
        if layout == Layout::Objects {
            (header.pid, header.cpus) = (Some(block.u32()?.into()), Some(block.u32()?));
            return Some(header);
        }
        for _ in 0..block.u32()? {
            match (block.utf8()?, block.utf8()?) {
                ("ProcessId", pid) => header.pid = pid.parse().ok(),
                ("HardwareThreadCount", count) => header.cpus = count.parse().ok(),
                _ => {}
            }
        }
        Some(header)
    }

    /// The time since the session's start.
    pub fn time(&self, ticks: u64) -> Nanos {
        let ticks = u128::from(ticks.saturating_sub(self.start_ticks));
        Nanos(
            (ticks * 1_000_000_000 / u128::from(self.ticks_per_second))
                .try_into()
                .unwrap_or(u64::MAX),
        )
    }
}

/// Windows's `SYSTEMTIME`, in UTC.
fn date(mut fields: Cursor<'_>) -> Option<Nanos> {
    let year = fields.u16()?.try_into().ok()?;
    let mut small = || i8::try_from(fields.u16()?).ok();
    let (month, _weekday, day) = (small()?, small()?, small()?);
    let (hour, minute, second) = (small()?, small()?, small()?);
    let nanos = i32::from(fields.u16()?).checked_mul(1_000_000)?;
    let date = DateTime::new(year, month, day, hour, minute, second, nanos).ok()?;
    Some(Nanos(Offset::UTC.to_timestamp(date).ok()?.as_nanosecond().try_into().ok()?))
}
