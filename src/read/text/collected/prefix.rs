//! Learns what stands in front of every line, from the GC lines.
//!
//! A GC line starts at the last word from which its format can still read all of its times and
//! numbers. The words before that are a prefix. Their *shape* is then looked for in every line,
//! since a format knows only a few of its lines by sight.

use std::cmp::Reverse;

use super::record::Field;
use crate::read::format::LogFormat;
use crate::read::text::format_of;

/// The keys of a prefix's words, which also limits their number.
const KEYS: [&str; 12] =
    ["#1", "#2", "#3", "#4", "#5", "#6", "#7", "#8", "#9", "#10", "#11", "#12"];

/// The first and the last character of each word, with any letter or digit as `a`.
type Shape = Vec<[u8; 2]>;

/// The usual shapes, longest first.
#[derive(Clone, Debug, Default)]
pub struct Prefixes(Vec<Shape>);

impl Prefixes {
    /// There are none unless most of the `gc_lines` have one: application output in front of a
    /// few is no prefix.
    pub fn learn(gc_lines: &[&str], formats: &[LogFormat]) -> Self {
        let mut shapes: Vec<Shape> =
            gc_lines.iter().filter_map(|line| shape(line, formats)).collect();
        shapes.sort_by(|a, b| (b.len(), a).cmp(&(a.len(), b)));
        let usual = shapes.chunk_by(PartialEq::eq).filter(|same| same.len() * 20 >= shapes.len());
        let usual: Vec<_> = usual.filter(|same| !same[0].is_empty()).collect();
        let is_most = usual.iter().map(|same| same.len()).sum::<usize>() * 2 > shapes.len();
        Self(usual.into_iter().filter(|_| is_most).map(|same| same[0].clone()).collect())
    }

    /// Adds the fields of the line's prefix, if it has one, and gives the rest.
    pub fn split<'a>(&self, line: &'a str, fields: &mut Vec<Field<'a>>) -> &'a str {
        let end_of = |shape: &Shape| {
            let mut words = words(line);
            let mut next = |wanted| words.next().filter(|(word, _)| ends(word) == wanted);
            shape.iter().try_fold(line, |_, &wanted| Some(next(wanted)?.1))
        };
        let Some(rest) = self.0.iter().find_map(end_of) else { return line };
        add_fields(&line[..line.len() - rest.len()], |key, value| fields.push((key, value)));
        rest
    }
}

/// Gives each word of a prefix under its place, and each `pod="web-1"` under its own key.
pub fn add_fields<'a>(prefix: &'a str, mut add: impl FnMut(&'a str, &'a str)) {
    for ((word, _), key) in words(prefix).zip(KEYS) {
        if !word.contains('=') {
            add(key, word);
            continue;
        }
        for (key, value) in word.split([',', ' ']).filter_map(|pair| pair.split_once('=')) {
            add(key.trim_start_matches(['{', '[']), value.trim_matches(['"', '}', ']']));
        }
    }
}

/// `None` for a line with no times or numbers to go by.
fn shape(line: &str, formats: &[LogFormat]) -> Option<Shape> {
    let figures = |text: &str| {
        let mark = (formats[format_of(text, formats)?].mark)(text)?;
        let known = [
            mark.uptime.is_some(),
            mark.wall_clock.is_some(),
            mark.cycle.is_some(),
            mark.process.is_some(),
        ];
        Some(known.into_iter().filter(|&is_known| is_known).count())
    };
    // Fields in brackets that touch each other are the runtime's own.
    let words: Vec<_> =
        words(line).take(KEYS.len()).take_while(|(word, _)| !word.contains("][")).collect();
    let rests = [line].into_iter().chain(words.iter().map(|&(_, rest)| rest)).enumerate();
    let scored = rests.filter_map(|(count, rest)| Some((figures(rest)?, count)));
    let (_, count) = scored.min_by_key(|&(figures, count)| Reverse((figures, count)))?;
    Some(words[..count].iter().map(|(word, _)| ends(word)).collect())
}

fn ends(word: &str) -> [u8; 2] {
    let class = |byte: Option<u8>| byte.filter(u8::is_ascii_punctuation).unwrap_or(b'a');
    [class(word.bytes().next()), class(word.bytes().next_back())]
}

/// Each word, and the line after it less one space: the indentation of phase tables must survive.
fn words<'a>(line: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let next = |rest: &mut &'a str| {
        let text = rest.trim_ascii_start();
        let (word, after) = text.split_at(word_length(text.as_bytes()));
        *rest = after.strip_prefix([' ', '\t']).unwrap_or(after);
        (!word.is_empty()).then_some((word, *rest))
    };
    std::iter::repeat(()).scan(line, move |rest, ()| next(rest))
}

/// Brackets hold a word together, as does a date with its time and zone. A colon or a comma can
/// end one, as in `gc.log:[0.1s]`, but not inside a time.
fn word_length(text: &[u8]) -> usize {
    let mut depth = 0_u32;
    for (at, byte) in text.iter().enumerate() {
        match (&text[..at], byte, &text[at + 1..]) {
            (_, b'[' | b'{', _) => depth += 1,
            (_, b']' | b'}', _) => depth = depth.saturating_sub(1),
            _ if depth > 0 => {}
            ([_, _, _, _, b'-' | b'/', _, _, b'-' | b'/', _, _], b' ', [b'0'..=b'9', ..]) => {}
            ([.., b'0'..=b'9'], b' ', [b'+' | b'-', b'0' | b'1', b'0'..=b'9', ..]) => {}
            (_, b' ' | b'\t', _) => return at,
            (_, _, [b' ', ..]) | ([.., b':', _, _], b',', [b'0'..=b'9', ..]) => {}
            (_, b':', [b'[' | b'a'..=b'z', ..]) | ([.., b'a'..=b'z'], b':', _) => return at + 1,
            (_, b',' | b';', _) => return at + 1,
            _ => {}
        }
    }
    text.len()
}
