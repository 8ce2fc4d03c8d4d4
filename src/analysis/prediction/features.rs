//! What is known of a pause when it begins. The forecasters see nothing else of it.

use crate::model::{Collection, CollectionKind, Copying, NameId, Nanos};

pub const FEATURES: usize = 7;

/// The numbers are scaled so that a difference of 1 is a large one: most are logarithms.
#[derive(Clone, Copy, Debug)]
pub struct Features {
    pub kind: NameId,
    pub values: [Option<f64>; FEATURES],
}

/// Remembers what earlier pauses add to the features.
#[derive(Default)]
pub struct FeatureHistory {
    /// The logarithm of the share that survived the latest young pause.
    survival: Option<f64>,
    fullest_heap: u64,
}

impl FeatureHistory {
    /// The features of the next pause. What it goes on to do reaches only later ones.
    pub fn features(
        &mut self,
        kind: NameId,
        young: Option<&Collection>,
        copying: Option<&Copying>,
    ) -> Features {
        // Another collection's figures may be settled only at its end, after its pauses began.
        let Some(collection) = young else { return Features { kind, values: [None; FEATURES] } };
        let mixed = collection.kind == CollectionKind::Mixed;
        let copying = copying.cloned().unwrap_or_default();
        let heap = collection.heap.map(|heap| heap.before).filter(|&bytes| bytes > 0);
        self.fullest_heap = self.fullest_heap.max(heap.unwrap_or(0));
        let log = |size: Option<u64>| size.filter(|&size| size > 0).map(|size| (size as f64).ln());
        let values = [
            Some(f64::from(mixed)),
            log(copying.eden),
            log(copying.young_before),
            copying.old_regions.map(|count| (count as f64).ln_1p()),
            copying.predicted_pause.map(log_time),
            heap.map(|bytes| 2.0 * bytes as f64 / self.fullest_heap as f64),
            self.survival,
        ];
        if !mixed && let Some((copied, young)) = log(copying.copied).zip(log(copying.young_before))
        {
            self.survival = Some(copied - young);
        }
        Features { kind, values }
    }
}

/// Pauses vary by factors, so they are compared by their logarithms. Logs round some to zero.
pub fn log_time(time: Nanos) -> f64 {
    time.max(Nanos::from_micros(1)).as_f64().ln()
}
