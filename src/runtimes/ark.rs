//! OpenHarmony's two runtimes: ArkTS, and Panda for statically typed code.

use super::Profile;
use crate::analysis::findings::Words;
use crate::model::{Collector, Runtime, Track};

pub struct Ark;

impl Profile for Ark {
    fn covers(&self, track: &Track) -> bool {
        track.collector.runtime() == Runtime::Ark
    }

    fn words(&self, track: &Track) -> Words {
        const DETAILS: &str = "Record with --log-detailed-gc-info-enabled.";
        Words {
            assists: "Marking on the thread",
            record_phases: DETAILS,
            record_pause_model: (track.collector == Collector::Panda).then_some(DETAILS),
            ..Words::NEUTRAL
        }
    }
}
