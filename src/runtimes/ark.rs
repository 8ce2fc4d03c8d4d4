//! OpenHarmony's two runtimes: ArkTS, and Panda for statically typed code.
//!
//! Their advice carries no values: it has not been tested against a second run.

use super::{Case, Profile, Recipe, Treatment};
use crate::analysis::findings::{Problem, Words};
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
            forecasts_young_pauses: true,
            record_phases: DETAILS,
            record_pause_model: (track.collector == Collector::Panda).then_some(DETAILS),
            ..Words::NEUTRAL
        }
    }

    fn recipes(&self) -> &'static [Recipe] {
        &[Recipe {
            title: "ArkTS",
            command: "hdc hilog > gc.log",
            note: "First run `hdc shell param set persist.ark.properties 0x905d`, and reboot.",
        }]
    }

    fn treat(&self, case: &Case<'_>) -> Option<Treatment> {
        let is_panda = case.selection.track.collector == Collector::Panda;
        Some(Treatment::advice(match (case.problem, is_panda) {
            (Problem::LongMarkingSteps | Problem::IncrementalMarking, _) => {
                "Keep fewer objects reachable from globals and native handles, which marking \
                 starts from."
            }
            (Problem::UnbalancedWorkers, _) => {
                "Keep --gc-workers-count within the CPUs that the process really gets."
            }
            (Problem::LongPauses { .. }, true) => {
                "Set a pause goal with --g1-pause-time-goal:max-gc-pause, or lower \
                 --young-space-size."
            }
            (Problem::LongPauses { .. }, false) => {
                "Hold fewer objects on this thread: move bulk data to a TaskPool or Worker \
                 thread, which has its own heap."
            }
            (Problem::FrequentPauses | Problem::ClusteredDelays, true) => {
                "Allocate less, or raise --young-space-size."
            }
            (Problem::FrequentPauses | Problem::ClusteredDelays, false) => {
                "Allocate less: reuse objects in code that runs for every frame."
            }
            (problem, _) if !problem.is_lack_of_room() && !problem.is_frequency() => return None,
            (_, true) => "The heap runs out: raise --heap-size-limit, or keep less alive.",
            (_, false) => "Keep less alive: a collection grows with the live heap.",
        }))
    }
}
