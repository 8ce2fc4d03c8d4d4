//! Tells apart JVMs that write to one stream, by the `hostname`, `pid` and `tid` decorators.
//!
//! Of two numbers the first is the pid, but one alone may be either. Then this goes by what holds
//! for both: one thread writes a JVM's first lines, and one thread writes all its pauses.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::goes_back;
use crate::model::Nanos;
use crate::read::hotspot::event::{Entry, Event};

/// How far apart the numbers of collections that run together can be.
const NEARBY_COLLECTIONS: u64 = 64;

#[derive(Clone, Default)]
pub struct Writers {
    list: Vec<Writer>,
    /// The writer that last had a line, for each host and pid.
    latest: FxHashMap<Box<str>, usize>,
    /// Whose first lines or pauses came with these decorators.
    owners: FxHashMap<Box<str>, usize>,
    last_used: usize,
}

/// One JVM, or several that ran one after another under the same pid.
#[derive(Clone, Default)]
struct Writer {
    /// The decorators of its first lines, and of its pauses.
    head: Option<Box<str>>,
    pauses: Option<Box<str>>,
    time: Nanos,
    collection: Option<u64>,
}

impl Writers {
    /// The index of the entry's writer, which is the next unused one for a new writer. `None` if
    /// the line is not of any known writer, and is too little to start one.
    #[inline]
    pub fn of(&mut self, entry: &Entry) -> Option<usize> {
        if !entry.writer.is_empty() {
            self.last_used = self.find(entry)?;
        }
        Some(self.last_used)
    }

    fn find(&mut self, entry: &Entry) -> Option<usize> {
        let (process, is_ambiguous) = process(entry.writer);
        let is_head = matches!(entry.event, Event::Setting(setting) if setting.is_of_startup());
        let is_pause =
            matches!(entry.event, Event::PauseBegan | Event::Pause(_) | Event::Safepoint(_));
        let latest = self.latest.get(process).copied();
        let known = if is_ambiguous {
            let owner = self.owners.get(entry.writer).copied();
            let is_current = |&it: &usize| !goes_back(self.list[it].time, entry.timestamp.time);
            let by_thread = |&it: &usize| !is_head && self.list[it].may_write(entry, is_pause);
            owner.filter(is_current).or(latest.filter(by_thread)).or(owner)
        } else {
            latest
        };
        if known.is_none() && (is_head || is_pause || latest.is_none() && entry.id.is_some()) {
            self.list.push(Writer::default());
        } else if known.is_none() {
            return None;
        }
        let index = known.unwrap_or(self.list.len() - 1);
        if latest != Some(index) {
            self.latest.insert(process.into(), index);
        }
        let writer = &mut self.list[index];
        (writer.time, writer.collection) = (entry.timestamp.time, entry.id.or(writer.collection));
        if is_head {
            (writer.head, writer.pauses) = (Some(entry.writer.into()), None);
            writer.collection = Some(0);
        } else if is_pause && writer.pauses.as_deref() != Some(entry.writer) {
            writer.pauses = Some(entry.writer.into());
        } else {
            return Some(index);
        }
        if is_ambiguous {
            self.owners.insert(entry.writer.into(), index);
        }
        Some(index)
    }

    /// `app-1, pid 4100`, as far as the decorators surely say that.
    pub fn name(&self, index: usize) -> Option<String> {
        let Writer { head, pauses, .. } = self.list.get(index)?;
        let decorators = head.as_deref().or(pauses.as_deref())?;
        let (process, is_ambiguous) = process(decorators);
        let fields = if is_ambiguous && head == pauses { decorators } else { process };
        let mut words = Vec::new();
        for field in fields.split(['[', ']']).map(str::trim_ascii).filter(|it| !it.is_empty()) {
            words.push(if is_number(field) { format!("pid {field}") } else { field.to_owned() });
        }
        (!words.is_empty()).then(|| words.join(", "))
    }
}

impl Writer {
    /// Whether a line with a number that is not yet known can be from one of this JVM's threads.
    fn may_write(&self, entry: &Entry, is_pause: bool) -> bool {
        let has_pid = self.head.is_some() && self.head == self.pauses;
        let numbers = entry.id.zip(self.collection);
        !(has_pid
            || is_pause && self.pauses.is_some()
            || goes_back(self.time, entry.timestamp.time))
            && numbers.is_none_or(|(id, last)| id.abs_diff(last) <= NEARBY_COLLECTIONS)
    }
}

/// A number for the process that these decorators name, if they may name one.
pub fn process_of(decorators: &str) -> Option<u64> {
    let (process, is_ambiguous) = process(decorators);
    let name = if is_ambiguous { decorators } else { process };
    (!name.is_empty()).then(|| FxBuildHasher.hash_one(name))
}

/// The decorators that are surely not a thread's, and whether a number is left that may be a pid.
fn process(decorators: &str) -> (&str, bool) {
    without_number(decorators)
        .map_or((decorators, false), |rest| (rest, without_number(rest).is_none()))
}

fn without_number(decorators: &str) -> Option<&str> {
    let (rest, last) = decorators.strip_suffix(']')?.rsplit_once('[')?;
    is_number(last.trim_ascii()).then_some(rest)
}

/// A container's host name has twelve hexadecimal digits, which may all be decimal ones.
fn is_number(field: &str) -> bool {
    field.len() < 12 && field.bytes().all(|byte| byte.is_ascii_digit())
}
