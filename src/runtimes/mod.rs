//! All that is particular to a runtime: its words, its settings and its advice.
//!
//! A runtime is one [`Profile`] and one line in [`PROFILES`]. Nothing else matches on runtimes.

mod ark;
pub mod findings;
mod go;
mod hotspot;
mod knob;
mod settings;
mod treatment;
mod v8;
pub mod what_if;

pub use knob::{Knob, Limit};
pub use settings::{Setting, settings};
pub use treatment::{Case, Treatment};

use crate::analysis::findings::{HasWords, Words};
use crate::model::Track;

/// The first that covers a track is its profile.
const PROFILES: &[&dyn Profile] = &[&go::Go, &hotspot::HotSpot, &v8::V8, &ark::Ark];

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

    /// What the file shows of its settings, apart from the knobs.
    fn other_settings(&self, _: &Track) -> Vec<Setting> {
        Vec::new()
    }

    /// What to do about a symptom. `None` leaves it to the advice that fits any runtime.
    fn treat(&self, _: &Case<'_>) -> Option<Treatment> {
        None
    }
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

impl HasWords for Track {
    fn words(&self) -> Words {
        of(self).words(self)
    }
}
