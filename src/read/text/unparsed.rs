//! Lines that look like GC lines but were not understood. A lost pause would flatter the curve.

use crate::model::{Warning, WarningCode};

const EXCERPT_CHARS: usize = 160;

/// Counts such lines, and keeps the first to show.
#[derive(Clone, Debug, Default)]
pub struct UnparsedLines {
    count: u64,
    first: String,
}

impl UnparsedLines {
    pub fn add(&mut self, line: &str) {
        if self.count == 0 {
            self.first =
                line.trim().chars().filter(|c| !c.is_control()).take(EXCERPT_CHARS).collect();
        }
        self.count += 1;
    }

    pub fn warning(&self) -> Option<Warning> {
        let lines = match self.count {
            0 => return None,
            1 => "1 line looks like a GC line but was".to_owned(),
            count => format!("{count} lines look like GC lines but were"),
        };
        let message = format!(
            "{lines} cut short or not understood, so GC work may be missing. The first: {}",
            self.first
        );
        Some(Warning::new(WarningCode::LinesNotUnderstood, message))
    }
}
