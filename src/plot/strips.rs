//! A panel of named rows over time, each inked where something happened.

use plotters::style::text_anchor::HPos;

use super::canvas::{Canvas, Drawn, SMALL, shorten};
use super::colour::{GRID, MUTED};
use super::{Axis, Colour, Reading};

#[derive(Clone, Debug)]
pub struct Strips {
    pub x: Axis,
    pub strips: Vec<Strip>,
    pub readings: Vec<Reading>,
}

#[derive(Clone, Debug)]
pub struct Strip {
    pub label: String,
    /// Equal columns across the axis, each with a colour and how much of it is filled, up to 1.
    pub columns: Vec<Option<(Colour, f64)>>,
}

impl Strips {
    pub(super) fn draw(&self, canvas: &mut Canvas<'_>) -> Drawn {
        let row_height = if self.strips.len() > 8 { 15.0 } else { 24.0 };
        let (left, scale) = (canvas.gutter(), self.x.fit(std::iter::empty()));
        let frame =
            canvas.frame(left, self.strips.len() as f64 * row_height, scale, &self.x.label)?;
        for (row, strip) in self.strips.iter().enumerate() {
            let (top, bottom) = (
                frame.top + row as f64 * row_height + 2.0,
                frame.top + (row + 1) as f64 * row_height - 2.0,
            );
            let label = shorten(&strip.label, SMALL - 1.0, left - 2.0);
            canvas.text(
                &label,
                (left - 5.0, (top + bottom) / 2.0),
                HPos::Right,
                SMALL - 1.0,
                MUTED,
            )?;
            canvas.rectangle((left, top), (left + frame.width, bottom), GRID, 0.4)?;
            // Even the least work gets a tone that shows.
            let tones = strip
                .columns
                .iter()
                .map(|column| column.map(|(colour, fill)| (colour, (fill * 3.0).round() as u8)));
            let (width, mut x) = (frame.width / strip.columns.len() as f64, left);
            for run in tones.collect::<Vec<_>>().chunk_by(PartialEq::eq) {
                let end = x + width * run.len() as f64;
                if let Some((colour, tone)) = run[0] {
                    canvas.rectangle(
                        (x, top),
                        (end.max(x + 1.0), bottom),
                        colour.rgb(),
                        0.55 + 0.15 * f64::from(tone),
                    )?;
                }
                x = end;
            }
        }
        Ok(())
    }
}
