//! The lines that give a collection's sizes, and what G1 expected of it.

use crate::model::Nanos;
use crate::read::hotspot::event::{Event, Figure, Space};
use crate::read::hotspot::scan::{Change, Scan};
use crate::read::hotspot::vocabulary;

/// A line of the form `Name: figures`, or one of G1's plans.
pub fn read(text: &str) -> Option<Event<'_>> {
    if text.starts_with("Add") || text.starts_with("Start ") || text.starts_with("Finish ") {
        return plan(text).map(Event::Figure);
    }
    let colon = memchr::memchr(b':', text.as_bytes())?;
    let (name, mut value) = (&text[..colon], Scan(text[colon + 1..].trim_ascii_start()));
    let figure = match name {
        "Eden regions" => regions(Space::Eden, value)?,
        "Survivor regions" => regions(Space::Survivor, value)?,
        "Old regions" => regions(Space::Old, value)?,
        "Humongous regions" => regions(Space::Humongous, value)?,
        // 25: Evacuation Targets: YOUNG: 843K, PROMOTE: 203K, OLD: 0B, TOTAL: 1046K
        "Evacuation Targets" => {
            let size = |name| Scan::after(value.0, name)?.size();
            Figure::Evacuated { copied: size("TOTAL:")?, promoted: size("PROMOTE:")? }
        }
        // 21: DefNew: 26240K(29504K)->3263K(29504K) Eden: 26240K(26240K)->0K(26240K) From: …
        _ => match value.change() {
            Some(change) => generation(name, change, value.word(" Eden: ").and_then(Scan::size))?,
            None => heap_table(name, Scan(&text[colon + 1..]))?,
        },
    };
    Some(Event::Figure(figure))
}

/// 17: `Eden regions: 4->0(3)`
fn regions(space: Space, mut value: Scan) -> Option<Figure> {
    Some(Figure::Regions { space, before: value.integer()?, after: value.word("->")?.integer()? })
}

/// One generation of Serial, Parallel or CMS, in either log format.
pub fn generation(name: &str, change: Change, eden: Option<u64>) -> Option<Figure> {
    let collector = vocabulary::collector(name).filter(|_| !name.contains("Perm"))?;
    let young = name.contains("New") || name.contains("Young");
    Some(Figure::Generation { collector, young, before: change.before, after: change.after, eden })
}

/// A row of ZGC's heap table. The columns are mark start, mark end, relocate start, relocate end.
///
/// 17: `Allocated:         -          0M (0%)          0M (0%)         30M (23%)       -      -`
pub fn heap_table(name: &str, value: Scan) -> Option<Figure> {
    let column = |index: usize| {
        let mut cells = value.0.split_ascii_whitespace().filter(|cell| !cell.starts_with('('));
        Scan(cells.nth(index)?).size()
    };
    Some(match name {
        "Capacity" => Figure::Capacity(column(3)?),
        "Used" => Figure::Used { at_start: column(0)?, at_end: column(3)? },
        "Live" => Figure::Live(column(1)?),
        "Allocated" => Figure::Allocated(column(3)?),
        "Promoted" => Figure::Promoted(column(3)?),
        "Compacted" => Figure::Compacted(column(3)?),
        _ => return None,
    })
}

/// G1 predicts a pause in terms, over several lines that differ by JDK.
///
/// 11: `Start choosing CSet. pending cards: 0 predicted base time: 10.00ms remaining time: …`
/// 11: `Finish choosing CSet. old: 0 regions, predicted old region time: 0.00ms, time remaining: …`
/// 17: `Added young regions to CSet. Eden: 2 regions, Survivors: 0 regions, predicted eden time:
/// 25.97ms, predicted base time: 10.00ms, …`
/// 21: `Finish adding marking candidates to collection set. Initial: 4, optional: 0, predicted
/// initial time: 5.98ms, …`
fn plan(text: &str) -> Option<Figure> {
    let mut predicted = None;
    let mut rest = Scan(text);
    while let Some(mut term) = Scan::after(rest.0, "predicted ") {
        rest = term;
        let names = ["base", "eden", "young region", "old region", "old", "initial"];
        let named = names.iter().any(|name| term.word(name).is_some());
        if let Some(time) = term.word(" time: ").filter(|_| named).and_then(Scan::duration) {
            *predicted.get_or_insert(Nanos::ZERO) += time;
        }
    }
    let predicted = predicted?;
    let chosen = Scan::after(text, ". Initial:").or_else(|| Scan::after(text, ". old:"));
    Some(Figure::Plan { predicted, old_regions: chosen.and_then(|mut count| count.integer()) })
}
