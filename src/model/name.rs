//! Makes text from a file safe to print in a terminal, a table or a page.

/// Characters in a name. A Go function with type parameters stays within it.
const MAX_NAME: usize = 300;

/// `name` on one line, without control or bidirectional characters, and of a bounded length.
pub fn clean_name(name: &str) -> String {
    clean(name, MAX_NAME)
}

/// What is unsafe becomes U+FFFD and is not removed, so that a name cannot pass for another.
pub(super) fn clean(text: &str, max_chars: usize) -> String {
    let mut chars = text.chars().map(|char| match char {
        '\t' | '\n' | '\r' | '\u{2028}' | '\u{2029}' => ' ',
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            char::REPLACEMENT_CHARACTER
        }
        _ if char.is_control() => char::REPLACEMENT_CHARACTER,
        _ => char,
    });
    let mut cleaned: String = chars.by_ref().take(max_chars).collect();
    if chars.next().is_some() {
        cleaned.pop();
        cleaned.push('…');
    }
    cleaned
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_one_short_printable_line() {
        assert_eq!(clean_name("wörker-工-1"), "wörker-工-1");
        assert_eq!(clean_name("a\x1b[2Jb\u{9b}c\u{202e}d\ne"), "a�[2Jb�c�d e");
        let long = clean_name(&"é".repeat(100_000));
        assert_eq!(long, "é".repeat(MAX_NAME - 1) + "…");
        assert_eq!(clean_name(&long), long);
    }
}
