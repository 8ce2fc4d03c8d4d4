//! What is known of a pause when it begins. The forecasters see nothing else of it.

use crate::model::{Collection, CollectionKind, NameId, Nanos};

pub const CLUES: usize = 7;

/// The numbers are scaled so that a difference of 1 is a large one: most are logarithms.
#[derive(Clone, Copy, Debug)]
pub struct Clues {
    pub kind: NameId,
    pub values: [Option<f64>; CLUES],
}

/// Remembers what earlier pauses add to the clues.
#[derive(Default)]
pub struct Witness {
    /// The logarithm of the share that survived the latest young pause.
    survival: Option<f64>,
    fullest_heap: u64,
}

impl Witness {
    /// The clues to the next pause. What it goes on to do reaches only later ones.
    pub fn clues(&mut self, kind: NameId, collection: Option<&Collection>) -> Clues {
        // A concurrent cycle's figures are settled at its end, after its pauses began.
        let is_one_pause = |collection: &&Collection| {
            matches!(collection.kind, CollectionKind::Young | CollectionKind::Mixed)
        };
        let Some(collection) = collection.filter(is_one_pause) else {
            return Clues { kind, values: [None; CLUES] };
        };
        let mixed = collection.kind == CollectionKind::Mixed;
        let copying = collection.copying.as_deref().cloned().unwrap_or_default();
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
        Clues { kind, values }
    }
}

/// Pauses vary by factors, so they are compared by their logarithms. Logs round some to zero.
pub fn log_time(time: Nanos) -> f64 {
    time.max(Nanos::from_micros(1)).as_f64().ln()
}
