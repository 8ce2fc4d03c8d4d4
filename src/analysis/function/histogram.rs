//! For how long a piecewise linear value stays at or above each bin's lower edge.
//!
//! A line that takes `pace` nanoseconds per unit from a to b spends `pace × ((b − x)⁺ − (a − x)⁺)`
//! above x. So only its two corners are recorded, however many bins it crosses, and sums from the
//! top bin down give the exact time at every edge.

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

/// How a line spends its time: at a pace, or else level.
#[derive(Clone, Copy, Debug, Default)]
pub struct Course {
    pace: f64,
    level: f64,
}

impl Course {
    /// A line that rises so little that its pace would swamp the sums counts as level.
    #[inline]
    pub fn new(time: f64, from: f64, to: f64) -> Self {
        let is_level = (to - from).abs() <= from * 1e-7;
        let pace = std::hint::select_unpredictable(is_level, 0.0, time / (to - from));
        Self { pace, level: std::hint::select_unpredictable(is_level, time, 0.0) }
    }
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

    /// Records where one line ends and the next begins. The default course stands for none.
    #[inline]
    pub fn add_corner(&mut self, at: Binned, before: Course, after: Course) {
        let (bin, weight) = (&mut self.0[at.bin], before.pace - after.pace);
        bin.weight += weight;
        bin.moment += weight * at.value + after.level;
    }

    #[inline]
    pub fn add_line(&mut self, time: f64, from: Binned, to: Binned) {
        let course = Course::new(time, from.value, to.value);
        self.add_corner(from, Course::default(), course);
        self.add_corner(to, course, Course::default());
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
