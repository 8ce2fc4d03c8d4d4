//! A runtime's own model of a young pause: marking, copying, remembered sets, updating references
//! and promotion, each predicted from a decaying sequence of its own. `docs/models.md` names it.
//!
//! Times are in microseconds and eden is in regions. A sample that would divide by zero is skipped.

/// What it costs to promote one region whole.
const PROMOTION_TIME: f64 = 50.0;

/// A mean and variance in which each sample weighs 0.3.
#[derive(Clone, Copy, Debug, Default)]
pub struct DecayingSequence {
    mean: Option<f64>,
    variance: f64,
}

impl DecayingSequence {
    pub fn add(&mut self, sample: f64) {
        let mean = self.mean.get_or_insert(sample);
        let step = sample - *mean;
        *mean += 0.3 * step;
        self.variance = 0.7 * (self.variance + 0.3 * step * step);
    }

    pub fn mean(&self) -> Option<f64> {
        self.mean
    }

    /// The mean, and half a deviation more.
    pub fn predict(&self) -> Option<f64> {
        self.mean.map(|mean| mean + 0.5 * self.variance.sqrt())
    }

    fn or_zero(&self) -> f64 {
        self.predict().unwrap_or(0.0)
    }

    fn add_ratio(&mut self, amount: Option<f64>, per: Option<f64>) {
        if let Some((amount, per)) = amount.zip(per).filter(|&(_, per)| per > 0.0) {
            self.add(amount / per);
        }
    }

    /// How long `amount` takes at this rate.
    fn time_for(&self, amount: f64) -> f64 {
        self.predict().filter(|&rate| rate > 0.0).map_or(0.0, |rate| amount / rate)
    }
}

/// One young or mixed collection.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sample {
    pub mixed: bool,
    /// The time for which the program ran since eden was last emptied.
    pub between: Option<f64>,
    pub eden: f64,
    /// Of `eden`, the regions promoted whole.
    pub promoted: f64,
    pub old_regions: f64,
    pub objects: Option<f64>,
    pub bytes: Option<f64>,
    pub scan: Option<f64>,
    pub marking: Option<f64>,
    pub evacuation: Option<f64>,
    pub update: f64,
    pub pause: f64,
}

/// The parts of a young pause.
#[derive(Clone, Copy, Debug)]
pub struct Parts {
    pub marking: f64,
    pub copying: f64,
    pub scan: f64,
    pub update: f64,
    pub promotion: f64,
}

#[derive(Clone, Debug, Default)]
pub struct Components {
    /// Regions a microsecond.
    pub allocation: DecayingSequence,
    /// Objects and bytes that survive in each compacted region.
    pub live: DecayingSequence,
    pub copied: DecayingSequence,
    /// Bytes and objects a microsecond.
    pub copy_rate: DecayingSequence,
    pub mark_rate: DecayingSequence,
    pub update: DecayingSequence,
    /// The share of eden promoted whole.
    pub promotion: DecayingSequence,
    pub error: DecayingSequence,
    /// For each region collected.
    pub scan: DecayingSequence,
    /// Live bytes in each old region collected, which a log gives only by subtraction.
    pub old_bytes: DecayingSequence,
}

impl Components {
    /// The order matters: the error is taken once the other sequences hold the sample.
    pub fn update(&mut self, sample: &Sample) {
        self.allocation.add_ratio(Some(sample.eden), sample.between);
        if sample.mixed {
            let young = self.compacted(sample.eden) * self.copied.mean().unwrap_or(0.0);
            let old = sample.bytes.map(|bytes| (bytes - young).max(0.0));
            self.old_bytes.add_ratio(old, Some(sample.old_regions));
        } else {
            self.update_young(sample);
        }
        self.scan.add_ratio(sample.scan, Some(sample.eden + sample.old_regions));
    }

    fn update_young(&mut self, sample: &Sample) {
        let compacted = sample.eden - sample.promoted;
        self.live.add_ratio(sample.objects, Some(compacted));
        self.copied.add_ratio(sample.bytes, Some(compacted));
        if compacted > 0.0 {
            let copying = sample.evacuation.map(|time| time - PROMOTION_TIME * sample.promoted);
            self.copy_rate.add_ratio(sample.bytes, copying);
        }
        self.mark_rate.add_ratio(sample.objects, sample.marking);
        self.update.add(sample.update);
        self.promotion.add_ratio(Some(sample.promoted), Some(sample.eden));
        self.error.add(sample.pause - self.young(sample.eden));
    }

    /// Without a copying rate, nothing would tie the pause to the size of eden.
    pub fn is_ready(&self) -> bool {
        self.copy_rate.mean().is_some()
    }

    pub fn promoted_share(&self) -> f64 {
        self.promotion.or_zero().min(1.0)
    }

    fn compacted(&self, eden: f64) -> f64 {
        eden - self.promoted_share() * eden
    }

    pub fn parts(&self, eden: f64) -> Parts {
        let compacted = self.compacted(eden);
        Parts {
            marking: self.mark_rate.time_for(compacted * self.live.or_zero()),
            copying: self.copy_rate.time_for(compacted * self.copied.or_zero()),
            scan: eden * self.scan.or_zero(),
            update: self.update.or_zero(),
            promotion: PROMOTION_TIME * (self.promoted_share() * eden).floor(),
        }
    }

    /// A young pause, before the error term.
    pub fn young(&self, eden: f64) -> f64 {
        let Parts { marking, copying, scan, update, promotion } = self.parts(eden);
        (marking + copying + scan + update + promotion).floor()
    }

    pub fn error(&self) -> f64 {
        self.error.or_zero().trunc()
    }

    /// A young pause with the error term.
    pub fn pause(&self, eden: f64) -> f64 {
        self.young(eden) + self.error()
    }

    /// What one old region adds to a pause.
    pub fn old(&self, bytes: f64, objects: f64) -> f64 {
        let moving = self.mark_rate.time_for(objects) + self.copy_rate.time_for(bytes);
        (moving + self.scan.or_zero()).floor()
    }

    /// The live bytes and the cost of an old region like those collected so far, or else of a
    /// full one. Its objects are taken to be the size of the young ones.
    pub fn usual_old_region(&self, region_size: f64) -> (f64, f64) {
        let bytes = self.old_bytes.predict().map_or(region_size, |bytes| bytes.min(region_size));
        let objects = self.live.or_zero() * self.copied.time_for(bytes);
        (bytes, self.old(bytes, objects))
    }
}
