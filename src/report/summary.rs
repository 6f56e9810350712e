//! A run in a few lines, for the terminal and for scripts.

use std::sync::Arc;

use itertools::Itertools;
use serde_json::json;

use super::format::{Block, Grid, terminal};
use super::page::{faults, opening};
use super::results::{Row, Study, bests, groups};
use super::{answer, human, tables};
use crate::journal::Journal;
use crate::value::describe;

const MOST_GROUPS: usize = 8;
const MOST_SURPRISES: usize = 20;
const DETAIL_LINES: usize = 12;

/// Plain text: what limits the run, the winner of each group, and the verdicts that were not expected.
pub fn summary(journal: &Journal) -> String {
    let mut blocks = opening::notices(journal).into_iter().map(Block::Notice).collect_vec();
    match Study::all(journal) {
        Ok(studies) => blocks.extend(studies.iter().flat_map(|study| standing(study)).chain(surprises(&studies))),
        Err(error) => blocks.push(Block::Notice(error.to_string())),
    }
    blocks.push(Block::Heading(opening::tally(journal)));
    terminal::render(&blocks)
}

/// The same as [`summary`], with nothing cut short.
pub fn summary_json(journal: &Journal) -> serde_json::Value {
    let studies = match Study::all(journal) {
        Ok(studies) => studies,
        Err(error) => return json!({ "error": error.to_string() }),
    };
    let experiment = |study: &Arc<Study>| {
        let winners = study.standings.iter().filter(|row| row.rank == Some(1));
        json!({
            "name": study.experiment.name,
            "summary": opening::sentence(study),
            "answer": answer::paragraphs(study),
            "winners": winners.unique_by(|row| (row.group.index, &row.point.variant)).map(row_json).collect_vec(),
        })
    };
    let surprises = studies.iter().flat_map(|study| study.rows()).filter(|row| row.point.surprise);
    let verdicts = journal.points.values().counts_by(|point| point.verdict.to_string());
    json!({
        "no_gpu": journal.runs.last().and_then(|run| run.no_gpu.as_ref()),
        "complete": opening::is_complete(journal),
        "points": journal.points.len(),
        "verdicts": verdicts.into_iter().collect::<std::collections::BTreeMap<_, _>>(),
        "experiments": studies.iter().map(experiment).collect_vec(),
        "surprises": surprises.map(row_json).collect_vec(),
    })
}

fn row_json(row: &Row) -> serde_json::Value {
    let axes = row.group.axes.keys().chain(row.point.axes.keys()).map(String::as_str);
    let columns = ["experiment", "variant"].into_iter().chain(axes).chain(tables::measured_columns([row].into_iter()));
    columns.map(|column| (column, json!(row.value(column)))).collect()
}

fn standing(study: &Study) -> Vec<Block> {
    let standings = study.standings.iter().collect_vec();
    let contested = groups(&standings).filter(|group| group[0].is_ranked());
    let contested = contested.unique_by(|group| group[0].point.order).collect_vec();
    let mut blocks = vec![Block::Heading(format!("{} {}", study.experiment.name, describe(&study.constants)))];
    if contested.is_empty() {
        blocks.push(Block::List(vec![opening::sentence(study)]));
    } else {
        blocks.push(Block::Table(winners(study, &contested)));
    }
    let faulty = study.rows().filter(|row| row.is_faulty()).map(|row| (&row.point.variant, row.point.verdict)).unique();
    let faulty = human::list(faulty.map(|(variant, verdict)| format!("{variant} ({verdict})")));
    blocks.extend((!faulty.is_empty()).then(|| Block::List(vec![format!("Not ranked: {faulty}")])));
    blocks
}

fn winners(study: &Study, contested: &[&[&Row]]) -> Grid {
    let shown = &contested[..contested.len().min(MOST_GROUPS)];
    let winners = || shown.iter().map(|group| group[0]);
    let tied = |group: &&[&Row]| {
        let rivals = bests(group).into_iter().skip(1).filter(|row| row.rank == Some(1));
        human::list(rivals.map(|row| row.point.variant.clone()))
    };
    let mut grid = Grid { total: contested.len(), ..Grid::default() };
    let axes = &study.experiment.axes;
    for axis in study.experiment.group_axes.iter().filter(|axis| !study.constants.contains_key(*axis)) {
        grid.push_results(axis, axes, winners().map(|row| row.value(axis)));
    }
    let name = |row: &Row| {
        let mut tuned = row.configuration();
        tuned.retain(|axis, _| !study.constants.contains_key(axis));
        format!("{} {}", row.point.variant, describe(&tuned))
    };
    grid.push_text("fastest", winners().map(name));
    for column in ["verdict", "median_us", "speedup", "speedup_over", "pct_of_limit"] {
        grid.push_results(column, axes, winners().map(|row| row.cell(column)));
    }
    grid.push_text("tied with", shown.iter().map(tied));
    grid
}

fn surprises(studies: &[Arc<Study>]) -> Vec<Block> {
    let kinds = faults::alike(studies.iter().flat_map(|study| study.rows()).filter(|row| row.point.surprise));
    let mut blocks = Vec::from_iter((!kinds.is_empty()).then(|| Block::Heading("Not as expected".to_owned())));
    for rows in kinds.iter().take(MOST_SURPRISES) {
        let point = &rows[0].point;
        let more = if rows.len() > 1 {
            format!(" (and {})", human::count(rows.len() - 1, "more point"))
        } else {
            String::new()
        };
        blocks.push(Block::List(vec![format!("{}{more}: {}", point.name(), point.verdict)]));
        blocks.push(Block::Code(point.detail.lines().take(DETAIL_LINES).join("\n")));
    }
    if kinds.len() > MOST_SURPRISES {
        blocks.push(Block::List(vec!["The report has the rest.".to_owned()]));
    }
    blocks
}
