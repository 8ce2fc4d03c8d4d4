//! The many optional figures of a collection. Sizes are bytes; what a file omits is `None`.

use serde::{Deserialize, Serialize};

use super::{DetailsId, HeapChange, Nanos};

/// What detailed logs add to a collection.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Details {
    pub copying: Option<Copying>,
    pub generations: Generations,
}

/// Bytes in use in each part of the memory. No byte is in two of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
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

/// The details of a track's collections.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DetailsTable(Vec<Details>);

impl DetailsTable {
    /// Gives the value for a collection's `details` field.
    pub fn add(&mut self, details: &Details) -> Option<DetailsId> {
        (*details != Details::default()).then(|| {
            self.0.push(details.clone());
            (self.0.len() - 1).into()
        })
    }

    pub(super) fn get(&self, id: DetailsId) -> Details {
        self.0[id.index()].clone()
    }
}
