//! From a path or a built-in's name to the experiments that are to run.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use serde::de::IgnoredAny;

use super::axis::set_axis;
use super::place::File;
use super::workload::{Entry, SweepFile};
use super::{At, Axis, Experiment, Measure, Place, Result, Workload, axis_names};
use crate::builtin;
use crate::value::Value;

#[derive(Clone, Debug)]
pub struct Sweep {
    /// Of the file's name.
    pub stem: String,
    pub title: String,
    pub experiments: Vec<Experiment>,
}

/// What the command line changes.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub axes: Vec<(String, Vec<Value>)>,
    /// Empty for all.
    pub variants: Vec<String>,
    /// A data file for each of these buffers.
    pub inputs: Vec<(String, String)>,
}

pub fn load(target: &Path, overrides: &Overrides) -> Result<Sweep> {
    let file = find(target)?;
    let (title, mut experiments) = if file.parse::<HashMap<String, IgnoredAny>>()?.contains_key("experiment") {
        let sweep: SweepFile = file.parse()?;
        (sweep.title, sweep.experiment.into_iter().map(from_entry).try_collect()?)
    } else {
        let experiment = from_file(&file)?;
        (experiment.workload.title.clone(), vec![experiment])
    };
    if experiments.is_empty() {
        return Err(file.start().error("this sweep has no [[experiment]]"));
    }
    if let Some(twice) = experiments.iter().duplicates_by(|experiment| &experiment.name.value).next() {
        let problem = format!("two experiments are named `{}`: give one another `name`", twice.name.value);
        return Err(twice.name.place.error(problem));
    }
    overrides.apply(&mut experiments)?;
    experiments.iter_mut().try_for_each(Experiment::settle)?;
    Ok(Sweep { stem: stem(&file.path), title: title.unwrap_or_else(|| stem(&file.path)), experiments })
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn find(target: &Path) -> Result<Arc<File>> {
    let (name, nowhere) = (target.to_string_lossy(), Place::default());
    if target.extension().is_some_and(|extension| extension == "cu") {
        return Err(nowhere.error(format!("{name} is source code: `warpsweep init` drafts a workload file for it")));
    }
    if target.is_file() || target.extension().is_some() {
        File::read(target, &nowhere)
    } else if builtin::experiments().any(|known| known == name) {
        read_builtin(&format!("experiments/{name}.toml"), &nowhere)
    } else {
        let known = builtin::experiments().filter(|name| !name.contains('/'));
        Err(nowhere.unknown("command, file or built-in study", &name, known))
    }
}

fn read_builtin(path: &str, named_at: &Place) -> Result<Arc<File>> {
    File::read(&builtin::root().map_err(|error| named_at.error(error.to_string()))?.join(path), named_at)
}

fn find_workload(name: &At<String>) -> Result<Arc<File>> {
    if name.contains(['.', '/', '\\']) {
        return File::read(&name.path(), &name.place);
    }
    // A sweep in a checkout, or in a copy of the studies, runs that tree's kernels.
    let path = format!("kernels/{}/workload.toml", name.value);
    let mut nearby = ["..", "../.."].into_iter().map(|up| name.place.resolve(&format!("{up}/{path}")));
    match nearby.find(|path| path.is_file()) {
        Some(path) => File::read(&path, &name.place),
        None if builtin::workloads().any(|known| known == name.value) => read_builtin(&path, &name.place),
        None => Err(name.place.unknown("workload", name, builtin::workloads())),
    }
}

fn from_file(file: &Arc<File>) -> Result<Experiment> {
    let workload: Workload = file.parse()?;
    if workload.variants.is_empty() {
        return Err(file.start().error("this file has no [[variant]] and no [[experiment]], so nothing to run"));
    }
    Ok(Experiment {
        name: workload.name.clone().unwrap_or_else(|| file.start().at(stem(&file.path))),
        folder: file.start().resolve("."),
        listed: workload.variants.iter().map(|variant| variant.name.value.clone()).collect(),
        workload,
    })
}

fn from_entry(entry: Entry) -> Result<Experiment> {
    let mut experiment = from_file(&find_workload(&entry.workload)?)?;
    experiment.name = entry.name.unwrap_or_else(|| entry.workload.place.at(experiment.name.value.clone()));
    if let Some(chosen) = entry.variants {
        if chosen.is_empty() {
            return Err(chosen.place.error("this list is empty: name a variant, or leave it out to run all"));
        }
        chosen.iter().try_for_each(|name| experiment.variant(name).map(drop))?;
        experiment.listed.retain(|listed| chosen.iter().any(|name| name.value == *listed));
    }
    let workload = &mut experiment.workload;
    for (key, axis) in &entry.axes {
        if !set(workload, key, axis)? {
            return Err(axis.place.unknown("axis", key, workload.axes.keys()));
        }
    }
    workload.title = entry.title.or(workload.title.take());
    workload.question = entry.question.or(workload.question.take());
    workload.answer = entry.answer.or(workload.answer.take());
    workload.baseline = entry.baseline.or(workload.baseline.take());
    workload.seed = entry.seed.or(workload.seed);
    workload.measure = entry.measure.over(std::mem::take(&mut workload.measure));
    workload.charts = entry.chart.unwrap_or(std::mem::take(&mut workload.charts));
    Ok(experiment)
}

/// Sets an axis or a measure setting; `false` if there is none of that name.
fn set(workload: &mut Workload, key: &str, axis: &Axis) -> Result<bool> {
    match workload.measure.swept_mut(key) {
        Some(setting) => {
            let listed = axis.rows.len() > 1 || setting.as_ref().is_some_and(|old| old.listed);
            *setting = Some(Axis { listed, ..axis.clone() });
            Ok(true)
        }
        None => set_axis(&mut workload.axes, key, axis),
    }
}

impl Overrides {
    /// Each applies to the experiments that have what it names, and at least one must.
    fn apply(&self, experiments: &mut Vec<Experiment>) -> Result<()> {
        let nowhere = Place::default();
        let all = |experiments: &[Experiment], names: fn(&Workload) -> Vec<&str>| {
            experiments.iter().flat_map(|one| names(&one.workload)).unique().map(str::to_owned).collect_vec()
        };
        if let Some(twice) =
            self.axes.iter().map(|axis| &axis.0).chain(self.inputs.iter().map(|input| &input.0)).duplicates().next()
        {
            return Err(nowhere.error(format!("`{twice}` is set twice on the command line")));
        }

        let variants = all(experiments, |workload| workload.variants.iter().map(|one| one.name.as_str()).collect());
        for name in &self.variants {
            if !variants.contains(name) {
                return Err(nowhere.unknown("variant", name, &variants));
            }
            // One that the sweep leaves out everywhere is added wherever its workload has it.
            if !experiments.iter().any(|experiment| experiment.listed.contains(name)) {
                let has_it = |one: &&mut Experiment| one.variant(&nowhere.at(name.clone())).is_ok();
                experiments.iter_mut().filter(has_it).for_each(|one| one.listed.push(name.clone()));
            }
        }
        if !self.variants.is_empty() {
            experiments.iter_mut().for_each(|one| one.listed.retain(|name| self.variants.contains(name)));
            experiments.retain(|experiment| !experiment.listed.is_empty());
        }

        for (key, values) in &self.axes {
            let axis = Axis::new(values.iter().map(|value| vec![value.clone()]).collect(), true, &nowhere)?;
            let found: Vec<_> = experiments.iter_mut().map(|one| set(&mut one.workload, key, &axis)).try_collect()?;
            if !found.contains(&true) {
                let axes = all(experiments, |workload| {
                    workload.axes.keys().flat_map(|key| axis_names(key)).chain(Measure::SWEPT).collect()
                });
                return Err(nowhere.unknown("axis", key, axes));
            }
        }

        let inputs = all(experiments, |workload| {
            workload.buffers.iter().filter(|(_, buffer)| buffer.role().is_input()).map(|(name, _)| &**name).collect()
        });
        for (name, path) in &self.inputs {
            if !inputs.contains(name) {
                return Err(nowhere.unknown("input buffer", name, &inputs));
            }
            let buffers = experiments.iter_mut().filter_map(|one| one.workload.buffers.get_mut(name));
            for buffer in buffers.filter(|buffer| buffer.role().is_input()) {
                buffer.value.file = Some(nowhere.at(path.clone()));
                (buffer.value.maker, buffer.value.args) = (None, None);
            }
        }
        Ok(())
    }
}
