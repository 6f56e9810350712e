//! The command line: a file a command. Nothing else prints or exits.

pub mod compare;
pub mod init;
pub mod merge;
pub mod report;

use std::process::ExitCode;

/// A command's exit status, or the error that makes it 2.
pub type Outcome = Result<ExitCode, Box<dyn std::error::Error>>;

pub fn main() -> ExitCode {
    ExitCode::from(2)
}
