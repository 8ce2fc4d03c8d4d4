//! Go.

use super::knob::{OFF, binary_size, mebibytes};
use super::{Knob, Limit, Profile};
use crate::analysis::findings::Words;
use crate::model::{Runtime, Track};

pub struct Go;

const GOGC: Knob = Knob {
    limit: Limit::Growth,
    label: "Heap growth",
    prefixes: &["GOGC="],
    example: "400",
    read: |text| match text.parse::<i32>() {
        Ok(percent) => Some(percent.try_into().unwrap_or(OFF)),
        Err(_) => (text == "off").then_some(OFF),
    },
    write: |percent| if percent == OFF { "off".to_owned() } else { percent.to_string() },
};

const GOMEMLIMIT: Knob = Knob {
    limit: Limit::Memory,
    label: "Memory limit",
    prefixes: &["GOMEMLIMIT="],
    example: "512MiB",
    read: |text| match text.strip_suffix("iB") {
        Some(size) => binary_size(size),
        None if text == "off" => Some(OFF),
        None => text.strip_suffix('B').unwrap_or(text).parse().ok(),
    },
    write: |size| if size == OFF { "off".to_owned() } else { format!("{}MiB", mebibytes(size)) },
};

impl Profile for Go {
    fn covers(&self, track: &Track) -> bool {
        track.collector.runtime() == Runtime::Go
    }

    fn words(&self, _: &Track) -> Words {
        Words {
            thread: "goroutine",
            assists: "Mark assists",
            mark_requests: Some(
                "Wrap each in trace.NewTask and task.End, from runtime/trace, and record an \
                 execution trace.",
            ),
            record_generations: "Go's heap has no generations.",
            ..Words::NEUTRAL
        }
    }

    fn knobs(&self) -> &'static [Knob] {
        &[GOGC, GOMEMLIMIT]
    }
}
