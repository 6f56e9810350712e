//! The arguments that choose what `run`, `profile` and `check` work on.

use std::path::PathBuf;

use crate::plan::Plan;
use crate::spec::{self, Overrides};
use crate::value::Value;

#[derive(clap::Args)]
pub struct Selection {
    /// A workload or sweep file, or a built-in study's name, such as `sweep` or `silhouette`
    #[arg(value_name = "FILE.toml")]
    file: PathBuf,
    /// Give an axis, or timer, cache or warmup, other values
    #[arg(long, value_name = "AXIS=V1,V2", value_parser = axis)]
    set: Vec<(String, String)>,
    /// Give rows to these variants only; the reference is still computed
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    variant: Vec<String>,
    /// Fill a buffer from a .npy or .csv file, whose shape sets the axes that the buffer's shape names
    #[arg(long, value_name = "BUFFER=FILE", value_parser = assignment)]
    input: Vec<(String, String)>,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) =
        text.split_once('=').filter(|(_, value)| !value.is_empty()).ok_or("expected a name, `=` and a value")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

fn axis(text: &str) -> Result<(String, String), &'static str> {
    let (name, values) = assignment(text)?;
    let is_thousands = |value: &str| value.len() == 3 && value.starts_with('0') && value.parse::<u32>().is_ok();
    if values.split(',').any(is_thousands) {
        Err("commas separate values: write 1000, not 1,000")
    } else {
        Ok((name, values))
    }
}

impl Selection {
    pub fn plan(self) -> spec::Result<Plan> {
        let values = |(axis, values): (String, String)| {
            (axis, values.split(',').map(|value| Value::guess(value.trim())).collect())
        };
        let variants = self.variant.iter().map(|name| name.trim().to_owned()).collect();
        let overrides = Overrides { axes: self.set.into_iter().map(values).collect(), variants, inputs: self.input };
        let sweep = spec::load(&self.file, &overrides)?;
        for answer in sweep.experiments.iter().flat_map(|experiment| &experiment.workload.answer) {
            crate::report::check_answer(answer).map_err(|problem| answer.place.error(problem))?;
        }
        Plan::new(sweep)
    }
}
