//! The JSON of `go tool trace`'s own MMU page, with our numbers in it, for scripts that read it.

use clap::{Args, ValueEnum};
use serde::Serialize;

use super::{AnswerError, Lens, Subject, View, parameters};
use crate::model::{Category, Nanos};

const SAMPLES: usize = 100;
const DETAILS: usize = 10;
/// The viewer names a quantile by the share of windows that are worse.
const SHARES_WORSE: [f64; 4] = [0.0, 0.001, 0.01, 0.05];

#[derive(Clone, Debug, Args)]
pub struct ViewerQuery {
    /// The curve, or the worst windows of one length
    #[arg(long)]
    pub mode: Mode,
    /// Any of stw, background, assist, sweep, safepoint, system, perProc and mut, joined by |
    #[arg(long, value_delimiter = '|', value_parser = flag)]
    flags: Vec<Flag>,
    /// The length of the windows, for `mode=details`
    #[arg(long, value_name = "TIME", value_parser = parameters::length)]
    window: Option<Nanos>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Mode {
    Plot,
    Details,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Flag {
    Include(Category),
    System,
    PerProc,
    Quantiles,
}

fn flag(word: &str) -> Result<Flag, &'static str> {
    match word {
        "" | "system" => Ok(Flag::System),
        "perProc" => Ok(Flag::PerProc),
        "mut" => Ok(Flag::Quantiles),
        _ => Category::named(word).map(Flag::Include).ok_or(
            "the flags are stw, background, assist, sweep, safepoint, system, perProc and mut",
        ),
    }
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum ViewerAnswer {
    #[serde(rename_all = "camelCase")]
    Plot {
        curve: Vec<Vec<serde_json::Value>>,
        quantiles: Option<[f64; 4]>,
        x_max: Nanos,
        x_min: Nanos,
    },
    Details(Option<Vec<Detail>>),
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "PascalCase")]
pub struct Detail {
    /// On the trace's own clock.
    time: Nanos,
    mutator_util: f64,
    #[serde(rename = "URL")]
    url: String,
}

impl ViewerQuery {
    pub fn answer(&self, subject: &Subject<'_>) -> Result<ViewerAnswer, AnswerError> {
        match self.mode {
            Mode::Plot => self.plot(subject),
            Mode::Details => self.details(subject),
        }
    }

    fn lens(&self) -> Lens {
        let include = Category::ALL
            .into_iter()
            .filter(|&category| self.flags.contains(&Flag::Include(category)));
        Lens::new(
            include,
            if self.flags.contains(&Flag::PerProc) { View::PerProc } else { View::System },
        )
    }

    fn plot(&self, subject: &Subject<'_>) -> Result<ViewerAnswer, AnswerError> {
        let (utilization, range) = (subject.utilization(&self.lens())?, subject.range);
        let starts = [Nanos::from_secs(1), Nanos::from_millis(1), Nanos::from_micros(1)];
        let at_zero =
            starts.into_iter().zip(utilization.mmu(range, &starts)).find(|&(_, mmu)| mmu < 0.0001);
        let x_min = at_zero.map_or(Nanos(1), |(window, _)| window);
        let x_max = Nanos(x_min.0 * 1_000_000).min(range.length());
        let (low, high) = (x_min.as_f64().ln(), x_max.as_f64().ln());
        let window = |index| {
            Nanos((index as f64 / (SAMPLES - 1) as f64 * (high - low) + low).exp().max(1.0) as u64)
        };
        let windows: Vec<Nanos> = (0..SAMPLES).map(window).collect();

        let mmu = utilization.mmu(range, &windows);
        let quantiles = self.flags.contains(&Flag::Quantiles).then_some(SHARES_WORSE);
        let curves = match quantiles {
            Some(worse) => {
                utilization.quantiles(range, &windows, &mmu, &worse.map(|share| 1.0 - share))
            }
            None => vec![mmu],
        };
        let row = |index: usize| {
            std::iter::once(windows[index].0.into())
                .chain(curves.iter().map(|curve| curve[index].into()))
                .collect()
        };
        Ok(ViewerAnswer::Plot { curve: (0..SAMPLES).map(row).collect(), quantiles, x_max, x_min })
    }

    fn details(&self, subject: &Subject<'_>) -> Result<ViewerAnswer, AnswerError> {
        let no_window =
            || AnswerError::BadQuery("`mode=details` needs a `window`, in nanoseconds".to_owned());
        let window = self.window.ok_or_else(no_window)?;
        let page = subject.source.url.as_deref().unwrap_or_default();
        let dips = subject.utilization(&self.lens())?.worst(subject.range, window, DETAILS);
        let details = dips.iter().map(|dip| Detail {
            time: subject.track.origin + dip.range.from,
            mutator_util: dip.utilization,
            url: format!(
                "{page}?track={}&from={}&to={}&section=timeline",
                subject.index, dip.range.from.0, dip.range.to.0
            ),
        });
        Ok(ViewerAnswer::Details((!dips.is_empty()).then(|| details.collect())))
    }
}
