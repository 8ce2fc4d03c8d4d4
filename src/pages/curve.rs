//! The MMU plot, and the boxes that say what it includes.

use askama::Template;

use super::card::{Card, InlinePlot};
use super::context::Context;
use super::fields::Field;
use crate::analysis::mmu::{Mmu, MmuQuery};
use crate::analysis::parameters::quantile_name;
use crate::analysis::{AnswerError, View};
use crate::model::{Category, Fidelity, Nanos};
use crate::plot::Panel;
use crate::runtimes;
use crate::table::Sheet;

const USUAL_QUANTILES: [f64; 3] = [0.95, 0.99, 0.999];
const WIDTH: u32 = 560;
/// Leaves room for the boxes, which a report does not have.
const HEIGHT: f64 = 200.0;

/// The parameters that [`Flags`] sends.
pub const FLAGS: [&str; 3] = ["include", "view", "quantiles"];

pub fn card(context: &Context<'_>, budget: Option<Nanos>) -> Result<Card, AnswerError> {
    let quantiles = context.address.get("quantiles").map(str::to_owned);
    let query = context.query_of::<Mmu>().with_all("quantiles", quantiles);
    let mmu: Mmu = context.ask(&query)?;
    let mut figure = mmu.figure_with_budget(budget);
    if let ([Panel::Chart(chart)], true) = (&mut figure.panels[..], context.is_interactive()) {
        chart.height = HEIGHT;
    }
    let mut card = context.card::<Mmu>(Sheet { notes: mmu.notes(), ..Sheet::default() }, &query);
    card.plot = InlinePlot::new(&figure, WIDTH, |width| figure.inline(width));
    if let (Some(plot), true) = (&mut card.plot, context.is_interactive()) {
        let worst = context.section("worst").without(&["worst.window"]);
        plot.click = Some(worst.link_with("worst.window={x}#detail"));
        card.detail = Flags::of_track(context, &query.read()?).to_string();
    }
    Ok(card)
}

/// A checkbox for each category, the view, and the quantile curves.
#[derive(Template)]
#[template(path = "flags.html")]
pub struct Flags {
    flags: Vec<Flag>,
    /// Whether the per-proc view is chosen, where there are lanes to follow.
    per_proc: Option<bool>,
    /// Value, name, and whether it is drawn.
    quantiles: Vec<(f64, String, bool)>,
    /// Only for a file without a CPU count.
    cpus: Option<Field>,
}

struct Flag {
    category: Category,
    included: bool,
    help: &'static str,
    fidelity: Fidelity,
}

impl Flags {
    fn of_track(context: &Context<'_>, query: &MmuQuery) -> Self {
        let (mut form, track) = (Self::new(query), context.selection.track);
        for flag in &mut form.flags {
            flag.fidelity = context.selection.coverage(flag.category, query.flags.view).fidelity;
            flag.help = runtimes::category_help(track, flag.category);
        }
        form.per_proc.take_if(|chosen| !*chosen && track.lanes.values().is_empty());
        form.cpus = track
            .processors
            .is_empty()
            .then(|| context.view_form().field("cpus").with_placeholder("unknown"));
        form
    }

    pub fn new(query: &MmuQuery) -> Self {
        let mut shares: Vec<f64> =
            USUAL_QUANTILES.iter().chain(&query.quantiles).copied().collect();
        shares.sort_by(f64::total_cmp);
        shares.dedup();
        let flag = |category| Flag {
            category,
            included: query.flags.include().contains(category),
            help: "",
            fidelity: Fidelity::Measured,
        };
        Self {
            flags: Category::ALL.map(flag).into(),
            per_proc: Some(query.flags.view == View::PerProc),
            quantiles: shares
                .into_iter()
                .map(|share| (share, quantile_name(share), query.quantiles.contains(&share)))
                .collect(),
            cpus: None,
        }
    }
}
