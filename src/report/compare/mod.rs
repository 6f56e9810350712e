//! Two runs, point by point.

mod change;
mod chart;
mod conditions;
mod page;

use std::path::Path;

use indexmap::IndexMap;
use itertools::Itertools;
use serde_json::json;

pub use change::Threshold;

use super::files::Folder;
use super::format::{Block, csv, html, markdown, terminal};
use super::results::{Row, Study};
use super::{Error, human, tables};
use crate::journal::Journal;
use crate::value::Value;
use change::Change;

const COLUMNS: [&str; 10] = [
    "point",
    "outcome",
    "fails",
    "old_verdict",
    "new_verdict",
    "old_median_us",
    "new_median_us",
    "change_pct",
    "change_low_pct",
    "change_high_pct",
];

pub struct Comparison {
    /// Those that fail first, then by outcome, then the largest first.
    changes: Vec<Change>,
    /// How the conditions of the two runs differ.
    notices: Vec<String>,
    threshold: Threshold,
}

impl Comparison {
    pub fn new(old: &Journal, new: &Journal, threshold: Threshold) -> Result<Self, Error> {
        let studies = [Study::all(old)?, Study::all(new)?];
        let mut pairs: IndexMap<_, [Option<&Row>; 2]> = IndexMap::new();
        for (side, studies) in studies.iter().enumerate() {
            for row in studies.iter().flat_map(|study| study.rows()) {
                // Sorted, so that a point is still found when the file lists its axes in another order.
                let axes = row.point.axes.iter().map(|(axis, value)| (axis, value.to_string())).sorted().collect_vec();
                pairs.entry((&row.point.experiment, &row.point.variant, axes)).or_default()[side] = Some(row);
            }
        }
        let mut changes = pairs.values().filter_map(|[old, new]| Change::between(*old, *new, &threshold)).collect_vec();
        let size = |change: &Change| change.ratio().map_or(0.0, |ratio| ratio.value.ln().abs());
        let class = |change: &Change| (!change.fails, change.row().point.on_cpu && !change.fails, change.outcome);
        changes.sort_by(|a, b| class(a).cmp(&class(b)).then(size(b).total_cmp(&size(a))));
        Ok(Self { notices: conditions::differences(old, new, &changes), changes, threshold })
    }

    pub fn passes(&self) -> bool {
        !self.changes.iter().any(|change| change.fails)
    }

    pub fn summary(&self) -> String {
        terminal::render(&page::brief(self))
    }

    /// Short enough for a comment on a pull request, and with no link to another file.
    pub fn markdown(&self) -> String {
        markdown::render(&page::brief(self))
    }

    pub fn json(&self) -> serde_json::Value {
        let point = |change| COLUMNS.into_iter().map(|column| (column, json!(cell(change, column)))).collect();
        let points: Vec<serde_json::Value> = self.changes.iter().map(point).collect();
        json!({ "passes": self.passes(), "summary": page::sentence(self), "notices": self.notices, "points": points })
    }

    /// Writes `compare.md`, `.html`, `.csv`, `.svg` and `.png`.
    pub fn write(&self, folder: &Path) -> Result<(), Error> {
        let folder = Folder::new(folder);
        let chart = chart::figure(self).publish(&folder, "compare")?;
        let frame = tables::frame(&self.changes.iter().collect_vec(), COLUMNS, cell)?;
        folder.write("compare.csv", csv::render(&frame)?)?;
        let mut blocks = page::brief(self);
        blocks.push(chart);
        folder.write("compare.md", markdown::render(&blocks))?;
        blocks
            .extend([Block::Heading("Every point".to_owned()), page::table(&self.changes.iter().collect_vec(), 2000)]);
        folder.write("compare.html", html::render(page::TITLE, &blocks))
    }
}

fn cell(change: &Change, column: &str) -> Option<Value> {
    let percent = |ratio: f64| Value::Float(human::significant(100.0 * (ratio - 1.0), 6));
    match column {
        "point" => Some(Value::Text(change.row().point.name())),
        "outcome" => Some(Value::Text(change.outcome.to_string())),
        "fails" => Some(Value::Bool(change.fails)),
        "change_pct" => Some(percent(change.ratio()?.value)),
        "change_low_pct" => Some(percent(change.ratio()?.low)),
        "change_high_pct" => Some(percent(change.ratio()?.high)),
        _ => match column.split_once('_')? {
            ("old", column) => change.old.as_ref()?.cell(column),
            (_, column) => change.new.as_ref()?.cell(column),
        },
    }
}
