//! V8, in Node, Deno and Chromium.

use bytesize::MIB;

use super::knob::mebibytes;
use super::{Knob, Limit, Profile};
use crate::analysis::findings::Words;
use crate::model::{Runtime, Track};

pub struct V8;

const SEMI_SPACE: Knob = Knob {
    limit: Limit::Young,
    label: "Semi-space",
    prefixes: &["--max-semi-space-size=", "--max_semi_space_size="],
    example: "32",
    read: |text| text.parse::<u64>().ok()?.checked_mul(MIB),
    write: |bytes| mebibytes(bytes).to_string(),
};

const OLD_SPACE: Knob = Knob {
    limit: Limit::Old,
    label: "Old space limit",
    prefixes: &["--max-old-space-size=", "--max_old_space_size="],
    example: "4096",
    ..SEMI_SPACE
};

impl Profile for V8 {
    fn covers(&self, track: &Track) -> bool {
        track.collector.runtime() == Runtime::V8
    }

    fn words(&self, _: &Track) -> Words {
        const NAME_VALUE: &str = "Record with --trace-gc-nvp.";
        Words {
            assists: "Incremental marking",
            young_collection: "Scavenge",
            full_collection: "Mark-compact",
            record_heap_sizes: NAME_VALUE,
            record_generations: NAME_VALUE,
            record_phases: NAME_VALUE,
            record_pause_model: Some(NAME_VALUE),
            ..Words::NEUTRAL
        }
    }

    fn knobs(&self) -> &'static [Knob] {
        &[SEMI_SPACE, OLD_SPACE]
    }

    fn ignored_settings(&self) -> &'static [&'static str] {
        &["--min-semi-space-size=", "--min_semi_space_size="]
    }
}
