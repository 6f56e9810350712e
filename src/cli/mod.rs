//! The command line: a file a command. Nothing else prints or exits.

mod check;
mod compare;
mod doctor;
mod export;
mod init;
mod merge;
mod profile;
mod report;
mod run;
mod selection;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use report::print;

/// A command's exit status, or the error that makes it 2.
pub type Outcome = Result<ExitCode, Box<dyn std::error::Error>>;

const EXAMPLES: &str = "\
Examples:
  warpsweep sweep                                   Run the built-in tour of the five studies
  warpsweep init kernels.cu                         Draft a workload file for your own kernels
  warpsweep check rows.toml                         Find mistakes and dead code, with no GPU
  warpsweep rows.toml --set n=1000,4000             Run it at other sizes
  warpsweep silhouette --variant tuned              Run one variant of a study
  warpsweep compare reports/old reports/new         Fail if anything got slower

Exit status: 0, every verdict is the expected one; 1, some verdict is not; 2, bad input, or nothing could be measured.";

/// Sweeps CUDA kernels from a TOML file, and ranks only those that did the work.
///
/// With no command, the arguments are those of `run`.
#[derive(Parser)]
#[command(version, after_help = EXAMPLES, override_usage = "warpsweep <FILE.toml> [OPTIONS]\n       warpsweep <COMMAND> [ARGUMENTS]")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Compile, verify and time every point, and write the report
    Run(run::Args),
    /// Validate a file, count its points and memory, and list dead code, with no GPU
    Check(check::Args),
    /// Run, then run again under Nsight Systems and join its times into the table
    Profile(profile::Args),
    /// Rebuild a run's tables and charts from its journal
    Report(report::Args),
    /// Say which points got faster or slower between two runs; exit 1 on a regression
    Compare(compare::Args),
    /// Join the shards of one sweep
    Merge(merge::Args),
    /// Draft a workload file from the kernels in a source file
    Init(init::Args),
    /// Say what was found of CUDA, and how to get what is missing
    Doctor,
    /// Write the built-in studies out for editing
    Export(export::Args),
    /// Print a JSON Schema of workload and sweep files
    Schema,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    #[command(hide = true)]
    Worker { script: Option<PathBuf> },
}

pub fn main() -> ExitCode {
    let mut words: Vec<_> = std::env::args_os().collect();
    if words.iter().skip(1).find(|word| *word != "--json").is_some_and(|word| is_for_run(&word.to_string_lossy())) {
        words.insert(1, "run".into());
    }
    dispatch(Cli::parse_from(words)).unwrap_or_else(|error| {
        let style = clap::builder::styling::AnsiColor::Red.on_default().bold();
        anstream::eprintln!("{style}error:{style:#} {}", crate::builtin::shorten(&error.to_string()));
        ExitCode::from(2)
    })
}

/// Whether a first argument stands for `run` and itself. A misspelt command is left for clap to suggest the right one.
fn is_for_run(word: &str) -> bool {
    let cli = Cli::command();
    let distance = cli.get_subcommands().map(|command| strsim::damerau_levenshtein(word, command.get_name())).min();
    let misspelt = distance == Some(1) && !std::path::Path::new(word).is_file();
    distance != Some(0) && !misspelt && !["help", "-h", "--help", "-V", "--version"].contains(&word)
}

fn dispatch(Cli { command, json }: Cli) -> Outcome {
    match command {
        Command::Run(args) => return run::run(args, json),
        Command::Check(args) => return check::run(args, json),
        Command::Profile(args) => return profile::run(args, json),
        Command::Report(args) => return report::run(args, json),
        Command::Compare(args) => return compare::run(args, json),
        Command::Merge(args) => return merge::run(args, json),
        Command::Init(args) => return init::run(args, json),
        Command::Doctor => return doctor::run(json),
        Command::Export(args) => return export::run(args, json),
        Command::Schema => print(&format!("{:#}\n", crate::spec::schema().as_value()))?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "warpsweep", &mut script);
            print(&String::from_utf8(script)?)?;
        }
        Command::Worker { script } => {
            let ordinal = std::env::var(crate::run::DEVICE_VARIABLE).ok().map(|ordinal| ordinal.parse()).transpose()?;
            match script {
                Some(script) => crate::run::worker::replay(ordinal.unwrap_or(0), &script)?,
                None => crate::run::worker::serve(ordinal)?,
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}
