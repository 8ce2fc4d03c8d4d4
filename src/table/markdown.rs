//! A sheet as GitHub's Markdown, in which text from a file stays text.

use super::{Cell, Sheet, Table};

impl Sheet {
    pub fn to_markdown(&self) -> String {
        let lead = self.lead.iter().map(|lead| format!("**{}**\n", escaped(lead)));
        let figures = self.figures.iter().map(|(label, value)| format!("{label}: {value}"));
        let list: String = figures
            .chain(self.notes.iter().cloned())
            .map(|it| format!("- {}\n", escaped(&it)))
            .collect();
        let blocks = lead.chain(self.tables.iter().map(Table::to_markdown)).chain([list]);
        blocks.filter(|block| !block.is_empty()).collect::<Vec<_>>().join("\n")
    }
}

impl Table {
    fn to_markdown(&self) -> String {
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let head = line(self.headings().map(|heading| escaped(&heading)).collect());
        let rule = line(vec!["---".to_owned(); self.columns.len()]);
        let rows =
            self.rows.iter().map(|row| row.iter().map(|it| escaped(&it.to_string())).collect());
        [head, rule].into_iter().chain(rows.map(line)).collect()
    }
}

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for character in Cell::text(text).to_string().chars() {
        match character {
            // No backslash stops a mention or a link to an issue; a word joiner does.
            '@' | '#' => escaped.extend(['\\', character, '\u{2060}']),
            '\\' | '`' | '*' | '_' | '~' | '[' | ']' | '<' | '>' | '&' | '|' | '$' => {
                escaped.extend(['\\', character]);
            }
            _ => escaped.push(character),
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        let row = vec![Cell::text("a|b\n<img> [x](y) @team"), Cell::Share(0.5)];
        let sheet = Sheet {
            tables: vec![Table::new("", ["run", "found"], [row])],
            notes: vec!["Record with -Xlog:gc*.".to_owned()],
            ..Sheet::default()
        };
        assert_eq!(
            sheet.to_markdown(),
            "| Run | Found |\n| --- | --- |\n\
             | a\\|b \\<img\\> \\[x\\](y) \\@\u{2060}team | 50.0% |\n\n- Record with -Xlog:gc\\*.\n"
        );
    }
}
