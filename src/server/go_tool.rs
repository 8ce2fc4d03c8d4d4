//! The JSON of `go tool trace`'s own MMU page, for scripts that were written against it.
//!
//! The shape and the choice of windows are Go's. The numbers are those of our other routes.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::Uri;
use axum::response::Response;
use clap::{Args, ValueEnum};
use serde::Serialize;
use utoipa::ToSchema;

use super::{App, Output, Problem, Question};
use crate::analysis::mmu::{Mmu, MmuQuery};
use crate::analysis::worst::{Window, Worst, WorstQuery};
use crate::analysis::{
    Answer, AnswerError, IncludeFlags, Scope, Selection, Source, View, parameters,
};
use crate::answers::query;
use crate::model::{Category, Nanos};

const WINDOWS: u32 = 100;

/// What `mut` asks for: the shares of the windows that fall below each curve.
const SHARES_BELOW: [f64; 4] = [0.0, 0.001, 0.01, 0.05];

#[derive(Args)]
pub struct GoQuery {
    /// The curve, or the ten worst windows of one length
    #[arg(long)]
    mode: Mode,
    /// Any of stw, background, assist, sweep, system, perProc and mut, joined by |
    #[arg(long, value_delimiter = '|')]
    flags: Vec<Flag>,
    /// The length of the windows, for details
    #[arg(long, value_name = "TIME", value_parser = parameters::length)]
    window: Option<Nanos>,
    #[command(flatten)]
    scope: Scope,
}

#[derive(Clone, Copy, ValueEnum)]
enum Mode {
    Plot,
    Details,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
#[value(rename_all = "camelCase")]
enum Flag {
    Stw,
    Background,
    Assist,
    Sweep,
    /// A script that joins words may leave a `|` at either end.
    #[value(alias = "")]
    System,
    PerProc,
    Mut,
}

/// A curve, or the worst windows: `null` if there are none.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
enum GoAnswer {
    #[serde(rename_all = "camelCase")]
    Plot {
        /// A window's length, then its MMU, or a value for each of `quantiles`.
        curve: Vec<Vec<serde_json::Value>>,
        quantiles: Option<Vec<f64>>,
        x_max: Nanos,
        x_min: Nanos,
    },
    Details(Vec<GoWindow>),
    NoWindows,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "PascalCase")]
struct GoWindow {
    /// The window's start, on the trace's own clock.
    time: Nanos,
    mutator_util: f64,
    #[serde(rename = "URL")]
    url: String,
}

/// The JSON of `go tool trace`'s MMU page
#[utoipa::path(
    get,
    path = "/traces/{id}/mmu",
    operation_id = "go_tool_mmu",
    responses((status = 200, description = "The curve or the windows", body = GoAnswer))
)]
pub async fn mmu(
    State(app): State<Arc<App>>,
    Path(id): Path<String>,
    uri: Uri,
) -> Result<Response, Problem> {
    let question =
        Question { traces: vec![app.trace(&id).await?], kind: "mmu", text: uri.to_string() };
    app.answer(question, || {
        let query: GoQuery = query::parse(uri.query().unwrap_or_default())?;
        Ok(move |sources: &[Source]| {
            let selection = sources[0].select(query.scope)?;
            Ok(Output::json(match query.mode {
                Mode::Plot => plot(&selection, &query)?,
                Mode::Details => details(&selection, &query)?,
            }))
        })
    })
    .await
}

impl GoQuery {
    fn flags(&self) -> IncludeFlags {
        let included = self.flags.iter().filter_map(|flag| match flag {
            Flag::Stw => Some(Category::Stw),
            Flag::Background => Some(Category::Background),
            Flag::Assist => Some(Category::Assist),
            Flag::Sweep => Some(Category::Sweep),
            Flag::System | Flag::PerProc | Flag::Mut => None,
        });
        let view = if self.flags.contains(&Flag::PerProc) { View::PerProc } else { View::System };
        IncludeFlags::new(included, view)
    }
}

fn plot(selection: &Selection<'_>, query: &GoQuery) -> Result<GoAnswer, AnswerError> {
    let curve_at = |windows: &[Nanos], quantiles: &[f64]| {
        let (windows, quantiles) = (windows.to_vec(), quantiles.to_vec());
        Mmu::compute(selection, &MmuQuery { flags: query.flags(), windows, quantiles })
    };
    // Six decades, from the longest of these at which the program can get nothing.
    let starts = [Nanos::from_secs(1), Nanos::from_millis(1), Nanos::from_micros(1)];
    let starved = curve_at(&starts, &[])?.mmu.iter().position(|&mmu| mmu < 0.0001);
    let x_min = starved.map_or(Nanos(1), |index| starts[index]);
    let x_max = Nanos(x_min.0 * 1_000_000).min(selection.range.length());

    let (low, high) = (x_min.as_f64().ln(), x_max.as_f64().ln());
    let window = |index| (f64::from(index) / f64::from(WINDOWS - 1) * (high - low) + low).exp();
    let windows: Vec<_> = (0..WINDOWS).map(|index| Nanos((window(index) as u64).max(1))).collect();

    let shares = query.flags.contains(&Flag::Mut).then(|| SHARES_BELOW.to_vec());
    let quantiles: Vec<_> = shares.iter().flatten().skip(1).map(|share| 1.0 - share).collect();
    let found = curve_at(&windows, &quantiles)?;
    let row = |(index, window): (usize, &Nanos)| {
        let quantiles = found.quantiles.iter().map(|curve| curve.utilization[index].into());
        [window.0.into(), found.mmu[index].into()].into_iter().chain(quantiles).collect()
    };
    let curve = windows.iter().enumerate().map(row).collect();
    Ok(GoAnswer::Plot { curve, quantiles: shares, x_max, x_min })
}

fn details(selection: &Selection<'_>, query: &GoQuery) -> Result<GoAnswer, AnswerError> {
    let needed = || AnswerError::BadQuery("`window` is needed with `mode=details`".to_owned());
    let window = query.window.ok_or_else(needed)?;
    let defaults: WorstQuery = query::parse(&format!("window={}&n=10", window.0))?;
    let worst = Worst::compute(selection, &WorstQuery { flags: query.flags(), ..defaults })?;
    let (page, track) = (selection.source.url.as_deref().unwrap_or_default(), selection.index);
    let linked = |window: &Window| GoWindow {
        time: selection.track.origin + window.start_ns,
        mutator_util: window.utilization,
        url: format!("{page}?track={track}&from={}&to={}", window.start_ns.0, window.end_ns.0),
    };
    let windows: Vec<_> = worst.windows.iter().map(linked).collect();
    Ok(if windows.is_empty() { GoAnswer::NoWindows } else { GoAnswer::Details(windows) })
}
