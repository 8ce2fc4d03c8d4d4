//! Two forecasters: weighted medians of recent pauses, those most like the next weighing most.

use super::clues::Clues;

/// A fixed number of pauses is kept, so each forecast takes a fixed time.
const MEMORY: usize = 256;
/// A pause whose clues are off by 1 in all weighs e⁻² as much.
const SHARPNESS: f64 = 2.0;
const WEIGHT_OF_OTHER_KINDS: f64 = 0.3;

#[derive(Default)]
pub struct Neighbours {
    /// Shortest first.
    recent: Vec<Neighbour>,
    seen: usize,
    latest: Option<f64>,
}

struct Neighbour {
    number: usize,
    clues: Clues,
    /// The logarithm of the pause before it.
    preceded_by: Option<f64>,
    log_length: f64,
}

impl Neighbours {
    /// The patient forecast and the quick one, which forgets sooner and looks for pauses that
    /// followed one like the latest.
    pub fn forecasts(&self, clues: &Clues) -> Option<[f64; 2]> {
        let (patient, quick): (Vec<f64>, Vec<f64>) =
            self.recent.iter().map(|pause| self.weights(pause, clues)).unzip();
        Some([self.median(&patient)?, self.median(&quick)?])
    }

    fn weights(&self, pause: &Neighbour, clues: &Clues) -> (f64, f64) {
        let apart = |a: Option<f64>, b: Option<f64>| a.zip(b).map_or(0.0, |(a, b)| (a - b).abs());
        let likeness = |distance: f64| (-SHARPNESS * distance).exp();
        let pairs = pause.clues.values.iter().zip(&clues.values);
        let kinship = if pause.clues.kind == clues.kind { 1.0 } else { WEIGHT_OF_OTHER_KINDS };
        let fading = ((self.seen - pause.number) as f64).sqrt().sqrt();
        let patient = kinship * likeness(pairs.map(|(&a, &b)| apart(a, b)).sum()) / fading;
        (patient, patient * likeness(apart(pause.preceded_by, self.latest)) / fading)
    }

    fn median(&self, weights: &[f64]) -> Option<f64> {
        let mut left = weights.iter().sum::<f64>() / 2.0;
        let median = weights.iter().position(|weight| {
            left -= weight;
            left <= 0.0
        })?;
        Some(self.recent[median].log_length)
    }

    pub fn learn(&mut self, clues: &Clues, log_length: f64) {
        let (number, preceded_by) = (self.seen, self.latest.replace(log_length));
        self.seen += 1;
        self.recent.retain(|pause| number - pause.number < MEMORY);
        let place = self.recent.partition_point(|pause| pause.log_length < log_length);
        self.recent.insert(place, Neighbour { number, clues: *clues, preceded_by, log_length });
    }
}
