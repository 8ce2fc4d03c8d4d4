//! One recording predicts another, under settings as the runtime spells them.

use crate::analysis::Selection;
use crate::analysis::what_if::{HeapModel, Inapplicable};

/// The model of the track's collector, fitted to the range.
pub fn model(selection: &Selection<'_>) -> Result<HeapModel, Inapplicable> {
    HeapModel::fit(selection)
}
