//! A panel of named, stacked, horizontal bars.

use plotters::style::text_anchor::HPos;

use super::canvas::{Canvas, Drawn, MARGIN, SMALL, Swatch, shorten, text_width};
use super::colour::{INK, MUTED};
use super::{Axis, Colour};

const ROW_HEIGHT: f64 = 22.0;
const INDENT: f64 = 12.0;

#[derive(Clone, Debug)]
pub struct Bars {
    pub axis: Axis,
    /// What each colour means.
    pub legend: Vec<(String, Colour)>,
    /// A few dozen at most: each takes a line.
    pub bars: Vec<Bar>,
}

#[derive(Clone, Debug)]
pub struct Bar {
    pub label: String,
    /// How far the label is indented, in a tree.
    pub depth: usize,
    /// Stacked from the left; their sum is written beside them.
    pub parts: Vec<(Colour, f64)>,
}

impl Bar {
    pub fn new(label: impl Into<String>, parts: impl IntoIterator<Item = (Colour, f64)>) -> Self {
        Self { label: label.into(), depth: 0, parts: parts.into_iter().collect() }
    }

    fn total(&self) -> f64 {
        self.parts.iter().map(|part| part.1).sum()
    }

    fn indent(&self) -> f64 {
        self.depth.min(6) as f64 * INDENT
    }
}

impl Bars {
    pub(super) fn draw(&self, canvas: &mut Canvas<'_>) -> Drawn {
        canvas.legend(
            self.legend
                .iter()
                .map(|(name, colour)| (&**name, *colour, Swatch::Patch { opacity: 1.0 })),
        )?;
        canvas.y += 4.0;
        let widest = self
            .bars
            .iter()
            .map(|bar| bar.indent() + text_width(&bar.label, SMALL))
            .fold(0.0, f64::max);
        let left = MARGIN + widest.min(canvas.width * 0.4) + 10.0;
        // The axis runs past the longest bar, to leave room for its value.
        let headroom = 1.0 / (1.0 - 58.0 / (canvas.width - left - MARGIN));
        let scale = self.axis.fit(self.bars.iter().map(|bar| bar.total() * headroom));
        let frame =
            canvas.frame(left, self.bars.len() as f64 * ROW_HEIGHT, scale, &self.axis.label)?;
        for (row, bar) in self.bars.iter().enumerate() {
            let y = frame.top + (row as f64 + 0.5) * ROW_HEIGHT;
            let label = shorten(&bar.label, SMALL, left - 9.0 - MARGIN - bar.indent());
            canvas.text(&label, (MARGIN + bar.indent(), y), HPos::Left, SMALL, INK)?;
            let mut sum = 0.0;
            for &(colour, value) in bar.parts.iter().filter(|part| part.1 > 0.0) {
                let (from, to) = (frame.x_of(sum), frame.x_of(sum + value));
                canvas.rectangle(
                    (from, y - 7.0),
                    (to.max(from + 0.75), y + 7.0),
                    colour.rgb(),
                    1.0,
                )?;
                sum += value;
            }
            let (value, end) = (scale.unit.show(sum), frame.x_of(sum));
            if end + 5.0 + text_width(&value, SMALL) <= canvas.width {
                canvas.text(&value, (end + 5.0, y), HPos::Left, SMALL, MUTED)?;
            } else {
                canvas.text(&value, (end - 5.0, y), HPos::Right, SMALL, INK)?;
            }
        }
        Ok(())
    }
}
