//! Everything read from one upload.

use std::fmt;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Track, Warning};

/// One recording: at least one track, and the reader's warnings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    pub runtime: Runtime,
    /// What the file turned out to be, for people: `Go 1.26 execution trace`.
    pub format: String,
    pub tracks: Vec<Track>,
    pub warnings: Vec<Warning>,
}

impl Trace {
    /// About how much memory it holds, for the cache's budget.
    pub fn size_in_bytes(&self) -> usize {
        self.tracks.iter().map(Track::size_in_bytes).sum()
    }
}

/// The runtime that wrote a recording.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Runtime {
    Go,
    Jvm,
    V8,
    Ark,
    Dotnet,
}

impl fmt::Display for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Go => "Go",
            Self::Jvm => "JVM",
            Self::V8 => "V8",
            Self::Ark => "Ark",
            Self::Dotnet => ".NET",
        })
    }
}

/// A track's collector, which decides the settings worth advising.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Collector {
    Go,
    Serial,
    Parallel,
    Cms,
    G1,
    Shenandoah,
    Zgc,
    /// One of HotSpot's, in a log too plain to tell which.
    HotSpot,
    V8,
    Panda,
    ArkTs,
    Dotnet,
}

impl Collector {
    pub fn runtime(self) -> Runtime {
        match self {
            Self::Go => Runtime::Go,
            Self::Serial
            | Self::Parallel
            | Self::Cms
            | Self::G1
            | Self::Shenandoah
            | Self::Zgc
            | Self::HotSpot => Runtime::Jvm,
            Self::V8 => Runtime::V8,
            Self::Panda | Self::ArkTs => Runtime::Ark,
            Self::Dotnet => Runtime::Dotnet,
        }
    }
}

impl fmt::Display for Collector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Go => "Go",
            Self::Serial => "Serial",
            Self::Parallel => "Parallel",
            Self::Cms => "CMS",
            Self::G1 => "G1",
            Self::Shenandoah => "Shenandoah",
            Self::Zgc => "ZGC",
            Self::HotSpot => "HotSpot",
            Self::V8 => "V8",
            Self::Panda => "Panda",
            Self::ArkTs => "ArkTS",
            Self::Dotnet => ".NET",
        })
    }
}
