//! The settings that size a heap, as a runtime spells them, to and from the heap models' limits.

use bytesize::{ByteSize, MIB};

use super::Profile;
use crate::analysis::what_if::{Growth, Limits};

/// The value of a limit that is switched off.
pub const OFF: u64 = Limits::NO_MEMORY_LIMIT;

/// A runtime's setting for one of the [`Limits`].
pub struct Knob {
    pub limit: Limit,
    /// What it limits, for people: `Heap limit`.
    pub label: &'static str,
    /// What comes before the value, in each spelling. The first is the one that is advised.
    pub prefixes: &'static [&'static str],
    pub example: &'static str,
    pub read: fn(&str) -> Option<u64>,
    pub write: fn(u64) -> String,
}

/// One field of [`Limits`]. Its value is bytes, a percentage for `Growth`, or [`OFF`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Growth,
    Memory,
    Heap,
    Initial,
    Young,
    Old,
}

impl Limit {
    pub fn get(self, limits: &Limits) -> Option<u64> {
        match self {
            Self::Growth => limits.growth.map(|growth| match growth {
                Growth::Percent(percent) => percent.into(),
                Growth::Unlimited => OFF,
            }),
            Self::Memory => limits.memory,
            Self::Heap => limits.heap,
            Self::Initial => limits.initial,
            Self::Young => limits.young,
            Self::Old => limits.old,
        }
    }

    /// Limits that change only this one.
    pub fn at(self, value: u64) -> Limits {
        let mut limits = Limits::default();
        match self {
            Self::Growth => {
                limits.growth = Some(value.try_into().map_or(Growth::Unlimited, Growth::Percent));
            }
            Self::Memory => limits.memory = Some(value),
            Self::Heap => limits.heap = Some(value),
            Self::Initial => limits.initial = Some(value),
            Self::Young => limits.young = Some(value),
            Self::Old => limits.old = Some(value),
        }
        limits
    }
}

impl Knob {
    /// The whole setting: `-Xmx600m`.
    pub fn spell(&self, value: u64) -> String {
        format!("{}{}", self.prefixes[0], (self.write)(value))
    }

    /// The setting without its value: `-Xmx`.
    pub fn name(&self) -> &'static str {
        self.prefixes[0].trim_end_matches('=')
    }
}

impl dyn Profile {
    /// Reads settings, of which each text may hold several. As in a runtime, the last one wins.
    pub fn parse(&self, texts: &[String]) -> Result<Limits, String> {
        let settings = texts.iter().flat_map(|text| text.split([' ', ',', '\t']));
        let is_ignored = |it: &str| self.ignored_settings().iter().any(|name| it.starts_with(name));
        settings
            .filter(|setting| !setting.is_empty() && !is_ignored(setting))
            .try_fold(Limits::default(), |limits, it| Ok(self.parse_one(it)?.or(limits)))
    }

    fn parse_one(&self, setting: &str) -> Result<Limits, String> {
        for knob in self.knobs() {
            if let Some(value) = knob.prefixes.iter().find_map(|it| setting.strip_prefix(it)) {
                let (prefix, example) = (knob.prefixes[0], knob.example);
                return (knob.read)(value).map(|value| knob.limit.at(value)).ok_or_else(|| {
                    format!("`{setting}` has no valid value; write it as in `{prefix}{example}`")
                });
            }
        }
        let known = self.knobs().iter().map(|it| format!("`{}{}`", it.prefixes[0], it.example));
        Err(match known.collect::<Vec<_>>().join(" or ") {
            known if known.is_empty() => "no setting of this runtime is modelled".to_owned(),
            known => format!("`{setting}` is not modelled for this runtime; try {known}"),
        })
    }

    /// The settings that give these limits.
    pub fn spell(&self, limits: &Limits) -> Vec<String> {
        self.knobs().iter().filter_map(|it| Some(it.spell(it.limit.get(limits)?))).collect()
    }

    /// Reads a size typed into a page: in the runtime's own notation, or with a unit such as `MiB`.
    pub fn size(&self, text: &str) -> Result<u64, String> {
        let text = text.trim();
        let knob = self.knobs().iter().find(|knob| knob.limit != Limit::Growth);
        let own = knob.and_then(|knob| (knob.read)(text)).or_else(|| binary_size(text));
        own.or_else(|| Some(text.parse::<ByteSize>().ok()?.0))
            .filter(|&size| size != OFF && size > 0)
            .ok_or_else(|| format!("`{text}` is not a size; write it as in `64MiB`"))
    }
}

/// Bytes, or a number with `k`, `m`, `g` or `t` for a power of 1024.
pub fn binary_size(text: &str) -> Option<u64> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let unit = text[digits.len()..].to_ascii_lowercase();
    let power = ["", "k", "m", "g", "t"].iter().position(|known| *known == unit)?;
    digits.parse::<u64>().ok()?.checked_mul(1 << (10 * power))
}

/// Whole mebibytes, rounded up.
pub fn mebibytes(bytes: u64) -> u64 {
    bytes.div_ceil(MIB)
}
