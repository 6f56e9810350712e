//! One page that needs no other file.

use itertools::Itertools;
use minijinja::HtmlEscape;

use super::grid::Cell;
use super::{Block, Grid, runs};

/// Tables shorter than this get no filter box.
const FILTERED_FROM: usize = 6;

pub fn render(title: &str, blocks: &[Block]) -> String {
    let mut body = blocks.iter().map(block).collect_vec();
    body.insert(blocks.iter().position(|block| matches!(block, Block::Section { .. })).unwrap_or(0), contents(blocks));
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{}</title>\n<style>\n{}</style>\n</head>\n<body>\n<main>\n{}\n</main>\n<script>\n{}</script>\n</body>\n</html>\n",
        escape(title),
        include_str!("report.css"),
        body.join("\n"),
        include_str!("report.js"),
    )
}

fn contents(blocks: &[Block]) -> String {
    let link = |block: &Block| match block {
        Block::Section { id, title } => Some(format!("<a href=\"#{}\">{}</a>", escape(id), inline(title))),
        _ => None,
    };
    format!("<nav>{}</nav>", blocks.iter().filter_map(link).join("\n"))
}

fn block(block: &Block) -> String {
    match block {
        Block::Title(text) => format!("<h1>{}</h1>", inline(text)),
        Block::Section { id, title } => format!("<h2 id=\"{}\">{}</h2>", escape(id), inline(title)),
        Block::Heading(text) => format!("<h3>{}</h3>", inline(text)),
        Block::Paragraph(text) => format!("<p>{}</p>", inline(text)),
        Block::Lead(text) => format!("<p class=\"lead\">{}</p>", inline(text)),
        Block::Notice(text) => format!("<p class=\"notice\">{}</p>", inline(text)),
        Block::List(items) => {
            format!("<ul>{}</ul>", items.iter().map(|item| format!("<li>{}</li>", inline(item))).join("\n"))
        }
        Block::Facts(facts) => {
            let fact =
                |(name, value): &(String, String)| format!("<dt>{}</dt><dd>{}</dd>", inline(name), inline(value));
            format!("<dl>{}</dl>", facts.iter().map(fact).join("\n"))
        }
        Block::Code(code) => format!("<pre>{}</pre>", escape(code)),
        Block::Table(grid) => table(grid),
        Block::Chart { title, svg, phone_svg, .. } => {
            format!("<figure role=\"img\" aria-label=\"{}\">{svg}{phone_svg}</figure>", escape(title))
        }
    }
}

fn table(grid: &Grid) -> String {
    let class = |is_numeric| if is_numeric { " class=\"number\"" } else { "" };
    let mut html = String::from("<div class=\"table\">");
    if grid.height() >= FILTERED_FROM {
        html += "<input type=\"search\" aria-label=\"Filter rows\" placeholder=\"Filter: words, or column=value\"><output></output>";
    }
    html += "<div class=\"scroll\"><table>\n<thead><tr>";
    for column in &grid.columns {
        html += &format!("<th{}><button>{}</button></th>", class(column.is_numeric), escape(&column.heading));
    }
    html += "</tr></thead>\n<tbody>\n";
    for row in 0..grid.height() {
        html += &format!(
            "<tr>{}</tr>\n",
            grid.columns.iter().map(|column| cell(&column.heading, &column.cells[row])).join("")
        );
    }
    html += "</tbody></table></div>";
    html.extend(grid.cut_note(grid.height()).map(|note| format!("<p>{note}</p>")));
    html + "</div>"
}

fn cell(heading: &str, cell: &Cell) -> String {
    let attribute = match cell.number {
        Some(number) => format!(" data-number=\"{number}\""),
        None if heading == "verdict" => format!(" data-verdict=\"{}\"", escape(&cell.text)),
        None if heading == "detail" => " class=\"prose\"".to_owned(),
        None => String::new(),
    };
    format!("<td{attribute}>{}</td>", inline(&cell.text))
}

fn inline(text: &str) -> String {
    let run = |(run, is_code)| {
        if is_code { format!("<code>{}</code>", escape(run)) } else { escape(run) }
    };
    runs(text).into_iter().map(run).collect()
}

/// A control character has no escape in HTML.
fn escape(text: &str) -> String {
    HtmlEscape(&text.replace(|c: char| c.is_control() && c != '\n', " ")).to_string()
}
