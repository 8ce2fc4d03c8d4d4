//! Builds a view's step functions: one for the system, or one for each life of a lane.

use std::collections::BTreeMap;

use super::{FunctionKey, Load, SpanWeights, edges};
use crate::analysis::cache::Cache;
use crate::analysis::function::{Function, Step, StepsBuilder};
use crate::analysis::{AnswerError, TimeRange, View};
use crate::model::{Application, LaneId, Nanos, Span, Track};

/// Every lane repeats every pause. This many repeats take about a gigabyte.
const MAX_REPEATED_SPANS: usize = 16_000_000;
const MAX_SERIES: usize = 100_000;

/// The function of the system, or of one lane for as long as it lives.
#[derive(Debug)]
pub struct Series {
    /// `None` for the system, and where all lanes are alike.
    pub lane: Option<LaneId>,
    pub function: Function,
}

pub fn build(
    track: &Track,
    key: FunctionKey,
    cache: &dyn Cache,
) -> Result<Vec<Series>, AnswerError> {
    let weights = SpanWeights::new(track, key.view, key.cpus);
    let included = |span: &&Span| key.include.contains(span.category) && weights.counts(span);
    let whole = TimeRange { from: Nanos::ZERO, to: track.duration };
    if key.view == View::System {
        return Ok(Vec::from_iter(series(
            None,
            whole,
            track.spans.iter().filter(included),
            weights,
        )));
    }

    let mut shared = Vec::new();
    let mut own: BTreeMap<LaneId, Vec<&Span>> = BTreeMap::new();
    for span in track.spans.iter().filter(included) {
        weights.own_lane(span).map_or(&mut shared, |lane| own.entry(lane).or_default()).push(span);
    }
    let mut lives = match track.application {
        Application::Processors => processor_lives(track),
        Application::Threads | Application::OneThread => {
            own.keys().map(|&lane| (Some(lane), whole)).collect()
        }
    };
    if lives.is_empty() {
        lives.push((None, whole));
    }
    if lives.len() > MAX_SERIES || lives.len().saturating_mul(shared.len()) > MAX_REPEATED_SPANS {
        return Err(AnswerError::CannotTell(format!(
            "The per-proc view would repeat {} spans on {} lanes; the limits are {MAX_REPEATED_SPANS} repeats and \
             {MAX_SERIES} lanes. Use the system view, or leave `stw` out.",
            shared.len(),
            lives.len(),
        )));
    }
    // A span makes two steps, and their index adds an eighth.
    cache.reserve((lives.len() - 1) * shared.len() * size_of::<Step>() * 9 / 4);
    let of_lane = |(lane, life): (Option<LaneId>, TimeRange)| {
        let own = lane.and_then(|lane| own.get(&lane)).into_iter().flatten();
        let alive = |span: &&Span| life.overlap(span.start, span.end).is_some();
        let mut spans: Vec<&Span> = shared.iter().chain(own).copied().filter(alive).collect();
        spans.sort_by_key(|span| span.start);
        series(lane, life, spans.into_iter(), weights)
    };
    Ok(lives.into_iter().filter_map(of_lane).collect())
}

/// Raising the count starts lives and lowering it ends them. Stops once past [`MAX_SERIES`].
fn processor_lives(track: &Track) -> Vec<(Option<LaneId>, TimeRange)> {
    let counts = track.processors.iter().enumerate().map(|(index, change)| {
        (if index == 0 { Nanos::ZERO } else { change.at }, change.count as usize)
    });
    let (mut births, mut lives) = (Vec::new(), Vec::new());
    for (at, count) in counts.chain([(track.duration, 0)]) {
        let ending = births.iter().enumerate().skip(count);
        lives.extend(ending.map(|(lane, &from)| (Some(lane.into()), TimeRange { from, to: at })));
        births.resize(count, at);
        if lives.len() > MAX_SERIES {
            break;
        }
    }
    lives
}

fn series<'a>(
    lane: Option<LaneId>,
    life: TimeRange,
    spans: impl Iterator<Item = &'a Span>,
    weights: SpanWeights<'_>,
) -> Option<Series> {
    let mut steps = StepsBuilder::new(life.from.0);
    let mut load = Load::new(weights);
    edges(spans, weights.resizes(), |at, change| {
        load.apply(change);
        steps.set(at.0, load.level());
    });
    Some(Series { lane, function: Function::new(steps.finish(life.to.0)?) })
}
