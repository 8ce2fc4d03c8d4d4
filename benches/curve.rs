//! The MMU search and the quantiles beside a plain two-cursor pass, all on one thread.
//!
//! Given a Go trace of at least a million steps, it prints the seconds that each took, as JSON.

#![allow(unused, reason = "the library keeps these modules private, so they are built again here")]

#[path = "../src/analysis/mod.rs"]
mod analysis;
#[path = "../src/model/mod.rs"]
mod model;
#[path = "../src/read/mod.rs"]
mod read;

use std::fs::File;
use std::time::Instant;

use analysis::findings::{HasWords, Words};
use analysis::mmu::default_windows;
use analysis::{IncludeFlags, Scope, Source, TimeRange, Utilization, View};
use anyhow::{Context, ensure};
use model::{Application, Category, Collector, Coverage, Nanos, Span, Trace, Track};
use serde_json::{Value, json};

const STEPS: usize = 1_000_000;

/// Time, level, and the loss before it.
type Step = (u64, u64, u128);

impl HasWords for Track {
    fn words(&self) -> Words {
        Words::NEUTRAL
    }
}

fn main() -> anyhow::Result<()> {
    let Some(path) = std::env::args().nth(1).filter(|argument| !argument.starts_with('-')) else {
        return Ok(());
    };
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    let recorded = read::trace(File::open(path)?, read::Limits::default())?;
    let equal = Trace { tracks: vec![equal_pauses()], ..recorded.clone() };
    println!(
        "{}",
        json!({"recorded": measure(recorded, STEPS)?, "equal": measure(equal, 2 * STEPS - 1)?})
    );
    Ok(())
}

/// The worst case for skipping: every stretch holds a window as bad as the worst.
fn equal_pauses() -> Track {
    let mut track = Track::builder("equal pauses", Collector::Go, Application::Processors);
    let label = track.names.intern("pause");
    let pause = |index: u64| {
        Span::pause(label, Nanos::from_millis(index), Nanos::from_micros(index * 1000 + 100))
    };
    track.spans = (0..STEPS as u64).map(pause).collect();
    track.coverage.stw = Coverage::MEASURED;
    track.finish(Nanos::ZERO, Nanos::from_millis(STEPS as u64))
}

fn measure(trace: Trace, count: usize) -> anyhow::Result<Value> {
    let source = Source::local("", trace);
    let selection = source.select(Scope::default())?;
    let utilization = selection.utilization(&IncludeFlags::new(Category::ALL, View::System))?;
    let (series, _) =
        utilization.series_in(selection.range).next().context("the trace is empty")?;
    let steps =
        series.function.steps().all().get(..=count).context("the trace has too few steps")?;
    let steps: Vec<Step> =
        steps.iter().map(|step| (step.at, step.level.into(), step.lost_before)).collect();
    let range = TimeRange { from: Nanos::ZERO, to: Nanos(steps[count].0) };
    let windows = default_windows(range.length());
    let full = steps.iter().map(|step| step.1).max().context("no steps")?;

    let (plain_s, plain) = fastest(|| {
        windows.iter().map(|window| plain_pass(&steps, full, window.0)).collect::<Vec<_>>()
    });
    let (search_s, mmu) = fastest(|| utilization.mmu(range, &windows));
    let (quantiles_s, _) =
        fastest(|| utilization.quantiles(range, &windows, &mmu, &[0.95, 0.99, 0.999]));
    ensure!(mmu == plain, "the search and the plain pass disagree");
    Ok(json!({"plain": plain_s, "search": search_s, "quantiles": quantiles_s}))
}

/// Tries the window that starts at each step and the one that ends there. `full` is a pause's level.
fn plain_pass(steps: &[Step], full: u64, window: u64) -> f64 {
    let lost_until =
        |step: &Step, time: u64| step.2 + u128::from(step.1) * u128::from(time - step.0);
    let (end, mut ahead, mut behind, mut most) = (steps[steps.len() - 1].0, 0, 0, 0);
    for &(at, _, lost) in steps {
        if at + window <= end {
            while steps[ahead + 1].0 < at + window {
                ahead += 1;
            }
            most = most.max(lost_until(&steps[ahead], at + window) - lost);
        }
        if at >= window {
            while steps[behind + 1].0 < at - window {
                behind += 1;
            }
            most = most.max(lost - lost_until(&steps[behind], at - window));
        }
    }
    let all = u128::from(full) * u128::from(window);
    (all - most) as f64 / all as f64
}

fn fastest<T>(mut work: impl FnMut() -> T) -> (f64, T) {
    let mut timed = || {
        let began = Instant::now();
        let result = std::hint::black_box(work());
        (began.elapsed().as_secs_f64(), result)
    };
    let (first, second) = (timed(), timed());
    (first.0.min(second.0).min(timed().0), first.1)
}
