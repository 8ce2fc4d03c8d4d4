//! Sentences with their parameters and flags set in code type, which also keeps a flag on one line.

use askama::Template;

/// Messages mark a parameter with backticks; a flag is recognised by its dash.
#[derive(Template)]
#[template(
    ext = "html",
    source = "{% for (is_code, text) in parts %}{% if *is_code %}<code>{{ text }}</code>{% else %}{{ text }}{% endif %}{% endfor %}"
)]
pub struct Prose<'a> {
    parts: Vec<(bool, &'a str)>,
}

pub fn of(text: &str) -> Prose<'_> {
    let mut parts = Vec::new();
    for (index, part) in text.split('`').enumerate() {
        if index % 2 == 1 {
            parts.push((true, part));
            continue;
        }
        for word in part.split_inclusive(' ') {
            let is_flag = word.starts_with("-X") || word.starts_with("--");
            let flag = if is_flag { word.trim_end_matches([' ', '.', ',', ';', ')']) } else { "" };
            parts.extend(
                [(true, flag), (false, &word[flag.len()..])]
                    .into_iter()
                    .filter(|piece| !piece.1.is_empty()),
            );
        }
    }
    Prose { parts }
}

#[test]
fn marks_code_and_escapes_the_rest() {
    let html = of("Give `cpus`, or <b> -Xlog:gc*.").to_string();
    assert_eq!(html, "Give <code>cpus</code>, or &#60;b&#62; <code>-Xlog:gc*</code>.");
}
