//! What the words of a pause or cycle tell: its name, its cause and its kind.

use rustc_hash::FxHashMap;

use super::context::Context;
use crate::model::{CollectionKind, Collector, EvacuationFailure, Interner, NameId, Trigger};
use crate::read::hotspot::event::Generation;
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
    pub evacuation_failure: Option<EvacuationFailure>,
    /// Whether it is the young collection that CMS can run inside its remark.
    pub before_remark: bool,
    /// Whether it names its whole collection, not one phase of it.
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

/// A log has few titles and repeats them, so each is worked out once. By generation, none first.
#[derive(Clone, Default)]
pub struct Titles([FxHashMap<Box<str>, Title>; 4]);

impl Titles {
    pub fn get(
        &mut self,
        context: &mut Context,
        text: &str,
        generation: Option<Generation>,
    ) -> Title {
        let known = &mut self.0[generation.map_or(0, |generation| generation as usize + 1)];
        if let Some(&title) = known.get(text) {
            return title;
        }
        let names = &mut context.track.names;
        let mut title = Title::new(text, names);
        let mut collector = collector(&names[title.name], title.cause.map(|it| &*names[it.name]));
        // ZGC's generations work at the same time, under the same names.
        if let Some(generation) = generation {
            let age = if generation == Generation::Old { "Old" } else { "Young" };
            title.name = names.intern(&format!("{age}: {}", names[title.name]));
            collector = Some(Collector::Zgc);
            if generation == Generation::YoungAlone {
                title.kind = CollectionKind::ConcurrentYoung;
            }
        }
        if vocabulary::is_of_native_image(text) {
            (context.track.settings.native_image, collector) = (true, Some(Collector::Serial));
        }
        context.seen.generations |= generation.is_some()
            || ["Major ", "Minor ", "(Young)", "(Global)"].iter().any(|word| text.contains(word));
        collector.into_iter().for_each(|collector| context.infer_collector(collector));
        known.insert(text.into(), title);
        title
    }
}

impl Title {
    /// Reads `Pause Young (Normal) (G1 Evacuation Pause) (Evacuation Failure: Allocation)`.
    fn new(text: &str, names: &mut Interner<NameId>) -> Self {
        let head = first_group(text).map_or(text, |(head, ..)| head);
        let has_cause = head.ends_with(" Collection")
            || head.ends_with("Incremental GC")
            || head.ends_with("Full GC")
            || matches!(head, "Pause Young" | "Pause Mixed" | "Pause Full" | "Pause Initial Mark");
        let mut name = if has_cause { head } else { without_notes(text) }.to_owned();
        let (mut cause, mut evacuation_failure, mut rest) = (None, None, text);
        while let Some((_, group, after)) = first_group(rest).filter(|_| has_cause) {
            if group.starts_with("Evacuation Failure") {
                evacuation_failure = Some(match group.ends_with(": Pinned") {
                    true => EvacuationFailure::Pinned,
                    false => EvacuationFailure::OutOfSpace,
                });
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
            evacuation_failure,
            before_remark: cause == Some("CMS Final Remark"),
            names_collection: !is_phase
                || head.ends_with(" Collection")
                || head.ends_with(" Cycle"),
            of_old_generation: name.contains("(Old)"),
        }
    }

    pub fn is_whole_collection(&self) -> bool {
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
