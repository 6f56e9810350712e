//! Findings, and the points that failed or were skipped.

use indexmap::IndexMap;
use itertools::Itertools;

use crate::report::format::{Block, Grid};
use crate::report::human;
use crate::report::results::{Row, Study};
use crate::verdict::Verdict;

const MOST_KINDS: usize = 200;

/// A compiler's log can run to pages.
const DETAIL_CHARS: usize = 400;

pub fn findings(study: &Study) -> Vec<Block> {
    let found =
        study.rows().flat_map(|row| row.point.findings.iter().map(move |finding| (finding.kind, (row, finding))));
    let mut items = Vec::new();
    for (kind, cases) in found.into_group_map().into_iter().sorted_by_key(|(kind, _)| *kind) {
        let variants = cases.iter().map(|(row, _)| format!("`{}`", row.point.variant)).unique();
        let (row, finding) = cases[cases.len() - 1];
        let example = if cases.len() == 1 { "Seen" } else { "For example," };
        items.push(format!(
            "`{kind}` at {} of {}. {example} at `{}`: {}. {}",
            human::count(cases.len(), "point"),
            human::list(variants),
            row.point.name(),
            finding.figure.trim_end_matches('.'),
            kind.advice(),
        ));
    }
    if items.is_empty() { Vec::new() } else { vec![Block::Heading("Findings".to_owned()), Block::List(items)] }
}

/// Gathers the points of a variant that share a verdict, and for skipped ones a reason.
pub fn alike<'r>(rows: impl Iterator<Item = &'r Row>) -> Vec<Vec<&'r Row>> {
    let mut kinds: IndexMap<_, Vec<&Row>> = IndexMap::new();
    for row in rows {
        let point = &*row.point;
        let reason =
            (point.verdict == Verdict::Skipped).then(|| point.detail.replace(|c: char| c.is_ascii_digit(), ""));
        kinds.entry((&point.experiment, &point.variant, point.verdict, point.surprise, reason)).or_default().push(row);
    }
    kinds.into_values().collect()
}

pub fn failed_and_skipped(study: &Study) -> Vec<Block> {
    let mut kinds = alike(study.rows().filter(|row| !row.point.verdict.is_ranked() || row.point.surprise));
    if kinds.is_empty() {
        return Vec::new();
    }
    kinds.sort_by_key(|rows| (!rows[0].point.surprise, rows[0].point.verdict));
    let mut grid = Grid { total: kinds.len(), ..Grid::default() };
    kinds.truncate(MOST_KINDS);
    let firsts = || kinds.iter().map(|rows| &*rows[0].point);
    grid.push_text("variant", firsts().map(|point| point.variant.clone()));
    grid.push_text("verdict", firsts().map(|point| point.verdict.to_string()));
    grid.push_text("expected", firsts().map(|point| if point.surprise { "no" } else { "yes" }.to_owned()));
    grid.push_numbers("points", kinds.iter().map(|rows| Some((rows.len() as f64, human::integer(rows.len() as i64)))));
    grid.push_text("first at", firsts().map(|point| crate::value::describe(&point.axes)));
    grid.push_text("detail", firsts().map(|point| shortened(&point.detail)));
    vec![Block::Heading("Failed and skipped points".to_owned()), Block::Table(grid)]
}

fn shortened(detail: &str) -> String {
    let detail = human::one_line(detail);
    match detail.char_indices().nth(DETAIL_CHARS) {
        Some((end, _)) => format!("{}…", &detail[..end]),
        None => detail,
    }
}
