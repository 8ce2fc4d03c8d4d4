//! The settings that a program ran with, as far as its recording shows or implies them.

use serde::Serialize;
use utoipa::ToSchema;

use super::what_if;
use crate::analysis::Selection;
use crate::analysis::what_if::{Growth, Limits};
use crate::model::Track;

/// One setting that the program ran with.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct Setting {
    /// For people: `Heap limit`.
    pub label: &'static str,
    /// As the runtime spells it: `-Xmx256m`.
    pub value: String,
    /// Whether it is worked out from the collector's behaviour, and not stated in the file.
    pub inferred: bool,
}

impl Setting {
    pub fn stated(label: &'static str, value: impl Into<String>) -> Self {
        Self { label, value: value.into(), inferred: false }
    }
}

pub fn settings(selection: &Selection<'_>) -> Vec<Setting> {
    let profile = super::of(selection.track);
    let limits = what_if::model(selection).map(|model| (model.present(), model.inferred()));
    let (present, inferred) = limits.unwrap_or_default();
    let present = present.or(stated_limits(selection.track));
    let knobs = profile.knobs().iter().filter_map(|knob| {
        Some(Setting {
            label: knob.label,
            value: knob.spell(knob.limit.get(&present)?),
            inferred: knob.limit.get(&inferred).is_some(),
        })
    });
    knobs.chain(profile.other_settings(selection.track)).collect()
}

pub(super) fn stated_limits(track: &Track) -> Limits {
    let settings = &track.settings;
    Limits {
        growth: settings.growth_percent.map(Growth::Percent),
        memory: settings.soft_limit,
        heap: settings.max_heap,
        initial: settings.initial_heap,
        young: settings.max_young.filter(|_| settings.young_is_fixed),
        old: settings.max_old,
    }
}
