//! The stored form of a run: one JSON record a line, appended as each point ends.

mod merge;
mod read;
mod record;
mod write;

use std::path::PathBuf;

pub use merge::{MergeError, merge};
pub use read::Journal;
pub use record::*;
pub use write::Writer;

pub const FILE_NAME: &str = "journal.jsonl";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: std::io::Error },
    #[error("{}:{line}: not a journal record: {source}", path.display())]
    Damaged { path: PathBuf, line: usize, source: serde_json::Error },
    #[error("{} has format {format}, and this warpsweep reads up to {FORMAT}: upgrade it", path.display())]
    Newer { path: PathBuf, format: u32 },
    #[error("{} holds no run", .0.display())]
    Empty(PathBuf),
    #[error("another run is writing to {}", .0.display())]
    Locked(PathBuf),
    #[error("{} is not empty: choose a new folder, or add --resume to finish the run in it", .0.display())]
    Occupied(PathBuf),
}

fn io_error(path: &std::path::Path) -> impl Fn(std::io::Error) -> Error {
    move |source| Error::Io { path: path.to_owned(), source }
}
