//! The prefix that OpenHarmony's logger puts on each line.

use super::calendar::Timestamp;
use crate::read::text::Scanner;

/// What hilog says of a line. Pasted logs may lack any of it.
///
/// ```text
/// 11-04 16:25:03.142 20435 20435 I C03f00/ArkCompiler:           hilog
/// 11-04 16:25:03.142   20435-20435   C03F00/…/ArkCompiler  …     DevEco Studio
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Hilog {
    pub timestamp: Option<Timestamp>,
    /// The process and the thread.
    pub thread: Option<(u64, u64)>,
}

impl Hilog {
    /// A year or other output may stand in front of the date.
    pub fn of(line: &str) -> Self {
        let dated = memchr::memchr_iter(b'-', line.as_bytes())
            .find_map(|dash| Timestamp::numeric(line.get(dash.checked_sub(2)?..)?));
        let rest = dated.map_or(line, |(_, rest)| rest);
        Self { timestamp: dated.map(|(timestamp, _)| timestamp), thread: thread(rest) }
    }
}

fn thread(text: &str) -> Option<(u64, u64)> {
    let mut text = Scanner(text);
    let process = text.spaces().integer()?;
    text.word("-");
    let thread = text.spaces().integer()?;
    text.0.starts_with([' ', '\t']).then_some((process, thread))
}
