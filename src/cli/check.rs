//! `warpsweep check`: all that can be found without a GPU.

use std::fmt::Write;
use std::process::ExitCode;

use itertools::Itertools;
use serde_json::json;

use super::selection::Selection;
use crate::compile::{Compiler, STAND_IN_ARCH};
use crate::journal::Point;
use crate::judge::size;
use crate::run::{Surveyed, survey};
use crate::value::describe;
use crate::verdict::Verdict;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// The architecture to compile for
    #[arg(long, value_name = "sm_NN", default_value = STAND_IN_ARCH, value_parser = arch)]
    arch: String,
}

fn arch(text: &str) -> Result<String, &'static str> {
    let valid =
        text.strip_prefix("sm_").is_some_and(|number| number.trim_end_matches(['a', 'f']).parse::<u32>().is_ok());
    valid.then(|| text.to_owned()).ok_or("expected a name such as sm_80")
}

pub fn run(args: Args, json: bool) -> super::Outcome {
    let surveyed = survey(args.selection.plan()?, &args.arch)?;
    super::print(&if json { as_json(&surveyed) } else { as_text(&surveyed, &args.arch)? })?;
    Ok(ExitCode::from(u8::from(surveyed.iter().any(|one| one.point.surprise))))
}

fn as_json(surveyed: &[Surveyed]) -> String {
    let entry = |Surveyed { point, buffer_bytes, card_bytes }: &Surveyed| {
        let fault = (point.verdict != Verdict::Unchecked).then_some((point.verdict, &point.detail));
        json!({
            "experiment": point.experiment, "variant": point.variant, "axes": point.axes,
            "verdict": fault.map(|fault| fault.0), "detail": fault.map(|fault| fault.1), "surprise": point.surprise,
            "findings": point.findings, "code": point.code, "buffer_bytes": buffer_bytes, "card_bytes": card_bytes,
        })
    };
    format!("{:#}\n", json!({ "no_compiler": Compiler::missing(), "points": surveyed.iter().map(entry).collect_vec() }))
}

fn as_text(surveyed: &[Surveyed], arch: &str) -> Result<String, std::fmt::Error> {
    let mut text = String::new();
    for rows in surveyed.chunk_by(|a, b| a.point.experiment == b.point.experiment) {
        let count = |test: fn(&Point) -> bool| rows.iter().filter(|row| test(&row.point)).count();
        let (on_cpu, skipped) = (count(|point| point.on_cpu), count(|point| point.verdict == Verdict::Skipped));
        let most = |bytes: fn(&Surveyed) -> u64| size(rows.iter().map(bytes).max().unwrap_or(0));
        writeln!(
            text,
            "{}: {} point(s), {on_cpu} on the CPU, {skipped} skipped",
            rows[0].point.experiment,
            rows.len()
        )?;
        writeln!(
            text,
            "  at most {} of buffers, and {} of card memory to check them",
            most(|row| row.buffer_bytes),
            most(|row| row.card_bytes)
        )?;
        let mut remarks = indexmap::IndexMap::<_, Vec<_>>::new();
        for point in rows.iter().map(|row| &row.point) {
            remarks_on(point)
                .for_each(|(kind, remark)| remarks.entry((&point.variant, kind)).or_default().push((point, remark)));
        }
        for ((variant, kind), points) in remarks {
            let (first, remark) = &points[0];
            let others = if points.len() > 1 { format!(", and {} more", points.len() - 1) } else { String::new() };
            let place =
                if first.axes.is_empty() { String::new() } else { format!(" ({}{others})", describe(&first.axes)) };
            writeln!(text, "  {variant}{place}: {kind}: {remark}")?;
        }
    }
    match (Compiler::missing(), surveyed.iter().filter(|one| one.point.surprise).count()) {
        (Some(missing), _) => writeln!(text, "The file is valid. Its kernels were not compiled: {missing}")?,
        (None, 0) => {
            writeln!(text, "Nothing unexpected in the code for {arch}. Only a run can tell whether it is right.")?
        }
        (None, surprises) => writeln!(text, "{surprises} point(s) cannot give the verdict that is expected.")?,
    }
    Ok(text)
}

/// Each with its kind.
fn remarks_on(point: &Point) -> impl Iterator<Item = (String, String)> {
    let kind = format!("{}{}", point.verdict, if point.surprise { "" } else { ", as expected" });
    let fault = (!matches!(point.verdict, Verdict::Unchecked | Verdict::Skipped)).then(|| (kind, point.detail.clone()));
    let findings = point
        .findings
        .iter()
        .map(|finding| (finding.kind.to_string(), format!("{}. {}", finding.figure, finding.kind.advice())));
    fault.into_iter().chain(findings)
}
