//! G1's humongous objects: those of more than half a region, which go straight to old regions.

use bytesize::MIB;

use super::sizes::{heap_of, heap_up_to, present_heap};
use super::{is_from, size};
use crate::model::{Collection, Size, Trigger};
use crate::runtimes::case::{MORE_ROOM, round_up};
use crate::runtimes::{Case, Treatment};

/// G1 needs about this many regions to divide among its generations.
const LEAST_REGIONS: u64 = 32;

pub fn humongous_objects(case: &Case<'_>) -> Treatment {
    let track = case.selection.track;
    let largest = if is_from(track, 18) { 512 * MIB } else { 32 * MIB };
    let treatment = present_heap(case).and_then(|heap| {
        // G1's own choice, where the file does not give it.
        let default = (heap / 2048).next_power_of_two().clamp(MIB, 32 * MIB);
        let region = track.settings.region_size.unwrap_or(default).clamp(MIB, largest);
        // An object of unknown size is above half a region.
        let object = largest_object(case, region);
        let needed = object.unwrap_or(region).saturating_mul(2).checked_next_power_of_two()?;
        if needed <= largest {
            // One region in common may mean mixed sizes.
            let least = region * if object.is_some() { 4 } else { 8 };
            return Some(larger_regions(case, heap, region, needed.max(least).min(largest)));
        }
        let why = format!(
            "Regions are {}, and at most {} on this JDK, so these objects stay humongous. A larger \
             heap only makes the collections rarer.",
            Size(region),
            Size(largest)
        );
        Some(heap_up_to(case, round_up(heap.saturating_mul(MORE_ROOM)))?.and(why))
    });
    (treatment.unwrap_or_default())
        .and("Splitting or reusing the large arrays removes the cause.")
        .titled("Humongous allocations set off collections")
}

fn larger_regions(case: &Case<'_>, heap: u64, region: u64, new: u64) -> Treatment {
    let reason = format!(
        "Objects above {}, half a region, are humongous. Up to {} they would be collected young.",
        Size(region / 2),
        Size(new / 2)
    );
    let larger = Some(new * LEAST_REGIONS).filter(|&needed| needed > heap);
    let profile = crate::runtimes::of(case.selection.track);
    Treatment::set([format!("-XX:G1HeapRegionSize={}", size(new))], reason)
        .also_set(larger.into_iter().flat_map(|size| profile.spell(&heap_of(size))))
        .expecting(None, Some(larger.map_or(0, |size| size - heap)))
}

/// A bound on the objects' size. Logs give only the regions that they fill, but where they are of
/// one size, each collection frees a multiple of it.
fn largest_object(case: &Case<'_>, region: u64) -> Option<u64> {
    let track = case.selection.track;
    let freed = |it: &Collection| {
        let change = track.details(it).generations.large_objects?;
        Some(change.before.saturating_sub(change.after) / region).filter(|&count| count > 0)
    };
    let set_off = case.selection.collections().iter().filter(|it| it.trigger == Trigger::Humongous);
    set_off.filter_map(freed).reduce(common_divisor).map(|count| count.saturating_mul(region))
}

fn common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { common_divisor(b, a % b) }
}
