//! A forecaster: the weighted median of recent pauses, those most like the next weighing most.

use super::clues::Clues;

/// A fixed number of pauses is kept, so each forecast takes a fixed time.
const MEMORY: usize = 128;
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
    /// The pause before it, which counts as one more clue.
    preceded_by: Option<f64>,
    log_length: f64,
}

impl Neighbours {
    pub fn forecast(&self, clues: &Clues) -> Option<f64> {
        let weights: Vec<f64> = self.recent.iter().map(|pause| self.weight(pause, clues)).collect();
        let mut left = weights.iter().sum::<f64>() / 2.0;
        let median = weights.iter().position(|weight| {
            left -= weight;
            left <= 0.0
        })?;
        Some(self.recent[median].log_length)
    }

    fn weight(&self, pause: &Neighbour, clues: &Clues) -> f64 {
        let apart = |a: Option<f64>, b: Option<f64>| a.zip(b).map_or(0.0, |(a, b)| (a - b).abs());
        let pairs = pause.clues.values.iter().zip(&clues.values);
        let distance =
            pairs.map(|(&a, &b)| apart(a, b)).sum::<f64>() + apart(pause.preceded_by, self.latest);
        let kinship = if pause.clues.kind == clues.kind { 1.0 } else { WEIGHT_OF_OTHER_KINDS };
        let age = (self.seen - pause.number) as f64;
        kinship * (-SHARPNESS * distance).exp() / age.sqrt()
    }

    pub fn learn(&mut self, clues: &Clues, log_length: f64) {
        let (number, preceded_by) = (self.seen, self.latest.replace(log_length));
        self.seen += 1;
        self.recent.retain(|pause| number - pause.number < MEMORY);
        let place = self.recent.partition_point(|pause| pause.log_length < log_length);
        self.recent.insert(place, Neighbour { number, clues: *clues, preceded_by, log_length });
    }
}
