//! The component model in a track's own units: its breakdown, and what other sizes of eden would do.

use serde::Serialize;
use utoipa::ToSchema;

use super::components::{Components, Sample};
use crate::model::{Collection, CollectionKind, Copying, Nanos, Size};

/// The unit of eden where the heap has no regions.
const NOMINAL_REGION: u64 = 256 * 1024;
/// A size this many times beyond those seen is far outside them.
const FAR: u64 = 2;
/// What each pause leaves of the earlier ones' weight in the sustained allocation rate.
const RETENTION: f64 = 0.97;

/// The component model at the end of the range.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ComponentModel {
    /// Eden is sized in these steps.
    pub region_bytes: u64,
    pub smallest_eden_bytes: u64,
    pub largest_eden_bytes: u64,
    /// Recent eden over the time that it took to fill. The intervals follow from this.
    pub allocation_bytes_per_ms: Option<f64>,
    /// Ark's prediction. It averages ratios, so two pauses close together carry it far too high.
    pub peak_allocation_bytes_per_ms: Option<f64>,
    pub copying_bytes_per_ms: Option<f64>,
    pub marking_objects_per_ms: Option<f64>,
    /// Bytes copied for each byte of eden that is compacted.
    pub copied_share: Option<f64>,
    /// The share of eden that is promoted in whole regions.
    pub promoted_share: f64,
    pub old_region: Option<OldRegionCost>,
    /// With eden as it was in the latest young pause.
    pub present: EdenEstimate,
}

/// What each old region adds to a mixed pause.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub struct OldRegionCost {
    /// As in the mixed pauses so far; before any, the whole region.
    pub live_bytes: u64,
    pub cost_ns: Nanos,
}

/// Young pauses with one size of eden.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct EdenEstimate {
    pub eden_bytes: u64,
    pub pause_ns: Nanos,
    /// The time for which the program runs between two of them.
    pub interval_ns: Option<Nanos>,
    /// The share of all time spent in them.
    pub paused_share: Option<f64>,
    pub breakdown: PauseBreakdown,
    /// Set where the size is far outside what the file has seen.
    pub warning: Option<String>,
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

/// The largest eden that meets a pause goal.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct GoalEstimate {
    pub goal_ns: Nanos,
    pub largest: Option<EdenEstimate>,
    /// Why there is none.
    pub message: Option<String>,
}

/// The model, and the sizes that it has learnt from.
#[derive(Default)]
pub struct Sizing {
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

impl Sizing {
    fn unit(&self) -> u64 {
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
    pub fn expect(&self, collection: &Collection) -> Option<Nanos> {
        let copying = collection.copying.as_deref().filter(|_| self.components.is_ready())?;
        let (_, old_region) = self.components.usual_old_region(self.unit() as f64);
        let old = copying.old_regions.unwrap_or(0) as f64 * old_region;
        Some(nanos(self.components.pause(self.regions(copying.eden?)) + old))
    }

    pub fn learn(&mut self, collection: &Collection, pause: Nanos, between: Option<Nanos>) {
        let Some(copying @ &Copying { eden: Some(eden @ 1..), .. }) = collection.copying.as_deref()
        else {
            return;
        };
        self.region_size = self.region_size.or(copying.region_size.filter(|&size| size > 0));
        let mixed = collection.kind == CollectionKind::Mixed;
        let timed = [copying.marking_time, copying.evacuation_time, copying.scan_time];
        let rest = pause - timed.into_iter().flatten().sum();
        self.components.learn(&Sample {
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
            self.filled =
                (RETENTION * bytes + eden as f64, RETENTION * time + between.as_millis_f64());
        }
        if !mixed {
            let (smallest, largest) = self
                .seen
                .map_or((eden, eden), |seen| (seen.smallest.min(eden), seen.largest.max(eden)));
            self.seen = Some(EdenSeen { smallest, largest, latest: eden });
        }
    }

    pub fn model(&self) -> Option<ComponentModel> {
        let (seen, components, unit) = (self.seen?, &self.components, self.unit() as f64);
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
            present: self.with_eden(seen.latest)?,
        })
    }

    pub fn with_eden(&self, eden_bytes: u64) -> Option<EdenEstimate> {
        let (seen, components) =
            (self.seen.filter(|_| self.components.is_ready())?, &self.components);
        let regions = self.regions(eden_bytes);
        let parts = components.parts(regions);
        // A negative error term, learnt at larger sizes, must not cancel the fixed cost.
        let pause_ns = nanos(components.pause(regions).max(parts.update));
        let interval_ns = self.allocation_rate().map(|rate| nanos(eden_bytes as f64 / rate * 1e3));
        Some(EdenEstimate {
            eden_bytes,
            pause_ns,
            interval_ns,
            paused_share: interval_ns.and_then(|interval| pause_ns.share_of(pause_ns + interval)),
            breakdown: PauseBreakdown {
                marking_ns: components.mark_rate.mean().map(|_| nanos(parts.marking)),
                copying_ns: nanos(parts.copying),
                remembered_sets_ns: components.scan.mean().map(|_| nanos(parts.scan)),
                update_ns: nanos(parts.update),
                promotion_ns: nanos(parts.promotion),
                error_ns: ((micros(pause_ns) - components.young(regions)) * 1e3).round() as i64,
            },
            warning: seen.warning(eden_bytes),
        })
    }

    pub fn with_goal(&self, goal: Nanos) -> Option<GoalEstimate> {
        let least = self.with_eden(self.unit())?.pause_ns;
        let regions = match self.components.largest_eden(micros(goal)) {
            _ if least > goal => Err(format!(
                "No eden meets a goal of {goal}: even with {} the pause would take {least}.",
                Size(self.unit())
            )),
            Some(regions) => Ok(regions),
            None => Err(format!("The model finds no size of eden that would break {goal}.")),
        };
        let estimate = |regions: &u64| self.with_eden(regions.saturating_mul(self.unit()));
        Some(GoalEstimate {
            goal_ns: goal,
            largest: regions.as_ref().ok().and_then(estimate),
            message: regions.err(),
        })
    }
}

impl EdenSeen {
    fn warning(self, eden: u64) -> Option<String> {
        let near = self.smallest / FAR..=self.largest.saturating_mul(FAR);
        let [eden_size, smallest, largest] = [eden, self.smallest, self.largest].map(Size);
        (!near.contains(&eden)).then(|| {
            format!(
                "An eden of {eden_size} is far outside the {smallest} to {largest} that this file \
                 has seen, so its figures are a guess. Record at that size to be sure."
            )
        })
    }
}

fn micros(time: Nanos) -> f64 {
    time.as_f64() / 1e3
}

fn nanos(micros: f64) -> Nanos {
    Nanos::from_f64(micros * 1e3)
}
