//! A workload with its overrides applied, in the one form that later stages read.

use std::path::PathBuf;

use indexmap::IndexSet;
use itertools::Itertools;

use super::{Arg, At, Buffers, Expr, Launch, Result, Variant, Workload, validate};

/// Every GPU variant has `launches`, each with its `source`; a variant's buffers, work and compile settings include
/// the shared ones; and measure settings that are swept stand among the axes.
#[derive(Clone, Debug)]
pub struct Experiment {
    pub name: At<String>,
    /// Of the workload file.
    pub folder: PathBuf,
    /// The variants that get rows.
    pub listed: Vec<String>,
    pub workload: Workload,
}

impl Experiment {
    pub fn variant(&self, name: &At<String>) -> Result<&Variant> {
        let variants = &self.workload.variants;
        let found = variants.iter().find(|variant| variant.name.value == name.value);
        found.ok_or_else(|| name.place.unknown("variant", name, variants.iter().map(|variant| variant.name.as_str())))
    }

    /// The oracle, as a CPU variant.
    pub fn oracle(&self) -> Option<Variant> {
        let oracle = self.workload.check.oracle.clone()?;
        Some(Variant {
            name: oracle.cpu.clone(),
            cpu: Some(oracle.cpu),
            args: Some(oracle.args),
            condition: oracle.condition,
            buffers: self.workload.buffers.clone(),
            ..Variant::default()
        })
    }

    pub(super) fn settle(&mut self) -> Result<()> {
        validate::declarations(self)?;
        let workload = &mut self.workload;
        for (name, setting) in workload.measure.swept() {
            workload.axes.extend(setting.clone().filter(|axis| axis.listed).map(|axis| (name.to_owned(), axis)));
        }
        if let Some(file) = workload.check.reference.take_if(|name| name.to_lowercase().ends_with(".npy")) {
            let outputs = workload.buffers.values_mut().filter(|buffer| buffer.role().is_output());
            let advice = "a file is the reference of one output: give each output its own `expected` file";
            outputs.exactly_one().map_err(|_| file.place.error(advice))?.value.expected = Some(file.clone());
        }
        for variant in &mut workload.variants {
            gather_launches(variant)?;
            variant.buffers = merge_buffers(&workload.buffers, &variant.buffers)?;
            variant.work.get_or_insert_with(|| workload.work.clone());
            if variant.cpu.is_none() {
                let shared = workload.compile.clone();
                variant.compiler = variant.compiler.or(shared.compiler);
                variant.flags.splice(..0, shared.flags);
                variant.include_dirs.splice(..0, shared.include_dirs);
                variant.includes.splice(..0, shared.includes);
            }
        }
        validate::uses(self)
    }
}

impl Variant {
    /// The buffers that it is given or must write, among those that it could name.
    pub fn used_buffers(&self) -> IndexSet<&str> {
        self.buffers_for(self.launches.iter().map(|launch| &launch.args).chain(&self.args))
    }

    /// The same, where only these lists of arguments are used.
    pub fn buffers_for<'a>(&self, lists: impl Iterator<Item = &'a At<Vec<Arg>>>) -> IndexSet<&str> {
        let passed: Vec<_> =
            lists.flat_map(|args| args.iter().flat_map(Arg::leaves)).filter_map(Expr::as_name).collect();
        let mut used = IndexSet::new();
        for (name, buffer) in &self.buffers {
            let by_symbol = buffer.symbol.is_some() && self.cpu.is_none();
            if passed.contains(&name.as_str()) || buffer.role().is_output() || by_symbol {
                used.insert(name.as_str());
                used.extend(buffer.rows_of.as_ref().map(|target| target.as_str()));
            }
        }
        used
    }
}

fn gather_launches(variant: &mut Variant) -> Result<()> {
    let name = variant.name.clone();
    let refuse = |problem: &str| name.place.error(format!("the variant `{}` {problem}", name.value));
    let has_geometry = variant.grid.is_some() || variant.block.is_some() || variant.shared.is_some();
    match (variant.kernel.take(), variant.launches.is_empty(), &variant.cpu) {
        (Some(kernel), true, None) => variant.launches.push(Launch {
            source: None,
            grid: variant.grid.take().ok_or_else(|| refuse("needs a `grid`"))?,
            block: variant.block.take().ok_or_else(|| refuse("needs a `block`"))?,
            shared: variant.shared.take(),
            args: variant.args.take().unwrap_or_default(),
            condition: None,
            setup: false,
            kernel,
        }),
        (None, false, None) if !has_geometry && variant.args.is_none() => {}
        (None, false, None) => return Err(refuse("has launches: move `grid`, `block`, `shared` and `args` to them")),
        (None, true, Some(_)) if !has_geometry => {}
        (None, true, Some(_)) => return Err(refuse("runs on the CPU, and takes no `grid`, `block` or `shared`")),
        _ => return Err(refuse("needs exactly one of `kernel`, [[variant.launch]] and `cpu`")),
    }
    for launch in &mut variant.launches {
        launch.source =
            Some(launch.source.take().or(variant.source.clone()).ok_or_else(|| refuse("needs a `source`"))?);
        if let Some(list) = [&launch.grid, &launch.block].into_iter().find(|list| !(1..=3).contains(&list.0.len())) {
            let place = list.0.last().map_or(&launch.kernel.place, |last| &last.place);
            return Err(place.error("a grid or a block has one, two or three sizes"));
        }
    }
    variant.launches.sort_by_key(|launch| !launch.setup);
    Ok(())
}

fn merge_buffers(shared: &Buffers, own: &Buffers) -> Result<Buffers> {
    let mut merged = shared.clone();
    for (name, buffer) in own {
        let replaced = shared.get(name);
        let buffer = buffer.place.at(replaced.map_or_else(|| buffer.value.clone(), |shared| buffer.over(shared)));
        if replaced.is_some_and(|shared| shared.role().is_output()) && !buffer.role().is_output() {
            return Err(buffer.place.error(format!("`{name}` must stay an output, or it would go unchecked")));
        }
        merged.insert(name.clone(), buffer);
    }
    Ok(merged)
}
