//! The lines that give a collection's sizes, and what G1 expected of it.

use super::settings;
use crate::model::Nanos;
use crate::read::hotspot::event::{Event, Figure, Space};
use crate::read::hotspot::measures::Change;
use crate::read::hotspot::vocabulary;
use crate::read::text::Scanner;

/// A line of the form `Name: figures`, or one of G1's plans.
pub fn read(text: &str) -> Option<Event<'_>> {
    if text.starts_with("Add") || text.starts_with("Start ") || text.starts_with("Finish ") {
        return plan(text).map(Event::Figure);
    }
    let colon = memchr::memchr(b':', text.as_bytes())?;
    let (name, mut value) = (&text[..colon], Scanner(text[colon + 1..].trim_ascii_start()));
    let figure = match name {
        // ZGC 17: Max Capacity: 128M(100%)
        "Max Capacity" | "Soft Max Capacity" => return settings::read(text).map(Event::Setting),
        "Eden regions" => regions(Space::Eden, value)?,
        "Survivor regions" => regions(Space::Survivor, value)?,
        "Old regions" => regions(Space::Old, value)?,
        "Metaspace" => metaspace(value)?,
        // 17: MMU target violated: 201.0ms (200.0ms/201.0ms)
        "MMU target violated" => Figure::PauseGoal(Scanner::after(value.0, "(")?.duration()?),
        "Humongous regions" => regions(Space::Humongous, value)?,
        // 25: Evacuation Targets: YOUNG: 843K, PROMOTE: 203K, OLD: 0B, TOTAL: 1046K
        "Evacuation Targets" => {
            let size = |name| Scanner::after(value.0, name)?.size();
            Figure::Evacuated { copied: size("TOTAL:")?, promoted: size("PROMOTE:")? }
        }
        // 21: DefNew: 26240K(29504K)->3263K(29504K) Eden: 26240K(26240K)->0K(26240K) From: …
        _ => match Change::take(&mut value) {
            Some(change) => {
                generation(name, change, value.word(" Eden: ").and_then(Scanner::size))?
            }
            None => heap_table(name, Scanner(&text[colon + 1..]))?,
        },
    };
    Some(Event::Figure(figure))
}

/// 17: `Eden regions: 4->0(3)`
fn regions(space: Space, mut value: Scanner) -> Option<Figure> {
    Some(Figure::Regions { space, before: value.integer()?, after: value.word("->")?.integer()? })
}

/// 17: `Metaspace: 208K(384K)->218K(384K) NonClass: …`; ZGC: `Metaspace: 5M used, 6M committed, …`
pub fn metaspace(mut value: Scanner) -> Option<Figure> {
    let unchanged = |used| Change { before: used, after: used, capacity: None };
    Change::take(&mut value).or_else(|| value.size().map(unchanged)).map(Figure::Metadata)
}

/// One generation of Serial, Parallel or CMS, in either log format.
pub fn generation(name: &str, change: Change, eden: Option<u64>) -> Option<Figure> {
    if name.contains("Perm") || name == "Metaspace" {
        return Some(Figure::Metadata(change));
    }
    let collector = vocabulary::collector(name)?;
    let young = name.contains("New") || name.contains("Young");
    Some(Figure::Generation { collector, young, change, eden })
}

/// A row of ZGC's heap table. The columns are mark start, mark end, relocate start, relocate end.
///
/// 17: `Allocated:         -          0M (0%)          0M (0%)         30M (23%)       -      -`
pub fn heap_table(name: &str, value: Scanner) -> Option<Figure> {
    let column = |index: usize| {
        let mut cells = value.0.split_ascii_whitespace().filter(|cell| !cell.starts_with('('));
        Scanner(cells.nth(index)?).size()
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
    let mut rest = Scanner(text);
    while let Some(mut term) = Scanner::after(rest.0, "predicted ") {
        rest = term;
        let names = ["base", "eden", "young region", "old region", "old", "initial"];
        let named = names.iter().any(|name| term.word(name).is_some());
        if let Some(time) = term.word(" time: ").filter(|_| named).and_then(Scanner::duration) {
            *predicted.get_or_insert(Nanos::ZERO) += time;
        }
    }
    let predicted = predicted?;
    let chosen = Scanner::after(text, ". Initial:").or_else(|| Scanner::after(text, ". old:"));
    let old_regions = chosen.and_then(|mut count| count.integer());
    Some(Figure::Plan { predicted, old_regions, goal: pause_goal(text) })
}

/// 8 to 25, in a plan: `target pause time: 200.00ms`
pub fn pause_goal(text: &str) -> Option<Nanos> {
    Scanner::after(text, "target pause time:")?.duration()
}
