//! The data frames: all results, and each experiment's best configurations and speed-ups.

use std::sync::Arc;

use itertools::Itertools;
use polars::prelude::*;
use rayon::prelude::*;

use super::Error;
use super::files::{Folder, TABLES};
use super::format::{Grid, csv, markdown};
use super::results::{Row, Study};
use crate::spec::RESERVED_COLUMNS;
use crate::value::Value;

/// The group's index. It has a space, so no axis has this name.
const GROUP: &str = "group index";

const BEST_COLUMNS: [&str; 8] =
    ["verdict", "median_us", "ci_low_us", "ci_high_us", "rank", "speedup", "speedup_over", "pct_of_limit"];

pub fn write(studies: &[Arc<Study>], folder: &Folder) -> Result<(), Error> {
    let mut results = results(studies)?;
    folder.write("results.csv", csv::render(&results)?)?;
    let mut parquet = Vec::new();
    ParquetWriter::new(&mut parquet).finish(&mut results)?;
    folder.write("results.parquet", parquet)?;

    for study in studies.iter().filter(|study| study.standings.iter().any(Row::is_ranked)) {
        let best = best(study)?;
        for (name, frame) in [("speedups", speedups(study, &best)?), ("best", best)] {
            let frame = frame.drop(GROUP)?;
            let path = format!("{TABLES}/{}-{name}", study.stem);
            folder.write(&format!("{path}.csv"), csv::render(&frame)?)?;
            folder.write(&format!("{path}.md"), markdown::table(&Grid::of_frame(&frame, &study.experiment.axes)))?;
        }
    }
    Ok(())
}

/// The names of the columns after the axes. Those of a profiler are there only if it ran.
pub fn measured_columns<'r>(rows: impl Iterator<Item = &'r Row>) -> Vec<&'r str> {
    let always = RESERVED_COLUMNS[2..].iter().copied().take_while(|column| *column != "nsys_median_us");
    always.chain(rows.flat_map(|row| row.profile.keys()).map(String::as_str).unique().sorted()).collect()
}

fn results(studies: &[Arc<Study>]) -> PolarsResult<DataFrame> {
    let rows = studies.iter().flat_map(|study| study.rows()).collect_vec();
    let axes = studies.iter().flat_map(|study| &study.experiment.axes).map(String::as_str);
    let names = ["experiment", "variant"].into_iter().chain(axes.filter(|axis| *axis != "timer"));
    frame(&rows, names.chain(measured_columns(rows.iter().copied())), Row::cell)
}

/// Each variant's fastest ranked point in each group.
fn best(study: &Study) -> PolarsResult<DataFrame> {
    let ranked = study.standings.iter().filter(|row| row.is_ranked()).collect_vec();
    let group_axes = study.experiment.group_axes.iter().map(String::as_str);
    let names = [GROUP].into_iter().chain(group_axes).chain(["variant"]).chain(study.tuning_axes()).chain(BEST_COLUMNS);
    let value = |row: &Row, name: &str| match name {
        GROUP => Some(Value::Int(row.group.index as i64)),
        _ => row.value(name),
    };
    let each_variant = [GROUP, "variant"].map(String::from);
    frame(&ranked, names, value)?.unique_stable(Some(&each_variant), UniqueKeepStrategy::First, None)
}

/// Pivots `best` to a row a group and a column a variant. Eager polars has no pivot, so each column is joined on.
fn speedups(study: &Study, best: &DataFrame) -> PolarsResult<DataFrame> {
    let group_axes = study.experiment.group_axes.iter().map(String::as_str);
    let groups = best.select([GROUP].into_iter().chain(group_axes).chain(["speedup_over"]))?;
    let mut pivot = groups.unique_stable(Some(&[GROUP.to_owned()]), UniqueKeepStrategy::First, None)?;
    let speedups = best.select([GROUP, "speedup"])?;
    for variant in &study.experiment.variants {
        let mut own = speedups.filter(&best.column("variant")?.str()?.equal(variant.as_str()))?;
        if own.height() > 0 {
            own.rename("speedup", format!("speedup_of_{variant}").into())?;
            let in_order = JoinArgs { maintain_order: MaintainOrderJoin::Left, ..JoinArgs::new(JoinType::Left) };
            pivot = pivot.join(&own, [GROUP], [GROUP], in_order, None)?;
        }
    }
    Ok(pivot)
}

pub fn frame<'n, R: Sync>(
    rows: &[&R],
    names: impl IntoIterator<Item = &'n str>,
    value: impl Fn(&R, &str) -> Option<Value> + Sync,
) -> PolarsResult<DataFrame> {
    let names = names.into_iter().unique().collect_vec();
    let columns = names.par_iter().map(|name| column(name, &rows.iter().map(|row| value(row, name)).collect_vec()));
    DataFrame::new(rows.len(), columns.collect())
}

/// A column of the narrowest type that holds its values. One with none keeps the type that it would have.
fn column(name: &str, values: &[Option<Value>]) -> Column {
    let all = |is: fn(&Value) -> bool| values.iter().flatten().all(is);
    let cells = || values.iter().map(Option::as_ref);
    if all(|_| false) {
        Column::full_null(name.into(), values.len(), &empty_type(name))
    } else if all(|value| matches!(value, Value::Bool(_))) {
        Column::new(name.into(), cells().map(|cell| Some(*cell? == Value::Bool(true))).collect_vec())
    } else if all(|value| matches!(value, Value::Int(_))) {
        let whole = |cell: Option<&Value>| if let Value::Int(whole) = cell? { Some(*whole) } else { None };
        Column::new(name.into(), cells().map(whole).collect_vec())
    } else if all(|value| matches!(value, Value::Int(_) | Value::Float(_))) {
        Column::new(name.into(), cells().map(|cell| cell?.as_f64()).collect_vec())
    } else {
        Column::new(name.into(), cells().map(|cell| cell.map(Value::to_string)).collect_vec())
    }
}

fn empty_type(name: &str) -> DataType {
    match name {
        "samples" | "rank" | "registers" | "shared_bytes" | "local_bytes" | "instructions" => DataType::Int64,
        _ if crate::spec::TEXT_COLUMNS.contains(&name) => DataType::String,
        _ => DataType::Float64,
    }
}
