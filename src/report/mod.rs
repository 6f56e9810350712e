//! Everything that is derived from a journal: tables, charts, pages and comparisons.

mod answer;
mod chart;
mod compare;
mod draw;
mod files;
mod format;
mod human;
mod page;
mod results;
mod summary;
mod tables;

use std::path::{Path, PathBuf};

pub use answer::check_answer;
pub use compare::{Comparison, Threshold};
pub use summary::{summary, summary_json};

use crate::journal::Journal;
use files::Folder;
use results::Study;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: std::io::Error },
    #[error("the journal has a point of `{0}`, and no record of that experiment")]
    UnknownExperiment(String),
    #[error("could not make a table: {0}")]
    Table(#[from] polars::error::PolarsError),
    #[error("could not draw a chart: {0}")]
    Chart(String),
}

/// Writes every derived file into a run's folder, and removes those of an earlier report that no longer belong.
pub fn write(journal: &Journal, folder: &Path) -> Result<(), Error> {
    let studies = Study::all(journal)?;
    let folder = Folder::new(folder);
    let (tables, pages) = rayon::join(|| tables::write(&studies, &folder), || page::write(journal, &studies, &folder));
    tables.and(pages)?;
    folder.remove_stale()
}
