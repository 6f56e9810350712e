//! Plain text for a terminal or a log.

use comfy_table::{CellAlignment, Table, presets};
use itertools::Itertools;

use super::{Block, Grid};
use crate::report::human::one_line;

const MOST_ROWS: usize = 24;

pub fn render(blocks: &[Block]) -> String {
    let mut text = String::new();
    for block in blocks {
        if matches!(block, Block::Section { .. } | Block::Heading(_)) && !text.is_empty() {
            text.push('\n');
        }
        text.extend(lines(block).into_iter().map(|line| line + "\n"));
    }
    text
}

fn lines(block: &Block) -> Vec<String> {
    match block {
        Block::Title(text)
        | Block::Section { title: text, .. }
        | Block::Heading(text)
        | Block::Paragraph(text)
        | Block::Lead(text)
        | Block::Notice(text) => vec![one_line(text)],
        Block::List(items) => items.iter().map(|item| format!("  {}", one_line(item))).collect(),
        Block::Facts(facts) => facts.iter().map(|(name, value)| one_line(&format!("{name}: {value}"))).collect(),
        Block::Code(code) => {
            code.lines().map(|line| format!("      {}", line.replace(char::is_control, " "))).collect()
        }
        Block::Table(grid) => table(grid),
        Block::Chart { .. } => Vec::new(),
    }
}

fn table(grid: &Grid) -> Vec<String> {
    let shown = grid.height().min(MOST_ROWS);
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(grid.columns.iter().map(|column| one_line(&column.heading)));
    for row in 0..shown {
        table.add_row(grid.columns.iter().map(|column| one_line(&column.cells[row].text)));
    }
    for (printed, _) in table.column_iter_mut().zip(&grid.columns).filter(|(_, column)| column.is_numeric) {
        printed.set_cell_alignment(CellAlignment::Right);
    }
    let lines = table.lines().map(|line| line.trim_end().to_owned());
    lines.chain(grid.cut_note(shown)).map(|line| format!(" {line}")).collect_vec()
}
