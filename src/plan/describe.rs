//! An experiment in words, as the journal keeps it for the report.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use itertools::Itertools;

use super::Case;
use super::resolve::Resolver;
use super::usage::Usage;
use crate::journal;
use crate::spec::{Experiment, Workload};

/// Ways of filling one input that are spelt out before the rest are counted.
const FILLS_SHOWN: usize = 4;

pub fn experiment(experiment: &Experiment, usage: &Usage, cases: &[Case], resolver: &Resolver) -> journal::Experiment {
    let workload = &experiment.workload;
    let axes =
        usage.names().into_iter().filter(|axis| cases.iter().any(|case| case.axes.contains_key(axis))).collect_vec();
    let folder = experiment.folder.canonicalize().unwrap_or_default();
    let units = cases.iter().flat_map(|case| &case.launches).map(|launch| &launch.unit).unique();
    let files = units.flat_map(|unit| resolver.units[unit].files.iter()).unique();
    journal::Experiment {
        name: experiment.name.value.clone(),
        title: workload.title.clone().unwrap_or_else(|| experiment.name.value.clone()),
        question: workload.question.clone(),
        answer: workload.answer.as_deref().cloned(),
        group_axes: axes.iter().filter(|axis| usage.group.contains(axis.as_str())).cloned().collect(),
        axes,
        variants: experiment.listed.clone(),
        baseline: workload.baseline.as_deref().cloned(),
        checked_against: checked_against(workload),
        seed: workload.seed.unwrap_or(1),
        inputs: inputs(cases, resolver),
        sources: files.map(|(path, digest)| (relative(path, &folder), digest.clone())).collect(),
        charts: workload.charts.iter().map(|chart| chart.value.clone()).collect(),
    }
}

fn checked_against(workload: &Workload) -> Option<String> {
    let reference = workload.check.reference.iter().map(|name| format!("the variant `{}`", name.value));
    let oracle = workload.check.oracle.iter().map(|oracle| {
        let reach = if oracle.condition.is_some() { ", at the sizes that it takes" } else { "" };
        format!("the oracle `{}`{reach}", oracle.cpu.value)
    });
    let files =
        workload.buffers.values().filter_map(|buffer| Some(format!("the file `{}`", buffer.expected.as_deref()?)));
    let all = reference.chain(oracle).chain(files).join(" and ");
    (!all.is_empty()).then_some(all)
}

fn inputs(cases: &[Case], resolver: &Resolver) -> BTreeMap<String, String> {
    let mut ways: BTreeMap<String, IndexSet<String>> = BTreeMap::new();
    let buffers = cases.iter().flat_map(|case| &case.buffers).filter(|buffer| buffer.role.is_input());
    for field in buffers.unique_by(|buffer| std::sync::Arc::as_ptr(buffer)).flat_map(|buffer| &buffer.fields) {
        if let Some(fill) = &field.fill {
            ways.entry(field.name.clone()).or_default().insert(format!(
                "{}, {}",
                field.dtype,
                fill.describe(&resolver.files)
            ));
        }
    }
    let summary = |ways: IndexSet<String>| {
        let rest = (ways.len() > FILLS_SHOWN).then(|| format!("and {} more", ways.len() - FILLS_SHOWN));
        ways.into_iter().take(FILLS_SHOWN).chain(rest).join("; ")
    };
    ways.into_iter().map(|(name, ways)| (name, summary(ways))).collect()
}

fn relative(path: &Path, folder: &Path) -> String {
    let common = path.iter().zip(folder).take_while(|(a, b)| a == b).count();
    let up = folder.iter().skip(common).map(|_| "..".as_ref());
    up.chain(path.iter().skip(common)).collect::<PathBuf>().display().to_string()
}
