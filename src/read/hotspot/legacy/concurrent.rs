//! The records of G1's and CMS's concurrent thread, which can stand anywhere, even inside others.

use super::record;
use crate::model::Nanos;
use crate::read::text::Scanner;

/// Whether a `[` followed by `rest` opens a record of G1's or CMS's concurrent thread.
pub fn is_concurrent(rest: &str) -> bool {
    // With adaptive sizing, JDK 7 writes `ASCMS`.
    ["GC concurrent-", "CMS-concurrent-", "ASCMS-concurrent-"].iter().any(|w| rest.starts_with(w))
}

pub enum ConcurrentRecord {
    Nothing,
    Malformed,
    /// A phase has ended. `busy` is the share of its time that the thread worked.
    Phase {
        title: String,
        duration: Nanos,
        busy: f32,
    },
}

#[derive(Clone, Default)]
pub struct ConcurrentThread {
    /// Marking that is aborted gives no duration.
    marking_since: Option<Nanos>,
}

impl ConcurrentThread {
    /// 8: `GC concurrent-mark-end, 0.0221237 secs`
    /// 8: `CMS-concurrent-mark: 0.048/0.064 secs`, which are the time worked and the wall time
    pub fn read(&mut self, text: &str, now: Nanos) -> ConcurrentRecord {
        let Some(Scanner(words)) = Scanner::after(text, "concurrent-") else {
            return ConcurrentRecord::Nothing;
        };
        let (name, figures) = words.split_once([',', ':']).unwrap_or((words, ""));
        let duration = match name {
            "mark-start" => {
                self.marking_since = Some(now);
                None
            }
            "mark-abort" => self.marking_since.map(|since| now - since),
            // That has a thread of its own, and is no part of a cycle.
            "string-deduplication" => None,
            _ if figures.is_empty() => None,
            _ if record::duration(figures).is_none() => return ConcurrentRecord::Malformed,
            _ => record::duration(figures),
        };
        let Some(duration) = duration else { return ConcurrentRecord::Nothing };
        self.marking_since.take_if(|_| name.starts_with("mark"));
        let worked = Scanner(figures).spaces().decimal().map(|time| time.secs());
        let busy = worked.and_then(|worked| worked.share_of(duration)).unwrap_or(1.0).min(1.0);
        ConcurrentRecord::Phase { title: concurrent_title(name), duration, busy: busy as f32 }
    }
}

/// `root-region-scan-end` becomes `Concurrent Root Region Scanner`.
fn concurrent_title(name: &str) -> String {
    let mut title = String::from("Concurrent");
    for word in name.split('-').filter(|word| !matches!(*word, "end" | "abort")).take(8) {
        let mut letters = word.chars();
        title.push(' ');
        title.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        title.extend(letters);
    }
    title
}
