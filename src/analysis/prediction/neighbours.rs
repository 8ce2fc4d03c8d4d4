//! Two nearest-neighbour forecasters: weighted medians of recent pauses, the most alike weighing most.

use std::array;
use std::sync::LazyLock;

use super::features::{FEATURES, Features};
use crate::model::NameId;

/// A fixed number of pauses is kept, so each forecast takes a fixed time.
const WINDOW: usize = 256;
/// A pause whose features are off by 1 in all weighs e⁻² as much.
const KERNEL_RATE: f64 = 2.0;
const WEIGHT_OF_OTHER_KINDS: f64 = 0.3;

/// The weight of a pause by its age, from 1 up: the inverse fourth root.
static RECENCY: LazyLock<[f64; WINDOW]> =
    LazyLock::new(|| array::from_fn(|index| ((index + 1) as f64).powf(-0.25)));

#[derive(Default)]
pub struct Neighbours {
    /// By their numbers, modulo the window.
    recent: Vec<Neighbour>,
    /// Their logarithms and places in `recent`, shortest first.
    by_length: Vec<(f64, usize)>,
    seen: usize,
    latest: Option<f64>,
}

struct Neighbour {
    kind: NameId,
    features: [Exponentials; FEATURES],
    /// The logarithm of the pause before it.
    preceded_by: Exponentials,
}

/// A value as e to the plus and minus of it, so that comparing two takes no exponential.
/// Both are infinite for an unknown one, which is then like any other.
#[derive(Clone, Copy)]
struct Exponentials(f64, f64);

impl Exponentials {
    fn of(value: Option<f64>) -> Self {
        let power = value.map(|value| (KERNEL_RATE * value).exp());
        power.map_or(Self(f64::INFINITY, f64::INFINITY), |power| Self(power, power.recip()))
    }

    /// e to the minus of their distance.
    fn similarity(self, other: Self) -> f64 {
        // Unlike `f64::min`, this is one instruction.
        let least = |a: f64, b: f64| if a < b { a } else { b };
        least(least(self.0 * other.1, self.1 * other.0), 1.0)
    }
}

impl Neighbours {
    fn describe(&self, features: &Features) -> Neighbour {
        Neighbour {
            kind: features.kind,
            features: features.values.map(Exponentials::of),
            preceded_by: Exponentials::of(self.latest),
        }
    }

    /// The slow forecast and the fast one, which forgets sooner and looks for pauses that followed
    /// one like the latest.
    pub fn forecasts(&self, features: &Features) -> Option<[f64; 2]> {
        let (next, recency) = (self.describe(features), &*RECENCY);
        let (mut slow, mut fast) = ([0.0; WINDOW], [0.0; WINDOW]);
        for (place, pause) in self.recent.iter().enumerate() {
            let recency = recency[(self.seen - 1 - place) % WINDOW];
            let kind = if pause.kind == next.kind { 1.0 } else { WEIGHT_OF_OTHER_KINDS };
            let pairs = pause.features.iter().zip(next.features);
            slow[place] = kind * recency * pairs.map(|(a, b)| a.similarity(b)).product::<f64>();
            fast[place] = slow[place] * recency * pause.preceded_by.similarity(next.preceded_by);
        }
        Some([self.median(&slow)?, self.median(&fast)?])
    }

    fn median(&self, weights: &[f64; WINDOW]) -> Option<f64> {
        let mut left = weights.iter().sum::<f64>() / 2.0;
        let median = self.by_length.iter().find(|&&(_, place)| {
            left -= weights[place];
            left <= 0.0
        });
        median.map(|pause| pause.0)
    }

    pub fn update(&mut self, features: &Features, log_length: f64) {
        let (pause, place) = (self.describe(features), self.seen % WINDOW);
        match self.by_length.iter().position(|pause| pause.1 == place) {
            Some(oldest) => {
                self.by_length.remove(oldest);
                self.recent[place] = pause;
            }
            None => self.recent.push(pause),
        }
        let rank = self.by_length.partition_point(|pause| pause.0 < log_length);
        self.by_length.insert(rank, (log_length, place));
        (self.seen, self.latest) = (self.seen + 1, Some(log_length));
    }
}
