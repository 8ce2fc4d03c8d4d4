//! The component model in a track's own units: the next young pause, and what it is made of.

use serde::Serialize;
use utoipa::ToSchema;

use super::components::{Components, Sample};
use super::eden::EdenEstimate;
use crate::model::{CollectionKind, Copying, Nanos};

/// The unit of eden where the heap has no regions.
const NOMINAL_REGION: u64 = 256 * 1024;
/// What each pause leaves of the earlier ones' weight in the sustained allocation rate.
const DECAY: f64 = 0.97;

/// The component model at the end of the range.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ComponentModel {
    /// Eden is sized in these steps.
    pub region_bytes: u64,
    pub smallest_eden_bytes: u64,
    pub largest_eden_bytes: u64,
    /// Recent eden over the time that it took to fill.
    pub allocation_bytes_per_ms: Option<f64>,
    /// The model's own prediction. It averages ratios, so two pauses close together carry it far too high.
    pub peak_allocation_bytes_per_ms: Option<f64>,
    pub copying_bytes_per_ms: Option<f64>,
    pub marking_objects_per_ms: Option<f64>,
    /// Bytes copied for each byte of eden that is compacted.
    pub copied_share: Option<f64>,
    /// The share of eden that is promoted in whole regions.
    pub promoted_share: f64,
    pub old_region: Option<OldRegionCost>,
    /// The next young pause, with eden as it was in the latest.
    pub present: EdenEstimate,
}

/// What each old region adds to a mixed pause.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub struct OldRegionCost {
    /// As in the mixed pauses so far; before any, the whole region.
    pub live_bytes: u64,
    pub cost_ns: Nanos,
}

/// The parts of a pause. One that the file does not time apart is unknown, and lies in the others.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub struct PauseBreakdown {
    pub marking_ns: Option<Nanos>,
    pub copying_ns: Nanos,
    pub remembered_sets_ns: Option<Nanos>,
    /// Updating references; where the file does not time that, all the rest of the pause.
    pub update_ns: Nanos,
    pub promotion_ns: Nanos,
    /// How far the parts have lately fallen short of the pause. It can be negative.
    pub error_ns: i64,
}

/// The model, and the sizes that it has learnt from.
#[derive(Default)]
pub struct PauseModel {
    components: Components,
    region_size: Option<u64>,
    seen: Option<EdenSeen>,
    /// Recent eden bytes, and the milliseconds that they took to fill.
    filled: (f64, f64),
}

#[derive(Clone, Copy)]
struct EdenSeen {
    smallest: u64,
    largest: u64,
    latest: u64,
}

impl PauseModel {
    pub fn unit(&self) -> u64 {
        self.region_size.unwrap_or(NOMINAL_REGION)
    }

    fn regions(&self, bytes: u64) -> f64 {
        bytes as f64 / self.unit() as f64
    }

    fn allocation_rate(&self) -> Option<f64> {
        let (bytes, time) = self.filled;
        Some(bytes / time).filter(|rate| rate.is_finite())
    }

    /// What the model expects of a collection, from its eden and old regions alone.
    pub fn expect(&self, copying: &Copying) -> Option<Nanos> {
        let eden = copying.eden.filter(|_| self.components.is_ready())?;
        let (_, old_region) = self.components.usual_old_region(self.unit() as f64);
        let old = copying.old_regions.unwrap_or(0) as f64 * old_region;
        Some(nanos(self.components.pause(self.regions(eden)) + old))
    }

    pub fn update(
        &mut self,
        kind: CollectionKind,
        copying: &Copying,
        pause: Nanos,
        between: Option<Nanos>,
    ) {
        let Some(eden @ 1..) = copying.eden else { return };
        self.region_size = self.region_size.or(copying.region_size.filter(|&size| size > 0));
        let mixed = kind == CollectionKind::Mixed;
        let timed = [copying.marking_time, copying.evacuation_time, copying.scan_time];
        let rest = pause - timed.into_iter().flatten().sum();
        self.components.update(&Sample {
            mixed,
            between: between.map(micros),
            eden: self.regions(eden),
            promoted: copying.regions_promoted.unwrap_or(0) as f64,
            old_regions: copying.old_regions.unwrap_or(0) as f64,
            objects: copying.live_objects.map(|count| count as f64),
            bytes: copying.copied.map(|bytes| bytes as f64),
            scan: copying.scan_time.map(micros),
            marking: copying.marking_time.map(micros),
            evacuation: copying.evacuation_time.map(micros),
            update: micros(copying.update_time.unwrap_or(rest)),
            pause: micros(pause),
        });
        if let Some(between) = between {
            let (bytes, time) = self.filled;
            self.filled = (DECAY * bytes + eden as f64, DECAY * time + between.as_millis_f64());
        }
        if !mixed {
            let (smallest, largest) = self
                .seen
                .map_or((eden, eden), |seen| (seen.smallest.min(eden), seen.largest.max(eden)));
            self.seen = Some(EdenSeen { smallest, largest, latest: eden });
        }
    }

    pub fn is_ready(&self) -> bool {
        self.seen.is_some() && self.components.is_ready()
    }

    pub fn model(&self) -> Option<ComponentModel> {
        let (seen, components, unit) =
            (self.seen.filter(|_| self.is_ready())?, &self.components, self.unit() as f64);
        let old_region = self.region_size.map(|_| components.usual_old_region(unit));
        Some(ComponentModel {
            region_bytes: self.unit(),
            smallest_eden_bytes: seen.smallest,
            largest_eden_bytes: seen.largest,
            allocation_bytes_per_ms: self.allocation_rate(),
            peak_allocation_bytes_per_ms: components
                .allocation
                .predict()
                .map(|rate| rate * unit * 1e3),
            copying_bytes_per_ms: components.copy_rate.predict().map(|rate| rate * 1e3),
            marking_objects_per_ms: components.mark_rate.predict().map(|rate| rate * 1e3),
            copied_share: components.copied.predict().map(|bytes| bytes / unit),
            promoted_share: components.promoted_share(),
            old_region: old_region.map(|(bytes, cost)| OldRegionCost {
                live_bytes: bytes as u64,
                cost_ns: nanos(cost),
            }),
            present: self.next_pause(seen.latest),
        })
    }

    fn next_pause(&self, eden_bytes: u64) -> EdenEstimate {
        let (regions, components) = (self.regions(eden_bytes), &self.components);
        // A negative error term must not cancel the fixed cost.
        let pause_ns = nanos(components.pause(regions).max(components.parts(regions).update));
        let interval_ns = self.allocation_rate().map(|rate| nanos(eden_bytes as f64 / rate * 1e3));
        let error_ns = ((micros(pause_ns) - components.young(regions)) * 1e3).round() as i64;
        EdenEstimate {
            eden_bytes,
            pause_ns,
            pause_low_ns: None,
            pause_high_ns: None,
            p90_ns: None,
            interval_ns,
            paused_share: interval_ns.and_then(|interval| pause_ns.share_of(pause_ns + interval)),
            breakdown: PauseBreakdown { error_ns, ..self.parts(regions, 1.0) },
            warning: None,
        }
    }

    /// A pause of this length, divided in the proportions that the model has for this eden.
    pub fn divide(&self, eden_bytes: u64, pause: Nanos) -> PauseBreakdown {
        let regions = self.regions(eden_bytes);
        self.parts(regions, micros(pause) / self.components.young(regions).max(1.0))
    }

    fn parts(&self, regions: f64, scale: f64) -> PauseBreakdown {
        let (components, time) = (&self.components, |micros: f64| nanos(micros * scale));
        let parts = components.parts(regions);
        PauseBreakdown {
            marking_ns: components.mark_rate.mean().map(|_| time(parts.marking)),
            copying_ns: time(parts.copying),
            remembered_sets_ns: components.scan.mean().map(|_| time(parts.scan)),
            update_ns: time(parts.update),
            promotion_ns: time(parts.promotion),
            error_ns: 0,
        }
    }
}

fn micros(time: Nanos) -> f64 {
    time.as_f64() / 1e3
}

fn nanos(micros: f64) -> Nanos {
    Nanos::from_f64(micros * 1e3)
}
