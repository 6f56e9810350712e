//! Appending to a journal, which one process at a time may do.

use std::fs::{self, File, TryLockError};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use super::read::whole_lines;
use super::{Error, FILE_NAME, Journal, Record, io_error};

/// Holds the folder's lock until it is dropped, or the process dies.
#[derive(Debug)]
pub struct Writer {
    file: File,
    path: PathBuf,
    /// The length of the whole lines written so far.
    length: u64,
}

impl Writer {
    /// Starts a journal in a new or empty folder.
    pub fn create(folder: &Path) -> Result<Self, Error> {
        let (writer, journal) = Self::resume(folder)?;
        if journal.runs.is_empty() { Ok(writer) } else { Err(Error::Occupied(folder.to_owned())) }
    }

    /// Opens a folder's journal with what it holds, or starts one if the folder is new or empty.
    pub fn resume(folder: &Path) -> Result<(Self, Journal), Error> {
        let path = folder.join(FILE_NAME);
        fs::create_dir_all(folder).map_err(io_error(folder))?;
        if fs::read_dir(folder).map_err(io_error(folder))?.next().is_some() && !path.exists() {
            return Err(Error::Occupied(folder.to_owned()));
        }
        let mut file = File::options().read(true).append(true).create(true).open(&path).map_err(io_error(&path))?;
        file.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Error::Locked(folder.to_owned()),
            TryLockError::Error(source) => io_error(&path)(source),
        })?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(io_error(&path))?;
        let journal = Journal::parse(&bytes, &path)?;
        Ok((Self { file, path, length: whole_lines(&bytes).len() as u64 }, journal))
    }

    pub fn append(&mut self, record: &Record) -> Result<(), Error> {
        let mut line = serde_json::to_vec(record).expect("records have string keys");
        line.push(b'\n');
        self.write(&line).map_err(io_error(&self.path))
    }

    fn write(&mut self, line: &[u8]) -> std::io::Result<()> {
        // A torn line would otherwise run into this one.
        if self.file.metadata()?.len() != self.length {
            self.file.set_len(self.length)?;
        }
        self.file.write_all(line)?;
        self.length += line.len() as u64;
        Ok(())
    }
}
