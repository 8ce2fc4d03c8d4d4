//! How the runtime was set up, as far as the file shows it. Nothing here is inferred.

use serde::{Deserialize, Serialize};

use super::Nanos;

/// A track's settings. Sizes are bytes; what the file omits is `None`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settings {
    pub version: Option<Version>,
    /// Compiled ahead of time, as a GraalVM native image is: the usual flags do not apply.
    pub native_image: bool,
    /// Whether a collector that can run either way has a young generation.
    pub generational: Option<bool>,
    /// The most that the whole heap may take.
    pub max_heap: Option<u64>,
    pub initial_heap: Option<u64>,
    pub min_heap: Option<u64>,
    /// A limit that the collector tries to keep and may pass: `GOMEMLIMIT`, `SoftMaxHeapSize`.
    pub soft_limit: Option<u64>,
    /// The most that the young generation may take; for V8, one semi-space.
    pub max_young: Option<u64>,
    /// Whether the user fixed the young generation at `max_young`.
    pub young_is_fixed: bool,
    pub max_old: Option<u64>,
    pub region_size: Option<u64>,
    pub pause_goal: Option<Nanos>,
    pub parallel_workers: Option<u32>,
    pub concurrent_workers: Option<u32>,
    /// By how much the heap may outgrow its live data: `GOGC`.
    pub growth_percent: Option<u32>,
    /// Stacks and globals, where they count toward the heap's goal.
    pub root_bytes: Option<u64>,
    /// The memory of the machine or its container.
    pub memory: Option<u64>,
    /// The collector's flags, spelled as on a command line. Only those with a number or a boolean
    /// for a value belong here: any other may hold a secret.
    pub flags: Vec<String>,
}

/// A runtime's version.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    /// The number that users know the release by: 8 of `1.8.0_452`, 21 of `21.0.5`, 26 of `1.26`.
    pub release: u32,
    /// As the file gives it, without the runtime's name.
    pub text: String,
}

impl Version {
    /// `None` unless `text` starts with a number.
    pub fn parse(text: &str) -> Option<Self> {
        let numbers = text.strip_prefix("1.").unwrap_or(text);
        let release = numbers.split(|char: char| !char.is_ascii_digit()).next()?.parse().ok()?;
        Some(Self { release, text: super::clean_name(text) })
    }
}
