//! HotSpot, with all its collectors.

use super::knob::{binary_size, mebibytes};
use super::{Knob, Limit, Profile};
use crate::analysis::findings::Words;
use crate::model::{Collector, Runtime, Track};

pub struct HotSpot;

pub(super) const XMX: Knob = Knob {
    limit: Limit::Heap,
    label: "Heap limit",
    prefixes: &["-Xmx", "-XX:MaxHeapSize="],
    example: "2g",
    read: binary_size,
    write: size,
};

pub(super) const XMN: Knob = Knob {
    limit: Limit::Young,
    label: "Young generation",
    prefixes: &["-Xmn", "-XX:MaxNewSize=", "-XX:NewSize="],
    example: "256m",
    ..XMX
};

fn size(bytes: u64) -> String {
    match mebibytes(bytes) {
        size if size > 0 && size % 1024 == 0 => format!("{}g", size / 1024),
        size => format!("{size}m"),
    }
}

impl Profile for HotSpot {
    fn covers(&self, track: &Track) -> bool {
        track.collector.runtime() == Runtime::Jvm
    }

    fn words(&self, track: &Track) -> Words {
        const DETAILS: &str = "Record with -Xlog:gc* (JDK 8: -XX:+PrintGCDetails).";
        Words {
            assists: match track.collector {
                Collector::Shenandoah => "Pacing",
                _ => "Stalls",
            },
            record_heap_sizes: DETAILS,
            record_generations: DETAILS,
            record_phases: "Record with -Xlog:gc*,gc+phases=debug (JDK 8: -XX:+PrintGCDetails).",
            record_pause_model: matches!(track.collector, Collector::G1 | Collector::HotSpot)
                .then_some("Record G1 with -Xlog:gc* (JDK 8: -XX:+PrintGCDetails)."),
            ..Words::NEUTRAL
        }
    }

    fn knobs(&self) -> &'static [Knob] {
        &[XMX, XMN]
    }

    fn ignored_settings(&self) -> &'static [&'static str] {
        &["-Xms", "-XX:InitialHeapSize=", "-XX:MinHeapSize="]
    }
}
