//! Which axes each part of a workload depends on, and the points that follow from that.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;

use crate::spec::{Buffer, Experiment, Expr, Measure, SM_COUNT, Variant, Workload, axis_names};
use crate::value::{Axes, Value};

pub type Names<'a> = BTreeSet<&'a str>;

pub struct Usage<'a> {
    workload: &'a Workload,
    /// The axes behind each axis and each entry of `[values]`.
    behind: HashMap<&'a str, Names<'a>>,
    /// The axes whose values all points of a group share.
    pub group: Names<'a>,
}

impl<'a> Usage<'a> {
    pub fn new(experiment: &'a Experiment) -> Self {
        let workload = &experiment.workload;
        let axes = workload.axes.keys().flat_map(|key| axis_names(key)).chain([SM_COUNT]);
        let behind = axes.map(|name| (name, [name].into())).collect();
        let mut usage = Self { workload, behind, group: Names::new() };
        for (name, expr) in &workload.values {
            usage.behind.insert(name, usage.of([expr]));
        }
        let content = |counts: fn(&Buffer) -> bool| {
            usage.of(workload.buffers.values().filter(|buffer| counts(buffer)).flat_map(|buffer| buffer.content()))
        };
        let launches = workload.variants.iter().flat_map(|variant| &variant.launches);
        let outputs =
            &content(|buffer| buffer.role().is_output()) - &usage.of(launches.flat_map(|launch| &launch.block.0));
        let inputs = content(|buffer| buffer.role().is_input());
        usage.group = inputs.into_iter().chain(outputs).chain(usage.problem()).chain(usage.settings()).collect();
        usage
    }

    fn of(&self, exprs: impl IntoIterator<Item = &'a Expr>) -> Names<'a> {
        exprs.into_iter().flat_map(Expr::names).filter_map(|name| self.behind.get(name)).flatten().copied().collect()
    }

    fn problem(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.workload.problem.iter().map(|name| name.as_str())
    }

    fn settings(&self) -> Names<'a> {
        Measure::SWEPT.into_iter().filter(|name| self.workload.axes.contains_key(*name)).collect()
    }

    fn buffers(&self, variant: &'a Variant, exprs: fn(&'a Buffer) -> Vec<&'a Expr>) -> Names<'a> {
        self.of(variant.used_buffers().into_iter().flat_map(|name| exprs(&variant.buffers[name])))
    }

    pub fn used_by(&self, variant: &'a Variant) -> Names<'a> {
        let tolerances = [&self.workload.check.rtol, &self.workload.check.atol].into_iter().flatten();
        let mut used = self.of(variant.settings().chain(variant.arguments()).chain(tolerances));
        used.extend(self.buffers(variant, Buffer::exprs).into_iter().chain(self.problem()));
        if variant.cpu.is_none() {
            used.extend(self.settings());
        }
        used
    }

    /// The axes that may change a reference's results. Taking one too many only costs another run of it.
    pub fn deciding(&self, reference: &'a Variant) -> Names<'a> {
        let blocks = self.of(reference.launches.iter().flat_map(|launch| &launch.block.0));
        let geometry = self.of(reference.launches.iter().flat_map(|launch| launch.geometry()));
        let buffers = reference.buffers.values().filter(|buffer| buffer.role().is_output() || buffer.role().is_input());
        let mut deciding = &self.group - &self.settings();
        deciding.extend(self.of(buffers.flat_map(|buffer| buffer.content())));
        deciding.extend(&self.of(reference.arguments()) - &blocks);
        deciding.extend(&self.of(reference.constants()) - &geometry);
        &deciding & &self.used_by(reference)
    }

    /// For each axis, or axes that advance together, the rows that differ in the axes that are `used`.
    fn choices(&self, used: &Names) -> Vec<Vec<&'a Vec<Value>>> {
        let distinct = |(key, axis): (&'a String, &'a crate::spec::Axis)| {
            let kept = |row: &&Vec<Value>| {
                axis_names(key)
                    .zip(*row)
                    .filter(|(name, _)| used.contains(name))
                    .map(|(_, value)| value.to_string())
                    .collect_vec()
            };
            axis.rows.iter().unique_by(kept).collect()
        };
        self.workload.axes.iter().map(distinct).collect()
    }

    pub fn count(&self, used: &Names) -> u128 {
        self.choices(used).iter().fold(1, |count, rows| count.saturating_mul(rows.len() as u128))
    }

    /// Each combination of the axes that are `used`, with the others at their first values.
    pub fn points(&self, used: &Names) -> impl Iterator<Item = Axes> + use<'a> {
        let names = self.names();
        let combinations = self.choices(used).into_iter().multi_cartesian_product();
        combinations.map(move |rows| names.iter().cloned().zip(rows.into_iter().flatten().cloned()).collect())
    }

    /// In the order of the file.
    pub fn names(&self) -> Vec<String> {
        self.workload.axes.keys().flat_map(|key| axis_names(key)).map(str::to_owned).collect()
    }
}

pub fn project(axes: &Axes, names: &Names) -> Axes {
    axes.iter()
        .filter(|(name, _)| names.contains(name.as_str()))
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect()
}
