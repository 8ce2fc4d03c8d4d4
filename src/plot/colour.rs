//! Okabe and Ito's palette, which colour-blind readers can tell apart, and two of Paul Tol's.
//!
//! `static/plot.css` swaps these very values for a dark background.

use plotters::style::RGBColor;

use crate::model::Category;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    Blue,
    Vermilion,
    Green,
    Orange,
    Purple,
    Sky,
    Grey,
    Indigo,
    Olive,
}

pub const INK: RGBColor = RGBColor(0x1F, 0x23, 0x28);
pub const MUTED: RGBColor = RGBColor(0x59, 0x63, 0x6E);
pub const GRID: RGBColor = RGBColor(0xE4, 0xE8, 0xEC);

impl Colour {
    /// The colour for the series at this place in a list.
    pub fn nth(index: usize) -> Self {
        [
            Self::Blue,
            Self::Vermilion,
            Self::Green,
            Self::Orange,
            Self::Purple,
            Self::Sky,
            Self::Grey,
        ][index % 7]
    }

    /// A category has one colour in every plot.
    pub fn of(category: Category) -> Self {
        match category {
            Category::Stw => Self::Vermilion,
            Category::Background => Self::Sky,
            Category::Assist => Self::Orange,
            Category::Sweep => Self::Green,
            Category::Safepoint => Self::Purple,
        }
    }

    pub(super) fn rgb(self) -> RGBColor {
        match self {
            Self::Blue => RGBColor(0x00, 0x72, 0xB2),
            Self::Vermilion => RGBColor(0xD5, 0x5E, 0x00),
            Self::Green => RGBColor(0x00, 0x9E, 0x73),
            Self::Orange => RGBColor(0xE6, 0x9F, 0x00),
            Self::Purple => RGBColor(0xCC, 0x79, 0xA7),
            Self::Sky => RGBColor(0x56, 0xB4, 0xE9),
            Self::Grey => RGBColor(0x8C, 0x95, 0x9F),
            Self::Indigo => RGBColor(0x33, 0x22, 0x88),
            Self::Olive => RGBColor(0x99, 0x99, 0x33),
        }
    }
}
