//! The MMU plot, and the form that says what it includes.

use askama::Template;

use super::address::Address;
use super::card::{BESIDE_CONTROLS, Card, Context, FULL_WIDTH};
use crate::analysis::mmu::{Mmu, MmuQuery};
use crate::analysis::parameters::quantile_name;
use crate::analysis::{AnswerError, IncludeFlags, Selection, View};
use crate::model::{Category, Fidelity};
use crate::plot::Plot;
use crate::table::Sheet;

const USUAL_QUANTILES: [f64; 3] = [0.95, 0.99, 0.999];

pub fn card(context: &Context<'_>) -> Result<Card, AnswerError> {
    let mmu: Mmu = context.ask()?;
    let width = if context.is_live() { BESIDE_CONTROLS } else { FULL_WIDTH };
    let mut card =
        Card::new(Sheet { notes: mmu.notes(), ..Sheet::default() }, &mmu.figure(), width);
    context.settle::<Mmu>(&mut card);
    card.set_action(if context.is_live() { "pick-window" } else { "" });
    Ok(card)
}

/// A checkbox for each category, the view, and the quantile curves.
#[derive(Template)]
#[template(path = "flags.html")]
pub struct FlagsForm {
    flags: Vec<Flag>,
    per_proc: bool,
    /// Value, name, and whether it is drawn.
    quantiles: Vec<(f64, String, bool)>,
    /// What is in the field for the CPU count, which only a file without one gets.
    cpus: Option<String>,
    /// Every other parameter, to send along.
    kept: Vec<(String, String)>,
}

struct Flag {
    category: Category,
    included: bool,
    help: &'static str,
    /// Unless it is simply measured.
    fidelity: Option<Fidelity>,
}

impl FlagsForm {
    pub fn of_track(selection: &Selection<'_>, address: &Address) -> Result<Self, AnswerError> {
        let query: MmuQuery = address.read()?;
        let mut form = Self::new(&query, address.pairs().to_vec());
        for flag in &mut form.flags {
            let fidelity = selection.coverage(flag.category, query.flags.view).fidelity;
            flag.fidelity = (fidelity != Fidelity::Measured).then_some(fidelity);
        }
        if selection.track.processors.is_empty() {
            form.cpus = Some(address.get("cpus").unwrap_or_default().to_owned());
            form.kept.retain(|(name, _)| name != "cpus");
        }
        Ok(form)
    }

    pub fn new(query: &MmuQuery, mut kept: Vec<(String, String)>) -> Self {
        kept.retain(|(name, _)| !["include", "view", "quantiles"].contains(&name.as_str()));
        let mut shares: Vec<f64> =
            USUAL_QUANTILES.iter().chain(&query.quantiles).copied().collect();
        shares.sort_by(f64::total_cmp);
        shares.dedup();
        Self {
            flags: Category::ALL.map(|category| Flag::new(category, &query.flags)).into(),
            per_proc: query.flags.view == View::PerProc,
            quantiles: shares
                .into_iter()
                .map(|share| (share, quantile_name(share), query.quantiles.contains(&share)))
                .collect(),
            cpus: None,
            kept,
        }
    }
}

impl Flag {
    fn new(category: Category, flags: &IncludeFlags) -> Self {
        let help = match category {
            Category::Stw => "The collector stops the whole program.",
            Category::Background => "Its threads take processors while the program runs.",
            Category::Assist => "The program does the collector's work, or waits for memory.",
            Category::Sweep => "The program sweeps the heap as it allocates.",
            Category::Safepoint => "The world is stopped outside the GC's own pauses.",
        };
        Self { category, included: flags.include().contains(category), help, fidelity: None }
    }
}
