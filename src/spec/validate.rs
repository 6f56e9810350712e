//! What can be refused without working out any point: bad names, and keys that do not go together.

use std::collections::HashSet;

use itertools::Itertools;

use super::expr::is_name;
use super::{
    Arg, At, Buffer, Buffers, Experiment, Expr, Init, Measure, Place, RESERVED_COLUMNS, Result, Role, Variant,
    axis_names,
};

pub const SM_COUNT: &str = "sm_count";

/// Checks the names that the file gives to things.
pub fn declarations(experiment: &Experiment) -> Result<()> {
    let workload = &experiment.workload;
    let mut taken: HashSet<&str> = [SM_COUNT, Arg::NULL, "true", "false"].into_iter().chain(Measure::SWEPT).collect();
    for (key, axis) in &workload.axes {
        for name in axis_names(key) {
            if Measure::SWEPT.contains(&name) {
                return Err(axis.place.error(format!("`{name}` is a setting: move its list to [measure]")));
            }
            if RESERVED_COLUMNS.contains(&name) {
                return Err(axis
                    .place
                    .error(format!("`{name}` is a column of the results: give the axis another name")));
            }
            declare(&mut taken, name, &axis.place)?;
        }
        let width = axis_names(key).count();
        if axis.rows.iter().any(|row| row.len() != width) {
            let advice = "axes that advance together are written \"a,b\" = [[1, 2], [3, 4]]";
            return Err(axis.place.error(format!("each entry of `{key}` needs {width} value(s): {advice}")));
        }
    }
    workload.values.iter().try_for_each(|(name, expr)| declare(&mut taken, name, &expr.place))?;
    for buffers in workload.variants.iter().map(|variant| &variant.buffers).chain([&workload.buffers]) {
        buffers.iter().try_for_each(|(name, buffer)| declare(&mut taken.clone(), name, &buffer.place))?;
    }

    let variants = workload.variants.iter().map(|variant| &variant.name);
    if let Some(twice) = variants.clone().duplicates_by(|name| &name.value).next() {
        return Err(twice.place.error(format!("two variants are named `{}`: rename one", twice.value)));
    }
    match variants.chain([&experiment.name]).find(|name| name.trim().is_empty() || name.contains(char::is_control)) {
        Some(name) => Err(name.place.error("a name cannot be empty, or hold a control character")),
        None => Ok(()),
    }
}

fn declare<'a>(taken: &mut HashSet<&'a str>, name: &'a str, place: &Place) -> Result<()> {
    if !is_name(name) {
        Err(place.error(format!("`{name}` cannot stand in an expression: use letters, digits and `_`")))
    } else if !taken.insert(name) {
        Err(place.error(format!("the name `{name}` is taken: choose another")))
    } else {
        Ok(())
    }
}

/// Checks that each name that is used stands for something.
pub fn uses(experiment: &Experiment) -> Result<()> {
    let workload = &experiment.workload;
    let axes = workload.axes.keys().flat_map(|key| axis_names(key)).map(str::to_owned).collect_vec();
    if let Some(name) = workload.problem.iter().find(|name| !axes.contains(name)) {
        return Err(name.place.unknown("axis", name, &axes));
    }
    if let Some((chart, problem)) = workload.charts.iter().find_map(|chart| Some((chart, chart.problem(&axes)?))) {
        return Err(chart.place.error(problem));
    }
    [&workload.baseline, &workload.check.reference]
        .into_iter()
        .flatten()
        .try_for_each(|name| experiment.variant(name).map(drop))?;

    let mut known = axes.iter().map(String::as_str).chain([SM_COUNT]).collect_vec();
    for (name, expr) in &workload.values {
        names(expr, &known)?;
        known.push(name);
    }
    let required = workload.require.iter().map(|requirement| &requirement.that);
    let tolerances = [&workload.check.rtol, &workload.check.atol].into_iter().flatten();
    required.chain(tolerances).chain(workload.work.exprs()).try_for_each(|expr| names(expr, &known))?;
    workload.variants.iter().chain(&experiment.oracle()).try_for_each(|one| variant(one, &known))
}

fn names(expr: &Expr, known: &[&str]) -> Result<()> {
    match expr.names().into_iter().find(|name| !known.contains(name)) {
        Some(name) => Err(expr.place.unknown("name", name, known)),
        None => Ok(()),
    }
}

fn variant(variant: &Variant, known: &[&str]) -> Result<()> {
    for (name, value) in &variant.defines {
        declare(&mut HashSet::new(), name, &value.place)?;
        names(value, known)
            .map_err(|error| error.note(format!("for the text itself, quote it: \"'{}'\"", value.text)))?;
    }
    variant.settings().try_for_each(|expr| names(expr, known))?;
    let passable =
        known.iter().copied().chain(variant.buffers.keys().map(String::as_str)).chain([Arg::NULL]).collect_vec();
    for arg in variant.arguments() {
        names(arg, if arg.as_name().is_some() { &passable } else { known })?;
    }
    for (name, one) in &variant.buffers {
        one.exprs().into_iter().try_for_each(|expr| names(expr, known))?;
        buffer(name, one, &variant.buffers)?;
    }
    Ok(())
}

fn buffer(name: &str, buffer: &At<Buffer>, all: &Buffers) -> Result<()> {
    let refuse = |problem: &str| Err(buffer.place.error(format!("the buffer `{name}` {problem}")));
    if let Some(target) = &buffer.rows_of {
        let targets = all.iter().filter(|(_, buffer)| buffer.rows_of.is_none()).map(|(name, _)| name).collect_vec();
        if !targets.contains(&&target.value) {
            return Err(target.place.unknown("buffer", target, targets));
        }
        let alone = buffer.exprs().is_empty() && buffer.role() == Role::Input && buffer.file.is_none();
        return if alone { Ok(()) } else { refuse("is a table of pointers, and takes no other key") };
    }
    if buffer.dtype.is_some() == buffer.fields.is_some() {
        return refuse("needs exactly one of `type`, `fields` and `rows_of`");
    }
    if buffer.shape.is_none() {
        return refuse("needs a `shape`, such as [\"n\"]");
    }
    let checked =
        buffer.partial.is_some() || buffer.expected.is_some() || buffer.rtol.is_some() || buffer.atol.is_some();
    if checked && !buffer.role().is_output() {
        return refuse("has a key that only outputs take: add role = \"output\"");
    }
    if buffer.partial == Some(true) && buffer.expected.is_some() {
        return refuse("is `partial`, and a file cannot say which cells count: check it against a variant");
    }
    if buffer.symbol.is_some() && buffer.role() != Role::Input {
        return refuse("has a `symbol`, which only inputs take");
    }
    let Some(fields) = &buffer.fields else { return fill(buffer) };
    if fields.is_empty() || buffer.init.is_some() || buffer.file.is_some() || buffer.expected.is_some() {
        return refuse("is an array of structs: give each of its `fields` a `type`, and its own `init` or `file`");
    }
    fields.values().try_for_each(|field| {
        match field.dtype.is_some() && field.shape.is_none() && field.fields.is_none() {
            true => fill(field),
            false => Err(field.place.error("a field takes a `type` and how it is filled, and no shape of its own")),
        }
    })
}

fn fill(buffer: &At<Buffer>) -> Result<()> {
    if buffer.maker.is_some() && (buffer.init.is_some() || buffer.file.is_some()) {
        return Err(buffer.place.error("a buffer with a `maker` takes no `init` or `file`"));
    }
    if buffer.args.is_some() && buffer.maker.is_none() {
        return Err(buffer.place.error("`args` are for a `maker`, and this buffer has none"));
    }
    let init = buffer.init.unwrap_or(Init::Uniform);
    if let Some((key, expr)) = buffer.init_keys().find(|(key, _)| !init.keys().contains(key)) {
        return Err(expr
            .place
            .error(format!("init = \"{init}\" takes no `{key}`: remove it, or choose another `init`")));
    }
    let needed = match init {
        Init::Constant if buffer.value.value.is_none() => "value",
        Init::Clusters | Init::Labels if buffer.clusters.is_none() && buffer.file.is_none() => "clusters",
        _ => return Ok(()),
    };
    Err(buffer.place.error(format!("init = \"{init}\" needs the key `{needed}`")))
}
