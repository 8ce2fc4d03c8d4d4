//! Gathers the pause model's inputs for one cycle from whichever lines the log has.
//!
//! The predictor's own metrics come first in the log, and win over the timing tree.

use super::line::{Metric, Row, Young};
use crate::model::{Copying, Nanos};

const REGION: u64 = 256 << 10;

#[derive(Clone, Default)]
pub struct Inputs {
    copying: Copying,
    live_objects_per_region: Option<f64>,
    compacted_regions: Option<u64>,
    /// Freed plus moved, of which the first is rounded to its unit.
    rough_eden: Option<u64>,
}

impl Inputs {
    pub fn add_metric(&mut self, metric: &Metric) {
        let time = Some(Nanos::from_f64(metric.actual * 1e3));
        // A predictor with no history says 0.
        let predicted = (metric.prediction > 0.0).then(|| Nanos::from_f64(metric.prediction * 1e3));
        let copying = &mut self.copying;
        match metric.name {
            "live_objects" => copying.live_objects = Some(metric.actual as u64),
            "live_objects_per_region" => self.live_objects_per_region = Some(metric.actual),
            "compacted_regions" => self.compacted_regions = Some(metric.actual as u64),
            "marking_time" => copying.marking_time = time,
            "evacuation_time" => copying.evacuation_time = time,
            "update_refs_time" => copying.update_time = time,
            "young_pause_time" => copying.predicted_pause = copying.predicted_pause.or(predicted),
            "mixed_pause_time" => copying.predicted_pause = predicted.or(copying.predicted_pause),
            _ => {}
        }
    }

    pub fn add_young(&mut self, young: &Young) {
        self.copying.live_objects.get_or_insert(young.moved_objects);
        self.copying.copied = Some(young.moved_bytes);
        self.rough_eden = Some(young.freed_bytes.saturating_add(young.moved_bytes));
    }

    pub fn add_row(&mut self, row: &Row) {
        let time = match row.name {
            "MixedMarkAndCacheRefs" => &mut self.copying.marking_time,
            "CacheRefsFromRemsets" => &mut self.copying.scan_time,
            "CompactRegions" => &mut self.copying.evacuation_time,
            "UpdateRefsToMovedObjects" => &mut self.copying.update_time,
            _ => return,
        };
        time.get_or_insert(row.wall);
    }

    /// `None` for a cycle with only its summary line.
    pub fn finish(self) -> Option<Copying> {
        if self.copying == Copying::default() {
            return None;
        }
        let per_region = self.live_objects_per_region.filter(|&objects| objects > 0.0);
        let regions = (self.copying.live_objects.zip(per_region))
            .map(|(objects, per_region)| (objects as f64 / per_region).round() as u64);
        let eden = regions.map(|regions| regions.saturating_mul(REGION)).or(self.rough_eden);
        let whole = regions.zip(self.compacted_regions).map(|(all, some)| all.saturating_sub(some));
        Some(Copying {
            region_size: Some(REGION),
            eden,
            // There is no survivor space: what lives through one collection is old.
            young_before: eden,
            promoted: self.copying.copied,
            regions_promoted: whole,
            ..self.copying
        })
    }
}
