//! For how long a piecewise linear value stays at or above each bin's lower edge.
//!
//! A line that takes `pace` nanoseconds per unit from a to b spends `pace × ((b − x)⁺ − (a − x)⁺)`
//! above x. So only its two corners are recorded, however many bins it crosses, and sums from the
//! top bin down give the exact time at every edge.

use std::hint::select_unpredictable;

#[derive(Clone, Copy, Debug, Default)]
struct Bin {
    /// Of its corners: the sum of their weights, and of weight times value plus any time spent level.
    weight: f64,
    moment: f64,
}

#[derive(Debug)]
pub struct Histogram(Vec<Bin>);

/// A value, and the bin that it falls in.
#[derive(Clone, Copy, Debug)]
pub struct Binned {
    pub value: f64,
    pub bin: usize,
}

impl Histogram {
    pub fn new(bins: usize) -> Self {
        Self(vec![Bin::default(); bins])
    }

    pub fn grow_to_hold(&mut self, bin: usize) {
        if bin >= self.0.len() {
            self.0.resize(bin + 1, Bin::default());
        }
    }

    /// A line that rises so little that its pace would swamp the sums counts as level.
    #[inline]
    pub fn add_line(&mut self, time: f64, from: Binned, to: Binned) {
        let is_level = (to.value - from.value).abs() <= from.value * 1e-7;
        let pace = select_unpredictable(is_level, 0.0, time / (to.value - from.value));
        self.0[from.bin].weight -= pace;
        self.0[from.bin].moment += select_unpredictable(is_level, time, 0.0) - pace * from.value;
        self.0[to.bin].weight += pace;
        self.0[to.bin].moment += pace * to.value;
    }

    /// Adds values that rise from `base`, which is in bin 0, to the bin `top` and fall back as fast.
    /// `time` and `pace` are their sums.
    pub fn add_trapezoids(&mut self, time: f64, base: f64, top: usize, pace: f64) {
        self.0[top].weight += 2.0 * pace;
        self.0[top].moment += time + 2.0 * pace * base;
    }

    /// The highest bin whose lower `edge` the value reaches for at least `time`, or else bin 0.
    pub fn bin_reached_for(&self, time: f64, edge: impl Fn(usize) -> f64) -> usize {
        let mut above = Bin::default();
        let reaches = |(index, bin): (usize, &Bin)| {
            above = Bin { weight: above.weight + bin.weight, moment: above.moment + bin.moment };
            (above.moment - above.weight * edge(index) >= time).then_some(index)
        };
        self.0.iter().enumerate().rev().find_map(reaches).unwrap_or(0)
    }
}
