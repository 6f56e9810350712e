//! A variant and a point to a `Case`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use strum::VariantNames;

use super::files::Files;
use super::scope::Scope;
use super::unit::{Inputs, Scanner, Settings};
use super::usage::{Names, project};
use super::{Arg, Buffer, Case, CpuCall, Launch, Measure, Unit, buffer};
use crate::journal::Work;
use crate::spec::{self, At, Experiment, Expr, Result, Variant};
use crate::value::Axes;
use crate::verdict::Verdict;

/// What is shared between cases, so that each file is read once.
#[derive(Debug, Default)]
pub struct Resolver {
    pub sm_count: u32,
    pub units: IndexMap<String, Unit>,
    pub files: Files,
    scanner: Scanner,
    absolute: HashMap<PathBuf, PathBuf>,
    /// The last buffer of each name. Neighbouring cases mostly have the same.
    recent: HashMap<String, Arc<Buffer>>,
}

impl Resolver {
    pub fn new(sm_count: u32, files: Files) -> Self {
        Self { sm_count, files, ..Self::default() }
    }

    pub fn case(&mut self, experiment: &Experiment, variant: &Variant, axes: &Axes, used: &Names) -> Result<Case> {
        let workload = &experiment.workload;
        let scope = Scope::new(workload, axes, self.sm_count);
        for requirement in &workload.require {
            if !scope.holds(&requirement.that)? {
                return Err(scope.error(&requirement.that, &requirement.message));
            }
        }
        let mut case = Case {
            experiment: experiment.name.value.clone(),
            variant: variant.name.value.clone(),
            axes: project(axes, used),
            seed: workload.seed.unwrap_or(1),
            buffers: Vec::new(),
            launches: Vec::new(),
            cpu: None,
            skipped: None,
            work: Work::default(),
            measure: Measure::new(&workload.measure, axes)?,
            closure: variant.closure,
            expect: vec![Verdict::Ok, Verdict::Unchecked],
        };
        let holds = |condition: &Option<Expr>| condition.as_ref().map_or(Ok(true), |condition| scope.holds(condition));
        if let (Some(condition), false) = (&variant.condition, holds(&variant.condition)?) {
            case.cpu =
                variant.cpu.as_ref().map(|name| CpuCall { function: name.value.clone(), output: 0, args: Vec::new() });
            case.skipped = Some(format!("`where` is false: {}", condition.text.split_whitespace().join(" ")));
            return Ok(case);
        }

        let mut launches = Vec::new();
        for launch in &variant.launches {
            launches.extend(holds(&launch.condition)?.then_some(launch));
        }
        if variant.cpu.is_none() && launches.iter().all(|launch| launch.setup) {
            case.skipped = Some("`where` is false for every timed launch".to_owned());
            return Ok(case);
        }
        let names = variant.buffers_for(launches.iter().map(|launch| &launch.args).chain(&variant.args));
        for name in &names {
            let buffer = buffer::resolve(name, variant, workload, &scope, &mut self.files)?;
            let recent = self.recent.get(*name).filter(|recent| ***recent == buffer).cloned();
            case.buffers.push(recent.unwrap_or_else(|| Arc::new(buffer)));
            self.recent.insert((*name).to_owned(), case.buffers[case.buffers.len() - 1].clone());
        }
        case.launches = self.launches(variant, &launches, &names, &scope)?;
        case.cpu = variant.cpu.as_ref().map(|name| cpu_call(name, variant, &case, &names, &scope)).transpose()?;
        if let Some(work) = &variant.work {
            let [bytes, flops, special] = [&work.bytes, &work.flops, &work.special].map(|amount| scope.amount(amount));
            case.work = Work { bytes: bytes?, flops: flops?, special: special? };
        }
        if let Some(expect) = &variant.expect {
            case.expect = expect.0.iter().map(|expr| verdict(expr, &scope)).try_collect()?;
        }
        Ok(case)
    }

    fn launches(
        &mut self,
        variant: &Variant,
        specs: &[&spec::Launch],
        buffers: &IndexSet<&str>,
        scope: &Scope,
    ) -> Result<Vec<Launch>> {
        let sources: Vec<_> =
            specs.iter().flat_map(|spec| &spec.source).map(|source| self.absolute(source)).try_collect()?;
        let kernels: Vec<_> = specs.iter().map(|spec| scope.text(&spec.kernel)).try_collect()?;
        let (mut launches, mut units) = (Vec::new(), HashMap::new());
        for ((spec, source), kernel) in specs.iter().zip(&sources).zip(&kernels) {
            if !units.contains_key(source) {
                let together = sources.iter().zip(&kernels).filter(|(other, _)| *other == source);
                let together = together.map(|(_, kernel)| kernel.clone()).collect();
                units.insert(source, self.unit(variant, source, together, scope)?);
            }
            let size = |expr, what, least| Ok(scope.whole(expr, what, least, u32::MAX.into())? as u32);
            let sizes = |list: &'_ spec::Exprs, what| {
                let mut sizes = [1; 3];
                for (slot, expr) in sizes.iter_mut().zip(&list.0) {
                    *slot = scope.whole(expr, what, 1, u32::MAX.into())? as u32;
                }
                Ok(sizes)
            };
            launches.push(Launch {
                unit: units[source].clone(),
                kernel: kernel.clone(),
                block: sizes(&spec.block, "the block size")?,
                grid: sizes(&spec.grid, "the grid size")?,
                shared: spec.shared.as_ref().map_or(Ok(0), |shared| size(shared, "the shared memory size", 0))?,
                args: spec.args.iter().map(|arg| argument(arg, false, buffers, scope)).try_collect()?,
                setup: spec.setup,
                place: if spec.args.place.is_in_a_file() { &spec.args.place } else { &spec.kernel.place }.clone(),
            });
        }
        Ok(launches)
    }

    fn unit(&mut self, variant: &Variant, source: &Path, kernels: IndexSet<String>, scope: &Scope) -> Result<String> {
        let (mut flags, mut folders) = (Vec::new(), variant.include_dirs.clone());
        for template in &variant.flags {
            let text = scope.text(template)?;
            let words =
                shlex::split(&text).ok_or_else(|| template.place.error("a quote in these flags is never closed"))?;
            let mut words = words.into_iter();
            while let Some(word) = words.next() {
                // Headers that a flag brings in must invalidate the cache too.
                match word.strip_prefix("-I").or(word.strip_prefix("--include-path=")) {
                    Some("") => folders.extend(words.next().map(|folder| template.place.at(folder))),
                    Some(folder) => folders.push(template.place.at(folder.to_owned())),
                    None if word.contains("-include") => {
                        return Err(template.place.error("use `includes` or `include_dirs` for this"));
                    }
                    None => flags.push(word),
                }
            }
        }
        let mut inputs = Inputs {
            sources: variant.includes.iter().map(|header| self.absolute(header)).try_collect()?,
            include_dirs: folders.iter().map(|folder| self.absolute(folder)).try_collect()?,
        };
        inputs.sources.push(source.to_owned());
        let defines = variant.defines.iter().map(|(name, value)| Ok((name.clone(), scope.value(value)?.to_string())));
        let settings =
            Settings { compiler: variant.compiler, flags, defines: defines.collect::<Result<_>>()?, kernels };
        let unit = self.scanner.unit(inputs, settings, &variant.name.place)?;
        let digest = unit.digest();
        self.units.entry(digest.clone()).or_insert(unit);
        Ok(digest)
    }

    fn absolute(&mut self, name: &At<String>) -> Result<PathBuf> {
        let path = name.path();
        if !self.absolute.contains_key(&path) {
            let absolute = path.canonicalize().map_err(|error| name.place.unreadable(&path, &error))?;
            if absolute.to_str().is_none_or(|text| text.contains(['"', '\n'])) {
                return Err(name
                    .place
                    .error("C++ cannot include a path that has a quote or a line break, or is not UTF-8"));
            }
            self.absolute.insert(path.clone(), absolute);
        }
        Ok(self.absolute[&path].clone())
    }
}

fn verdict(expr: &Expr, scope: &Scope) -> Result<Verdict> {
    let name = scope.value(expr)?.to_string();
    name.parse().map_err(|_| expr.place.unknown("verdict", &name, Verdict::VARIANTS))
}

fn argument(arg: &spec::Arg, needs_cast: bool, buffers: &IndexSet<&str>, scope: &Scope) -> Result<Arg> {
    let expr = match arg {
        spec::Arg::Struct(fields) => {
            return fields.iter().map(|field| argument(field, true, buffers, scope)).try_collect().map(Arg::Struct);
        }
        spec::Arg::One(expr) => expr,
    };
    if expr.as_name() == Some(spec::Arg::NULL) {
        return Ok(Arg::Null);
    }
    if let Some(index) = expr.as_name().and_then(|name| buffers.get_index_of(name)) {
        return Ok(Arg::Buffer(index));
    }
    let value = scope.value(expr)?;
    if value.as_f64().is_none() {
        return Err(scope.error(expr, format!("an argument is a buffer or a number, not the string `{value}`")));
    }
    if needs_cast && expr.cast().is_none() {
        return Err(expr.place.error(format!("a struct's field needs its type, such as \"i32({})\"", expr.text)));
    }
    Ok(Arg::Scalar(value, expr.cast()))
}

fn cpu_call(
    name: &At<String>,
    variant: &Variant,
    case: &Case,
    buffers: &IndexSet<&str>,
    scope: &Scope,
) -> Result<CpuCall> {
    let args =
        variant.arguments().into_iter().map(|expr| argument(&spec::Arg::One(expr.clone()), false, buffers, scope));
    let args: Vec<_> = args.try_collect()?;
    if case.buffers.iter().any(|buffer| buffer.fields.len() > 1 || buffer.rows_of.is_some()) {
        return Err(name.place.error("a Rust function takes plain arrays, not `fields` or `rows_of`"));
    }
    match args.split_first() {
        Some((&Arg::Buffer(output), args)) if case.buffers[output].role.is_output() => {
            Ok(CpuCall { function: buffer::function(name)?, output, args: args.to_vec() })
        }
        _ => Err(name.place.error("the first of a Rust function's `args` must be an output buffer")),
    }
}
