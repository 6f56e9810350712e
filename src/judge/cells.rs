//! How close is close enough, and what to say of the cells that are not.

use crate::array::{DType, Number, Poison, Rule, Tally};
use crate::plan::{Buffer, Field};

/// The relative tolerance where a workload sets none: room for sums in another order.
fn default_rtol(dtype: DType) -> f64 {
    match dtype {
        DType::F64 => 1e-10,
        DType::F32 => 1e-4,
        DType::F16 => 4e-3,
        DType::Bf16 => 2e-2,
        _ => 0.0,
    }
}

/// `log_magnitudes` is of the wanted values. The default `atol` follows their geometric mean, so that zeros cannot
/// pass for small values, and one huge value does not excuse the rest.
pub fn rule(buffer: &Buffer, dtypes: [DType; 2], log_magnitudes: [f64; 2], poison: Poison) -> Rule {
    let [sum, count] = log_magnitudes;
    let is_integer_member = buffer.fields.len() > 1 && !dtypes[0].is_float();
    let default = if dtypes[0].is_float() { default_rtol(dtypes[0]).max(default_rtol(dtypes[1])) } else { 0.0 };
    let rtol = buffer.rtol.filter(|_| !is_integer_member).unwrap_or(default);
    let typical = if count > 0.0 { (sum / count).exp2() } else { 0.0 };
    Rule { rtol, atol: buffer.atol.unwrap_or(rtol * typical), poison, partial: buffer.partial }
}

/// A sentence for each kind of bad cell. `values` gives the found and the wanted value at an index; `own` says that
/// the wanted ones are from the point's own other run.
pub fn flaws<E>(
    (buffer, field): (&Buffer, &Field),
    tally: &Tally,
    own: bool,
    values: impl Fn(usize) -> Result<[(DType, u64); 2], E>,
) -> Result<Vec<String>, E> {
    if tally.compared == 0 {
        return Ok(vec![format!("`{}` was never written", field.name)]);
    }
    let kinds = match own {
        false => ["never written", "NaN", "outside the tolerance"],
        true => ["never written", "NaN, perhaps from the old output", "changed between runs, or with the old output"],
    };
    let bad = itertools::izip!(kinds, tally.counts, tally.firsts).enumerate().filter(|(_, (_, count, _))| *count > 0);
    let sentence = |(index, (kind, count, first)): (usize, (&str, u64, u64))| {
        let [found, wanted] = values(first as usize)?.map(|(dtype, bits)| show(dtype, bits));
        let values = match (index, own) {
            (0, true) => String::new(),
            (0, false) => format!(": expected {wanted}"),
            (_, true) => format!(": {wanted}, then {found}"),
            (_, false) => format!(": found {found}, expected {wanted}"),
        };
        let place = buffer.coordinates(first as usize);
        Ok(format!("{count} of {} cells of `{}` {kind}, first at {place:?}{values}", tally.compared, field.name))
    };
    bad.map(sentence).collect()
}

pub fn show(dtype: DType, bits: u64) -> String {
    match dtype.decode(bits) {
        Number::Int(value) => value.to_string(),
        Number::Float(value) if dtype == DType::F64 => format!("{value:?}"),
        Number::Float(value) => format!("{:?}", value as f32),
    }
}
