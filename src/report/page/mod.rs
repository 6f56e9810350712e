//! What `report.md` and `report.html` say.

pub mod faults;
mod method;
pub mod opening;

use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

use super::chart::{self, Palette};
use super::files::Folder;
use super::format::{Block, Grid, html, markdown};
use super::results::{Row, Study};
use super::{Error, answer, human, tables};
use crate::journal::Journal;

/// A browser sorts this many rows at once. The rest are in `results.csv`.
const MOST_ROWS: usize = 2000;

pub fn write(journal: &Journal, studies: &[Arc<Study>], folder: &Folder) -> Result<(), Error> {
    let title = journal.runs.last().map(|run| run.title.as_str()).filter(|title| !title.is_empty());
    let title = title.unwrap_or("warpsweep report");
    let mut blocks = vec![Block::Title(title.to_owned())];
    blocks.extend(opening::notices(journal).into_iter().map(Block::Notice));
    blocks.push(Block::Paragraph(opening::tally(journal)));
    let palette = Palette::new(studies);
    let sections: Vec<_> =
        studies.par_iter().map(|study| section(study, &palette, folder)).collect::<Result<_, _>>()?;
    blocks.extend(sections.into_iter().flatten());
    blocks.extend(method::blocks(journal, studies));
    folder.write("report.md", markdown::render(&blocks))?;
    folder.write("report.html", html::render(title, &blocks))
}

fn section(study: &Arc<Study>, palette: &Palette, folder: &Folder) -> Result<Vec<Block>, Error> {
    let id = format!("experiment-{}", study.stem);
    let mut blocks =
        vec![Block::Section { id, title: study.title().to_owned() }, Block::Lead(opening::sentence(study))];
    blocks.extend(study.experiment.question.clone().map(Block::Heading));
    blocks.extend(answer::paragraphs(study).into_iter().map(Block::Paragraph));
    blocks.extend(chart::write(study, palette, folder)?);
    blocks.extend(results(study));
    blocks.extend(faults::findings(study));
    blocks.extend(faults::failed_and_skipped(study));
    Ok(blocks)
}

fn results(study: &Study) -> Vec<Block> {
    let mut timed =
        study.standings.iter().filter(|row| row.summary.is_some()).unique_by(|row| row.point.order).collect_vec();
    let total = timed.len();
    if total == 0 {
        return Vec::new();
    }
    let mut blocks = vec![Block::Heading("Results".to_owned())];
    if total > MOST_ROWS {
        timed.sort_by_key(|row| row.rank.unwrap_or(usize::MAX));
        timed.truncate(MOST_ROWS);
        let count = human::count(total, "timed point");
        blocks.push(Block::Paragraph(format!("Of {count}, the best ranked are here. `results.csv` has them all.")));
    }
    let axes = &study.experiment.axes;
    let leading = study.experiment.group_axes.iter().map(String::as_str).chain(["variant"]).chain(study.tuning_axes());
    let leading = leading.filter(|column| !study.constants.contains_key(*column));
    let first = ["median_us", "verdict", "rank", "speedup", "speedup_over", "ci_low_us", "ci_high_us", "samples"];
    let has_rivals = timed.iter().any(|row| row.speedup().is_some_and(|speedup| speedup.value != 1.0));
    let is_shown = |column: &&str| match *column {
        "detail" | "device" | "timer" | "findings" | "speedup_low" | "speedup_high" => false,
        "speedup" | "speedup_over" if !has_rivals => false,
        "speedup_over" => !timed.iter().filter_map(|row| row.cell(column)).all_equal(),
        _ => true,
    };
    let measured = first.into_iter().chain(tables::measured_columns(study.rows())).filter(is_shown);
    let mut grid = Grid { total, ..Grid::default() };
    for column in leading.chain(measured).chain(["findings"]).unique() {
        grid.push_results(column, axes, timed.iter().map(|row: &&Row| row.cell(column)));
    }
    let constants = (!study.constants.is_empty()).then(|| format!("Throughout, {}.", human::axes(&study.constants)));
    let baseline = timed.iter().filter_map(|row| row.cell("speedup_over")).all_equal_value().ok();
    let baseline =
        baseline.filter(|_| has_rivals).map(|name| format!("Speed-ups are over `{name}` at its best in each group."));
    let preface = constants.into_iter().chain(baseline).join(" ");
    blocks.extend((!preface.is_empty()).then_some(Block::Paragraph(preface)));
    blocks.push(Block::Table(grid));
    blocks
}
