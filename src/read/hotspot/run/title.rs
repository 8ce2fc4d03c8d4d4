//! What the words of a pause or cycle tell: its name, its cause and its kind.

use crate::model::{CollectionKind, Collector, Interner, NameId, Trigger};
use crate::read::hotspot::unified::message::without_notes;
use crate::read::hotspot::vocabulary;

/// What G1 writes between `Pause Young` and the cause.
const G1_YOUNG_PAUSES: [&str; 5] =
    ["Normal", "Concurrent Start", "Concurrent End", "Prepare Mixed", "Mixed"];

#[derive(Clone, Copy, Debug)]
pub struct Title {
    pub name: NameId,
    pub kind: CollectionKind,
    pub cause: Option<Cause>,
    pub evacuation_failed: bool,
    /// The collector that alone uses these words.
    pub collector: Option<Collector>,
    /// Whether it is the young collection that CMS can run inside its remark.
    pub before_remark: bool,
    /// Whether it speaks for its whole collection, not for one phase of it.
    pub names_collection: bool,
    /// Shenandoah starts on the old generation in a cycle that began as a young one.
    pub of_old_generation: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Cause {
    pub name: NameId,
    pub trigger: Trigger,
}

impl Cause {
    pub fn new(text: &str, names: &mut Interner<NameId>) -> Self {
        Self { name: names.intern(text), trigger: vocabulary::trigger(text) }
    }

    /// Shenandoah's reasons are sentences with figures. Without those, equal reasons group.
    ///
    /// 17: `Free (5964K) is below minimum threshold (13107K)`, `Learning 2 of 5. Free (…`
    pub fn from_trigger(sentence: &str, names: &mut Interner<NameId>) -> Self {
        let mut words = String::new();
        let mut rest = sentence;
        while let Some((before, group, after)) = first_group(rest) {
            words.push_str(before);
            if !group.contains(|c: char| c.is_ascii_digit()) {
                words.extend([" (", group, ")"]);
            }
            rest = after;
        }
        words.push_str(rest);
        let clause = words.split(|c: char| c.is_ascii_digit() || c == ',').next().unwrap_or("");
        Self::new(clause.trim_ascii_end().trim_end_matches(" of"), names)
    }
}

impl Title {
    /// Reads `Pause Young (Normal) (G1 Evacuation Pause) (Evacuation Failure: Allocation)`.
    pub fn new(text: &str, names: &mut Interner<NameId>) -> Self {
        let head = first_group(text).map_or(text, |(head, ..)| head);
        let has_cause = head.ends_with(" Collection")
            || matches!(head, "Pause Young" | "Pause Mixed" | "Pause Full" | "Pause Initial Mark");
        let mut name = if has_cause { head } else { without_notes(text) }.to_owned();
        let (mut cause, mut evacuation_failed, mut rest) = (None, false, text);
        while let Some((_, group, after)) = first_group(rest).filter(|_| has_cause) {
            if group.starts_with("Evacuation Failure") {
                // A region that was only pinned did not run out of room.
                evacuation_failed = !group.ends_with(": Pinned");
            } else if G1_YOUNG_PAUSES.contains(&group) {
                name.extend([" (", group, ")"]);
            } else {
                cause = Some(group);
            }
            rest = after;
        }
        // G1 in JDK 9 and 10 calls a young pause that; CMS's has no cause.
        let starts_marking = head == "Pause Initial Mark" && cause.is_some();
        let kind = if starts_marking { CollectionKind::Young } else { vocabulary::kind(&name) };
        let is_phase = matches!(kind, CollectionKind::Concurrent | CollectionKind::ConcurrentYoung);
        Self {
            name: names.intern(&name),
            kind,
            cause: cause.map(|cause| Cause::new(cause, names)),
            evacuation_failed,
            collector: collector(&name, cause),
            before_remark: cause == Some("CMS Final Remark"),
            names_collection: !is_phase
                || head.ends_with(" Collection")
                || head.ends_with(" Cycle"),
            of_old_generation: name.contains("(Old)"),
        }
    }

    /// Whether its pause is a whole collection.
    pub fn stands_alone(&self) -> bool {
        matches!(self.kind, CollectionKind::Young | CollectionKind::Mixed | CollectionKind::Full)
    }
}

fn collector(name: &str, cause: Option<&str>) -> Option<Collector> {
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    if has(&["Pause Mark ", "Pause Relocate ", " Collection"]) {
        Some(Collector::Zgc)
    } else if has(&["Pause Init ", "Pause Final ", "Pause Degenerated"]) {
        Some(Collector::Shenandoah)
    } else if has(&["Pause Young (", "Pause Mixed", "Pause Cleanup"]) {
        Some(Collector::G1)
    } else if name == "Pause Initial Mark" {
        Some(if cause.is_some() { Collector::G1 } else { Collector::Cms })
    } else {
        cause.and_then(vocabulary::collector)
    }
}

/// The text before the first parentheses, in them and after them. They nest: `(System.gc())`.
pub fn first_group(text: &str) -> Option<(&str, &str, &str)> {
    let open = text.find('(')?;
    let mut depth = 0_usize;
    let length = text[open..].bytes().position(|byte| {
        depth = depth + usize::from(byte == b'(') - usize::from(byte == b')');
        depth == 0
    })?;
    Some((
        text[..open].trim_ascii_end(),
        &text[open + 1..open + length],
        &text[open + length + 1..],
    ))
}
