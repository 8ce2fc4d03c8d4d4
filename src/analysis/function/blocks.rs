//! Nested blocks of steps, which bound the loss of many windows at once.
//!
//! A block holds the chord of the prefix sum across it, and how far the sum strays below and above
//! that chord. A window's loss is the sum at its end less the sum at its start. So for windows that
//! start in one block and end in another, it lies in a band around the difference of two chords:
//!
//! ```text
//!   prefix sum                              __.--'  far block: at most `above` over its chord
//!        |            . . . . . . .  __.--''
//!        |   __.--''  near block: at most `below` under its chord
//!        +---|-------|---------------|----------|--- time
//! ```
//!
//! A search starts with the top block as both, and halves one or the other only while the band is
//! too wide to decide.

use super::slide::Slide;
use super::{Function, Step, Steps, Windows};

const STEPS_PER_LEAF: usize = 32;

#[derive(Clone, Copy, Debug)]
struct Block {
    start: u64,
    end: u64,
    lost_before: f64,
    slope: f64,
    below: f64,
    above: f64,
    peak: u32,
}

impl Block {
    /// A block from one step to another that nothing strays from yet.
    fn between(first: &Step, last: &Step) -> Self {
        let slope = (last.lost_before - first.lost_before) as f64 / (last.at - first.at) as f64;
        let lost_before = first.lost_before as f64;
        Self { start: first.at, end: last.at, lost_before, slope, below: 0.0, above: 0.0, peak: 0 }
    }

    fn leaf(steps: &[Step]) -> Self {
        let mut leaf = Self::between(&steps[0], &steps[steps.len() - 1]);
        let mut stray = 0.0;
        for pair in steps.windows(2) {
            stray += (f64::from(pair[0].level) - leaf.slope) * (pair[1].at - pair[0].at) as f64;
            leaf.widen(-stray, stray, pair[0].level);
        }
        leaf
    }

    /// Widens this block's band until it holds that of a leaf inside it.
    fn enclose(&mut self, leaf: &Self) {
        let [first, last] = [leaf.start, leaf.end].map(|time| leaf.chord(time) - self.chord(time));
        self.widen(leaf.below - first.min(last), leaf.above + first.max(last), leaf.peak);
    }

    fn widen(&mut self, below: f64, above: f64, peak: u32) {
        self.below = self.below.max(below);
        self.above = self.above.max(above);
        self.peak = self.peak.max(peak);
    }

    fn chord(&self, time: u64) -> f64 {
        self.lost_before + self.slope * (time - self.start).cast_signed() as f64
    }
}

/// Tiers of blocks: the leaves first, then each tier with blocks twice as long.
#[derive(Debug)]
pub struct Blocks {
    tiers: Vec<Vec<Block>>,
    /// More than rounding can have moved any bound, which keeps the searches exact.
    slack: f64,
}

impl Blocks {
    pub fn new(steps: &Steps) -> Self {
        let all = steps.all();
        let count = all.len() - 1;
        let part = |index: usize, size: usize| &all[index * size..=((index + 1) * size).min(count)];
        let leaves = (0..count.div_ceil(STEPS_PER_LEAF))
            .map(|index| Block::leaf(part(index, STEPS_PER_LEAF)));
        let mut tiers = vec![leaves.collect::<Vec<_>>()];
        while tiers[tiers.len() - 1].len() > 1 {
            let leaves_each = 1 << tiers.len();
            let tier = tiers[0].chunks(leaves_each).enumerate().map(|(index, leaves)| {
                let steps = part(index, leaves_each * STEPS_PER_LEAF);
                let mut block = Block::between(&steps[0], &steps[steps.len() - 1]);
                leaves.iter().for_each(|leaf| block.enclose(leaf));
                block
            });
            tiers.push(tier.collect());
        }
        Self { tiers, slack: all[count].lost_before as f64 * 1e-13 }
    }

    pub fn size_in_bytes(&self) -> usize {
        self.tiers.iter().map(|tier| size_of_val(&**tier)).sum()
    }
}

#[derive(Clone, Copy)]
struct Node<'a> {
    tier: usize,
    index: usize,
    block: &'a Block,
}

/// Windows that all start in one block and end in another.
#[derive(Clone, Copy)]
pub struct WindowGroup<'a> {
    function: &'a Function,
    near: Node<'a>,
    far: Node<'a>,
    pub windows: Windows,
}

/// A group's losses are within `spread` of the line from `first` to `last`.
pub struct Band {
    pub first: f64,
    pub last: f64,
    pub spread: f64,
}

impl Band {
    #[inline]
    pub fn highest(&self) -> f64 {
        self.first.max(self.last) + self.spread
    }
}

impl<'a> WindowGroup<'a> {
    /// `windows` must lie inside the function.
    pub fn new(function: &'a Function, windows: Windows) -> Self {
        let tier = function.blocks.tiers.len() - 1;
        let top = Node { tier, index: 0, block: &function.blocks.tiers[tier][0] };
        Self { function, near: top, far: top, windows }
    }

    #[inline]
    pub fn band(&self) -> Band {
        let (near, far, windows) = (self.near.block, self.far.block, self.windows);
        let (over, under) = (far.above + near.below, far.below + near.above);
        let middle =
            |start| far.chord(start + windows.length) - near.chord(start) + (over - under) / 2.0;
        let spread = (over + under) / 2.0 + self.function.blocks.slack;
        Band { first: middle(windows.first), last: middle(windows.last), spread }
    }

    /// No window holds a higher level. For those shorter than a step, this bounds better than the band.
    #[inline]
    pub fn peak(&self) -> u32 {
        let (near, far, tiers) = (self.near.block, self.far.block, &self.function.blocks.tiers);
        if far.start <= near.end { near.peak.max(far.peak) } else { tiers[tiers.len() - 1][0].peak }
    }

    /// That of the larger block; leaves are tier 0.
    pub fn tier(&self) -> usize {
        self.near.tier.max(self.far.tier)
    }

    /// The earlier and the later windows, divided where the longer block's halves meet; `None`
    /// once both blocks are leaves.
    #[inline]
    pub fn halve(mut self) -> Option<[Self; 2]> {
        loop {
            let length =
                |node: Node<'_>| if node.tier == 0 { 0 } else { node.block.end - node.block.start };
            let halve_far = length(self.far) > length(self.near);
            let (node, offset) =
                if halve_far { (self.far, self.windows.length) } else { (self.near, 0) };
            let tier = node.tier.checked_sub(1)?;
            let with_child = |index: usize| {
                let child = Node { tier, index, block: &self.function.blocks.tiers[tier][index] };
                if halve_far { Self { far: child, ..self } } else { Self { near: child, ..self } }
            };
            let middle = self.function.blocks.tiers[tier][2 * node.index].end;
            if middle >= self.windows.last + offset {
                self = with_child(2 * node.index);
            } else if middle <= self.windows.first + offset {
                self = with_child(2 * node.index + 1);
            } else {
                let [mut earlier, mut later] = [0, 1].map(|half| with_child(2 * node.index + half));
                earlier.windows.last = middle - offset;
                later.windows.first = middle - offset;
                return Some([earlier, later]);
            }
        }
    }

    #[inline]
    pub fn slide(&self) -> Slide<'a> {
        let (steps, windows) = (&self.function.steps, self.windows);
        let from = |node: Node<'_>, time: u64| {
            let size = STEPS_PER_LEAF << node.tier;
            let inside = steps.starting_at(node.index * size);
            &inside[inside[1..size.min(inside.len())].partition_point(|step| step.at <= time)..]
        };
        Slide {
            windows,
            near: from(self.near, windows.first),
            far: from(self.far, windows.first + windows.length),
        }
    }
}
