//! Markdown as GitHub reads it.

use itertools::Itertools;

use super::{Block, Grid, runs};
use crate::report::human::one_line;

/// Markdown tables neither sort nor filter, so a long one helps nobody.
const MOST_ROWS: usize = 200;

pub fn render(blocks: &[Block]) -> String {
    blocks.iter().map(block).join("\n")
}

fn block(block: &Block) -> String {
    match block {
        Block::Title(text) => format!("# {}\n", escape(text)),
        Block::Section { title, .. } => format!("## {}\n", escape(title)),
        Block::Heading(text) => format!("### {}\n", escape(text)),
        Block::Paragraph(text) | Block::Lead(text) => format!("{}\n", escape(text)),
        Block::Notice(text) => format!("> {}\n", escape(text)),
        Block::List(items) => items.iter().map(|item| format!("- {}\n", escape(item))).collect(),
        Block::Facts(facts) => {
            facts.iter().map(|(name, value)| format!("- **{}:** {}\n", escape(name), escape(value))).collect()
        }
        Block::Code(code) => {
            let longest_run = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(longest_run.max(2) + 1);
            format!("{fence}\n{code}\n{fence}\n")
        }
        Block::Table(grid) => {
            let shown = grid.height().min(MOST_ROWS);
            rows(grid, shown) + &grid.cut_note(shown).map(|note| format!("\n{note}\n")).unwrap_or_default()
        }
        Block::Chart { path, title, .. } => format!("![{}]({path})\n", escape(title)),
    }
}

/// A whole table, however long.
pub fn table(grid: &Grid) -> String {
    rows(grid, grid.height())
}

fn rows(grid: &Grid, count: usize) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let head = grid.columns.iter().map(|column| escape(&column.heading)).collect();
    let rule = grid.columns.iter().map(|column| if column.is_numeric { "--:" } else { "---" }.to_owned()).collect();
    let body = (0..count).map(|row| grid.columns.iter().map(|column| escape(&column.cells[row].text)).collect());
    [head, rule].into_iter().chain(body).map(line).collect()
}

fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (run, is_code) in runs(&one_line(text)) {
        // A code span has no escapes, and two in a row would read as one.
        if is_code && !run.contains(['<', '|', '\\']) && !escaped.ends_with('`') {
            escaped.extend(["`", run, "`"]);
        } else {
            push_plain(&mut escaped, run);
        }
    }
    escaped
}

fn push_plain(escaped: &mut String, text: &str) {
    for (index, c) in text.char_indices() {
        let after = text[index + c.len_utf8()..].chars().next();
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | ']' | '|' | '#' | '~' | '$' => true,
            '_' => !(escaped.ends_with(char::is_alphanumeric) && after.is_some_and(char::is_alphanumeric)),
            // A list's bullet or number, or a rule.
            '-' | '+' => escaped.is_empty() && !after.is_some_and(char::is_alphanumeric),
            '.' | ')' => after.is_none_or(|c| c == ' ') && escaped.bytes().all(|byte| byte.is_ascii_digit()),
            _ => false,
        };
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            _ if is_markup => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::escape;

    #[test]
    fn markup_stays_text() {
        assert_eq!(escape("<b>a|b</b> [x](y) *z*"), r"&lt;b&gt;a\|b&lt;/b&gt; \[x\](y) \*z\*");
        assert_eq!(escape("- one\n\n# two"), r"\- one \# two");
        assert_eq!(escape("1. _one_"), r"1\. \_one\_");
        assert_eq!(escape("`a|b` and `<i>`"), r"a\|b and &lt;i&gt;");
        assert_eq!(escape("a ` b"), r"a \` b");
    }

    #[test]
    fn ordinary_text_is_left_alone() {
        let text = "-2.50 for `per_cell` and dead_code (1.5 µs).";
        assert_eq!(escape(text), text);
    }
}
