//! All that is particular to a runtime: its words, its settings and its advice.
//!
//! A runtime is one [`Profile`] and one line in [`PROFILES`]. Nothing else matches on runtimes.

mod ark;
mod case;
mod dotnet;
pub mod findings;
mod go;
pub mod hotspot;
mod knob;
pub mod launch;
mod native_image;
mod settings;
mod treatment;
mod v8;
pub mod what_if;

pub use case::Case;
pub use knob::{Knob, Limit};
pub use settings::{Setting, settings};
pub use treatment::{Expected, Treatment};

use crate::analysis::findings::{HasWords, Words};
use crate::analysis::what_if::HeapKind;
use crate::model::{Category, Track};

/// The first that covers a track is its profile.
const PROFILES: &[&dyn Profile] =
    &[&go::Go, &native_image::NativeImage, &hotspot::HotSpot, &v8::V8, &ark::Ark, &dotnet::Dotnet];

/// What mmuscope knows of one runtime.
pub trait Profile: Sync {
    fn covers(&self, track: &Track) -> bool;

    fn words(&self, _: &Track) -> Words {
        Words::NEUTRAL
    }

    /// The settings that size its heap.
    fn knobs(&self) -> &'static [Knob] {
        &[]
    }

    /// How settings begin that often come with the knobs, and that no heap model depends on.
    fn ignored_settings(&self) -> &'static [&'static str] {
        &[]
    }

    /// The model of its heap.
    fn heap_kind(&self, _: &Track) -> Option<HeapKind> {
        None
    }

    /// Makes any process of this runtime that a command starts record itself.
    fn prepare(&self, _: &mut launch::Launch) -> std::io::Result<()> {
        Ok(())
    }

    /// The name of the build tool that a process with this command line is.
    fn build_tool(&self, _: &[String]) -> Option<&'static str> {
        None
    }

    /// The best ways to record it by hand.
    fn recipes(&self) -> &'static [Recipe] {
        &[]
    }

    /// What the file shows of its settings, apart from the knobs.
    fn other_settings(&self, _: &Track) -> Vec<Setting> {
        Vec::new()
    }

    /// What to do about a symptom. `None` leaves it to the advice that fits any runtime.
    fn treat(&self, _: &Case<'_>) -> Option<Treatment> {
        None
    }
}

/// One way to record a runtime.
#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    pub title: &'static str,
    pub command: &'static str,
    /// One sentence.
    pub note: &'static str,
}

/// A runtime without a profile gets neutral words, and no other runtime's advice.
struct Unknown;

impl Profile for Unknown {
    fn covers(&self, _: &Track) -> bool {
        true
    }
}

pub fn of(track: &Track) -> &'static dyn Profile {
    PROFILES.iter().copied().find(|profile| profile.covers(track)).unwrap_or(&Unknown)
}

pub fn build_tool(command: &[String]) -> Option<&'static str> {
    PROFILES.iter().find_map(|profile| profile.build_tool(command))
}

pub fn recipes() -> Vec<Recipe> {
    PROFILES.iter().flat_map(|profile| profile.recipes()).copied().collect()
}

/// A few words on what a category holds in this track.
pub fn category_help(track: &Track, category: Category) -> &'static str {
    match category {
        Category::Stw => "Pauses of the whole program",
        Category::Background => "The collector's own threads",
        Category::Assist => track.words().assists,
        Category::Sweep => "Sweeping by the program",
        Category::Safepoint => "Stopping threads, and other stops",
    }
}

impl HasWords for Track {
    fn words(&self) -> Words {
        of(self).words(self)
    }
}
