//! The kinds of GC work, and how well a file records each.

use std::fmt;
use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A way in which a collector takes time from the program.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Category {
    Stw,
    Background,
    Assist,
    Sweep,
    Safepoint,
}

impl Category {
    pub const ALL: [Self; 5] =
        [Self::Stw, Self::Background, Self::Assist, Self::Sweep, Self::Safepoint];

    /// Time that lies in several categories is charged to the first of these.
    pub const BY_PRECEDENCE: [Self; 5] =
        [Self::Stw, Self::Safepoint, Self::Assist, Self::Sweep, Self::Background];

    pub fn name(self) -> &'static str {
        match self {
            Self::Stw => "stw",
            Self::Background => "background",
            Self::Assist => "assist",
            Self::Sweep => "sweep",
            Self::Safepoint => "safepoint",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|category| category.name() == name)
    }
}

impl fmt::Display for Category {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Some of the categories.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct CategorySet(u8);

impl CategorySet {
    pub fn contains(self, category: Category) -> bool {
        self.0 & (1 << category as u8) != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Category> {
        Category::ALL.into_iter().filter(move |&category| self.contains(category))
    }
}

impl FromIterator<Category> for CategorySet {
    fn from_iter<I: IntoIterator<Item = Category>>(categories: I) -> Self {
        Self(categories.into_iter().fold(0, |bits, category| bits | 1 << category as u8))
    }
}

/// A value for each category.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct PerCategory<T> {
    pub stw: T,
    pub background: T,
    pub assist: T,
    pub sweep: T,
    pub safepoint: T,
}

impl<T> PerCategory<T> {
    pub fn from_fn(mut value: impl FnMut(Category) -> T) -> Self {
        let [stw, background, assist, sweep, safepoint] = Category::ALL.map(&mut value);
        Self { stw, background, assist, sweep, safepoint }
    }
}

impl<T> Index<Category> for PerCategory<T> {
    type Output = T;

    fn index(&self, category: Category) -> &T {
        [&self.stw, &self.background, &self.assist, &self.sweep, &self.safepoint][category as usize]
    }
}

impl<T> IndexMut<Category> for PerCategory<T> {
    fn index_mut(&mut self, category: Category) -> &mut T {
        let Self { stw, background, assist, sweep, safepoint } = self;
        [stw, background, assist, sweep, safepoint][category as usize]
    }
}

/// How well a file records a category.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Fidelity {
    /// The file says when the work happened.
    Measured,
    /// The file says how much there was, and that is spread over the cycle.
    Estimated,
    /// The file does not say.
    #[default]
    Absent,
    /// The runtime has no such work.
    NotApplicable,
}

impl Fidelity {
    /// How much of a category a file may hide, as a rank.
    pub fn doubt(self) -> u8 {
        match self {
            Self::NotApplicable | Self::Measured => 0,
            Self::Estimated => 1,
            Self::Absent => 2,
        }
    }
}

impl fmt::Display for Fidelity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Measured => "measured",
            Self::Estimated => "estimated",
            Self::Absent => "absent",
            Self::NotApplicable => "not applicable",
        })
    }
}

/// A category's fidelity, and how to record it better.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Coverage {
    pub fidelity: Fidelity,
    /// One short sentence, such as `Record with -Xlog:gc*,safepoint.`
    pub advice: Option<String>,
}

impl Coverage {
    pub const MEASURED: Self = Self { fidelity: Fidelity::Measured, advice: None };
    pub const NOT_APPLICABLE: Self = Self { fidelity: Fidelity::NotApplicable, advice: None };

    pub fn estimated(advice: impl Into<String>) -> Self {
        Self { fidelity: Fidelity::Estimated, advice: Some(advice.into()) }
    }

    pub fn absent(advice: impl Into<String>) -> Self {
        Self { fidelity: Fidelity::Absent, advice: Some(advice.into()) }
    }
}
