//! The width of text. plotters guesses it from the number of bytes, so that capitals overflow.

/// Without the characters that XML forbids even when escaped.
pub fn xml_safe(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{FFFE}' | '\u{FFFF}'), " ")
}

/// Errs on the wide side, since the reader's font is unknown.
pub fn width(text: &str, size: f64) -> f64 {
    text.chars().map(char_width).sum::<f64>() * size
}

fn char_width(c: char) -> f64 {
    match c {
        ' ' | 'i' | 'j' | 'l' | '.' | ',' | ':' | ';' | '\'' => 0.31,
        'f' | 'r' | 't' | '(' | ')' | '-' | '/' | 'I' => 0.41,
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '\u{2000}'.. => 1.0,
        'A'..='Z' | '<' | '>' | '+' | '=' | '&' | '#' => 0.75,
        _ => 0.63,
    }
}

/// `text` with as much cut from its middle as it takes to fit.
pub fn shorten(text: &str, size: f64, room: f64) -> String {
    if width(text, size) <= room {
        return text.to_owned();
    }
    let fits = |width: &mut f64, c: char| {
        *width += char_width(c) * size;
        (*width <= (room - size) / 2.0).then_some(c)
    };
    let tail: Vec<char> = text.chars().rev().scan(0.0, fits).collect();
    text.chars().scan(0.0, fits).chain(['…']).chain(tail.into_iter().rev()).collect()
}

/// The lines that `text` takes, broken between words.
pub fn wrap(text: &str, size: f64, room: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut() {
            Some(line) if width(line, size) + width(word, size) + size / 3.0 <= room => {
                *line += &format!(" {word}");
            }
            _ => lines.push(shorten(word, size, room)),
        }
    }
    lines
}
