//! How a young pause grows with eden: as a power of it, fitted to the whole range.
//!
//! The exponent is near 1 where the survivors live long, since twice the eden then holds twice as
//! many. It is near 0 where they are the same few recent objects at any size. The share that gets
//! promoted gives a first guess, which a regression overrules as far as eden has varied.

use crate::analysis::Selection;
use crate::analysis::rates::allocated_between;
use crate::analysis::what_if::allocation::sample;
use crate::analysis::what_if::statistics::{mean, quantile};
use crate::model::CollectionKind;

/// The first guess, where nothing is promoted and where all survivors are, and its deviation.
const EXPONENTS: [f64; 2] = [0.15, 0.85];
const GUESS_DEVIATION: f64 = 0.22;
/// A collector that sizes eden by its own pauses biases a regression, however many there are.
const LEAST_DEVIATION: f64 = 0.08;
/// While a program builds its data up, more than this survives at any size.
const MAX_SURVIVAL: f64 = 0.8;
/// Deviations either way that hold 8 in 10.
const DEVIATIONS: f64 = 1.28;
/// The factor by which the mean pause differs between two runs with the same eden.
const RERUN_FACTOR: f64 = 1.2;
/// Pauses are said not to depend on eden where it has varied by this factor, in at least so many,
/// and explains under this share of their variance.
const INDEPENDENT: (f64, f64, f64) = (1.5, 20.0, 0.1);

/// The mean young pause, in nanoseconds, for any eden in bytes.
#[derive(Clone, Copy, Debug)]
pub struct PauseFit {
    pub exponent: f64,
    deviation: f64,
    /// The fit passes through this eden and the recorded mean pause.
    pub usual_eden: f64,
    usual_pause: f64,
    /// The 90th percentile of a pause, as a multiple of the mean.
    pub tail: f64,
    pub smallest_eden: f64,
    pub largest_eden: f64,
    /// Whether eden has varied, and the pauses have not followed it.
    pub is_independent: bool,
}

impl PauseFit {
    /// `None` without a young pause whose eden is known.
    pub fn of(selection: &Selection<'_>) -> Option<Self> {
        let (track, mut copied, mut promoted) = (selection.track, 0.0, 0.0);
        let point = |index: usize| {
            let young =
                Some(&track.collections[index]).filter(|it| it.kind == CollectionKind::Young)?;
            let copying = track.details(young).copying.unwrap_or_default();
            let previous =
                track.collections[..index].iter().rev().take(8).find(|it| it.heap.is_some());
            let eden = copying.eden.or_else(|| allocated_between(track, previous?, young))?;
            if let Some((all, old)) = copying.copied.zip(copying.promoted) {
                (copied, promoted) = (copied + all as f64, promoted + old as f64);
            }
            let pause = (young.end - young.start).as_f64().max(1e3);
            let is_typical =
                copying.copied.is_none_or(|copied| (copied as f64) < MAX_SURVIVAL * eden as f64);
            (eden > 0).then_some(((eden as f64, pause), is_typical))
        };
        let (points, is_typical): (Vec<_>, Vec<_>) = sample(selection).0.filter_map(point).unzip();
        let typical: Vec<_> =
            points.iter().zip(is_typical).filter(|it| it.1).map(|it| *it.0).collect();
        // What is promoted was copied at least once before.
        let lasting = if copied > 0.0 { (2.0 * promoted / copied).min(1.0) } else { 0.5 };
        let regressed = if typical.len() * 2 > points.len() { &typical } else { &points };
        Self::through(&points, regressed, EXPONENTS[0] + lasting * (EXPONENTS[1] - EXPONENTS[0]))
    }

    fn through(points: &[(f64, f64)], regressed: &[(f64, f64)], guess: f64) -> Option<Self> {
        let logs = || regressed.iter().map(|(eden, pause)| (eden.ln(), pause.ln()));
        let (x, y) = (mean(logs().map(|it| it.0))?, mean(logs().map(|it| it.1))?);
        let moment = |term: fn(f64, f64) -> f64| mean(logs().map(|it| term(it.0 - x, it.1 - y)));
        let (xx, xy, yy) = (moment(|x, _| x * x)?, moment(|x, y| x * y)?, moment(|_, y| y * y)?);
        let count = regressed.len() as f64;
        let eden = |share| quantile(regressed.iter().map(|it| it.0), share);
        // A few small edens, such as those of the start, say little about size and much else.
        let has_varied = eden(0.9)? >= INDEPENDENT.0 * eden(0.25)? && count >= INDEPENDENT.1;

        let (mut exponent, mut precision) = (guess, GUESS_DEVIATION.powi(-2));
        if has_varied {
            let variance = (yy - xy * xy / xx).max(0.0) / (count * xx) + LEAST_DEVIATION.powi(2);
            exponent = (guess * precision + xy / xx / variance) / (precision + 1.0 / variance);
            precision += 1.0 / variance;
        }
        let exponent = exponent.clamp(0.01, 1.0);
        let usual_eden = mean(points.iter().map(|it| it.0.powf(exponent)))?.powf(1.0 / exponent);
        let mut fit = Self {
            exponent,
            deviation: precision.sqrt().recip(),
            usual_eden,
            usual_pause: mean(points.iter().map(|it| it.1))?,
            tail: 1.0,
            smallest_eden: points.iter().map(|it| it.0).reduce(f64::min)?,
            largest_eden: points.iter().map(|it| it.0).reduce(f64::max)?,
            is_independent: has_varied && (xy <= 0.0 || xy * xy < INDEPENDENT.2 * xx * yy),
        };
        fit.tail =
            quantile(points.iter().map(|&(eden, pause)| pause / fit.mean(eden)), 0.9)?.max(1.0);
        Some(fit)
    }

    /// The same with the exponent at one end of its range, for a `bias` of -1 or 1.
    pub fn biased(self, bias: f64) -> Self {
        Self {
            exponent: (self.exponent + bias * DEVIATIONS * self.deviation).clamp(0.01, 1.0),
            ..self
        }
    }

    /// The fits at the corners of what is plausible, in the exponent and in the machine's speed.
    pub fn extremes(self) -> [Self; 4] {
        [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)].map(|(bias, slower): (f64, f64)| {
            Self { usual_pause: self.usual_pause * RERUN_FACTOR.powf(slower), ..self.biased(bias) }
        })
    }

    pub fn mean(&self, eden: f64) -> f64 {
        self.usual_pause * (eden / self.usual_eden).powf(self.exponent)
    }

    /// The eden at which the mean pause is this long.
    pub fn eden_for(&self, pause: f64) -> f64 {
        self.usual_eden * (pause / self.usual_pause).powf(1.0 / self.exponent)
    }
}
