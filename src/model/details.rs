//! The many optional figures of a collection. Sizes are bytes; what a file omits is `None`.

use serde::{Deserialize, Serialize};

use super::{DetailsId, HeapChange, Nanos};

/// What detailed logs add to a collection.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Details {
    pub copying: Option<Copying>,
    pub generations: Generations,
}

/// Bytes in use in each part of the memory. No byte is in two of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Generations {
    /// Eden and the survivors.
    pub young: Option<HeapChange>,
    pub old: Option<HeapChange>,
    /// Humongous regions, or a large object space. Where it is not logged, it is part of `old`.
    pub large_objects: Option<HeapChange>,
    /// Metaspace or the permanent generation, which lie outside the heap.
    pub metadata: Option<HeapChange>,
}

/// What a collection that moves objects did: the inputs of the pause model and of the rates.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Copying {
    /// The size of a region, where the heap has regions.
    pub region_size: Option<u64>,
    /// Eden bytes collected.
    pub eden: Option<u64>,
    /// Bytes in the young generation beforehand, earlier survivors included.
    pub young_before: Option<u64>,
    /// Old regions collected along with eden.
    pub old_regions: Option<u64>,
    /// Eden regions promoted whole, without copying.
    pub regions_promoted: Option<u64>,
    pub copied: Option<u64>,
    /// Bytes that moved to the old generation.
    pub promoted: Option<u64>,
    pub live_objects: Option<u64>,
    pub marking_time: Option<Nanos>,
    pub evacuation_time: Option<Nanos>,
    /// Time scanning remembered sets.
    pub scan_time: Option<Nanos>,
    /// Time updating references. `None` where that is only known as the rest of the pause.
    pub update_time: Option<Nanos>,
    /// What the runtime itself expected of the pause.
    pub predicted_pause: Option<Nanos>,
}

/// The details of a track's collections, packed: a million of them must fit in a few megabytes.
///
/// An entry is a bit mask of the figures that it has, then each as a variable-length integer. Most
/// are whole KiB or MiB, so the two low bits hold a power of 1024 that was divided out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DetailsTable(pub(super) Vec<u8>);

const FIGURES: usize = 21;
/// Stands for the same value as the figure before.
const REPEATED: u64 = 3;

impl DetailsTable {
    /// Gives the value for a collection's `details` field.
    pub fn add(&mut self, details: &Details) -> Option<DetailsId> {
        let figures = details.figures();
        let mask = figures.iter().rfold(0_u64, |mask, it| mask << 1 | u64::from(it.is_some()));
        let offset =
            Some(self.0.len()).filter(|&offset| mask != 0 && offset < u32::MAX as usize)?;
        postcard::to_io(&mask, &mut self.0).ok()?;
        let mut previous = None;
        for &figure in figures.iter().flatten() {
            let power = (figure.trailing_zeros() / 10).min(2);
            let packed = match previous.replace(figure) == Some(figure) {
                true => REPEATED,
                false => (figure >> (10 * power)).saturating_mul(4) | u64::from(power),
            };
            postcard::to_io(&packed, &mut self.0).ok()?;
        }
        Some(offset.into())
    }

    pub(super) fn get(&self, id: DetailsId) -> Details {
        let mut bytes = self.0.get(id.index()..).unwrap_or_default();
        let mut next = || {
            let value: u64;
            (value, bytes) = postcard::take_from_bytes(bytes).ok()?;
            Some(value)
        };
        let mask = next().unwrap_or(0);
        let mut previous = 0;
        Details::from_figures(std::array::from_fn(|index| {
            let packed = (mask >> index & 1 == 1).then(&mut next)??;
            if packed != REPEATED {
                previous = (packed >> 2) << (10 * (packed & 3));
            }
            Some(previous)
        }))
    }
}

impl Details {
    fn figures(&self) -> [Option<u64>; FIGURES] {
        let Generations { young, old, large_objects, metadata } = self.generations;
        let mut figures = [None; FIGURES];
        let (sizes, rest) = figures.split_at_mut(8);
        for (pair, change) in sizes.chunks_mut(2).zip([young, old, large_objects, metadata]) {
            pair.copy_from_slice(&[change.map(|it| it.before), change.map(|it| it.after)]);
        }
        if let Some(mut copying) = self.copying.clone() {
            let (counts, times) = copying.fields();
            rest[..8].copy_from_slice(&counts.map(|count| *count));
            rest[8..].copy_from_slice(&times.map(|time| time.map(|time| time.0)));
        }
        figures
    }

    fn from_figures(figures: [Option<u64>; FIGURES]) -> Self {
        let mut figures = figures.into_iter();
        let mut next = || figures.next().flatten();
        let [young, old, large_objects, metadata] = std::array::from_fn(|_| {
            next().zip(next()).map(|(before, after)| HeapChange { before, after })
        });
        let mut copying = Copying::default();
        let (counts, times) = copying.fields();
        counts.into_iter().for_each(|count| *count = next());
        times.into_iter().for_each(|time| *time = next().map(Nanos));
        let copying = (copying != Copying::default()).then_some(copying);
        Self { copying, generations: Generations { young, old, large_objects, metadata } }
    }
}

impl Copying {
    /// Names every field, so that a new one cannot be left out of the table.
    fn fields(&mut self) -> ([&mut Option<u64>; 8], [&mut Option<Nanos>; 5]) {
        let Self {
            region_size,
            eden,
            young_before,
            old_regions,
            regions_promoted,
            copied,
            promoted,
            live_objects,
            marking_time,
            evacuation_time,
            scan_time,
            update_time,
            predicted_pause,
        } = self;
        (
            [
                region_size,
                eden,
                young_before,
                old_regions,
                regions_promoted,
                copied,
                promoted,
                live_objects,
            ],
            [marking_time, evacuation_time, scan_time, update_time, predicted_pause],
        )
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::model::seeded())]

        #[test]
        fn details_come_back_as_they_were_added(
            figures in prop::array::uniform21(prop::option::of((prop_oneof![0..2_u64, 0..5000_u64], 0..48_u32))),
        ) {
            let details = Details::from_figures(figures.map(|it| it.map(|(n, shift)| n << shift)));
            let mut table = DetailsTable(vec![0xff; 3]);
            let id = table.add(&details);
            prop_assert_eq!(id.map(|id| table.get(id)).unwrap_or_default(), details);
        }
    }
}
