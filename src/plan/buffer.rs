//! A buffer's size, layout and filling at one point.

use itertools::Itertools;
use strum::VariantNames;

use super::files::{Files, content_of};
use super::scope::Scope;
use super::{Buffer, DataFile, Field, Fill, c_layout};
use crate::array::{DType, Number, Parameters, Pattern};
use crate::data::Content;
use crate::spec::{self, At, Init, Result, Variant, Workload};

const MOST: u64 = i64::MAX as u64;

pub fn resolve(name: &str, variant: &Variant, workload: &Workload, scope: &Scope, files: &mut Files) -> Result<Buffer> {
    let spec = &variant.buffers[name];
    let (shape, fields) = match &spec.rows_of {
        Some(target) => (
            vec![resolve(target, variant, workload, scope, files)?.rows()],
            vec![Field { name: name.to_owned(), dtype: DType::U64, offset: 0, fill: None }],
        ),
        None => {
            let shape = shape_of(spec, scope)?;
            // A shorter buffer in place of a shared one takes the start of the shared one's file.
            let shared = workload.buffers.get(name).filter(|shared| shared.file.is_some());
            let file_shape = shared.map_or(Ok(shape.clone()), |shared| shape_of(shared, scope))?;
            (shape, fields_of(name, spec, &file_shape, scope, files)?)
        }
    };
    let (offsets, stride, _) = c_layout(fields.iter().map(|field| (field.dtype.size(), field.dtype.size())));
    let (columns, outer) = shape.split_last().map_or((1, &[][..]), |(&columns, outer)| (columns, outer));
    let pitch = spec
        .pitch
        .as_ref()
        .map_or(Ok(columns as u64), |pitch| scope.whole(pitch, "the pitch", columns as u64, MOST))?;
    if outer.iter().chain([&stride]).try_fold(pitch as i64, |bytes, &size| bytes.checked_mul(size as i64)).is_none() {
        return Err(spec.place.error(format!("the size of `{name}`, {shape:?}, overflows 64 bits: make it smaller")));
    }
    let expected = spec.expected.as_ref().map(|file| fitting(file, fields[0].dtype, Content::Expected, &shape, files));
    // The workload's `rtol` is for its floats, not for its indices or counts.
    let shared_rtol = if fields.iter().any(|field| field.dtype.is_float()) { &workload.check.rtol } else { &None };
    let tolerance = |own, shared| Ok::<_, spec::Error>(scope.amount(own)?.or(scope.amount(shared)?));
    Ok(Buffer {
        name: name.to_owned(),
        role: spec.role(),
        pitch: pitch as usize,
        stride,
        fields: fields.into_iter().zip(offsets).map(|(field, offset)| Field { offset, ..field }).collect(),
        rows_of: spec.rows_of.as_deref().cloned(),
        symbol: spec.symbol.clone(),
        shared: workload.buffers.contains_key(name),
        partial: spec.partial.unwrap_or(false),
        expected: expected.transpose()?,
        rtol: tolerance(&spec.rtol, shared_rtol)?,
        atol: tolerance(&spec.atol, &workload.check.atol)?,
        shape,
    })
}

fn shape_of(spec: &spec::Buffer, scope: &Scope) -> Result<Vec<usize>> {
    let sizes = spec.shape.iter().flat_map(|shape| &shape.0);
    sizes.map(|size| Ok(scope.whole(size, "this size", 1, MOST)? as usize)).collect()
}

pub fn dtype_of(spec: &At<spec::Buffer>, scope: &Scope) -> Result<DType> {
    let template = spec.dtype.as_ref().ok_or_else(|| spec.place.error("this buffer needs a `type`"))?;
    let name = scope.text(template)?;
    DType::from_name(&name).ok_or_else(|| template.place.unknown("type", &name, DType::VARIANTS))
}

fn fields_of(
    name: &str,
    spec: &At<spec::Buffer>,
    shape: &[usize],
    scope: &Scope,
    files: &mut Files,
) -> Result<Vec<Field>> {
    let members = match &spec.fields {
        Some(fields) => fields.iter().map(|(member, field)| (format!("{name}.{member}"), field)).collect(),
        None => vec![(name.to_owned(), spec)],
    };
    let is_set = |field: &spec::Buffer| {
        field.init.is_some() || field.file.is_some() || field.maker.is_some() || field.init_keys().next().is_some()
    };
    let filled = spec.role().is_input() || members.iter().any(|(_, field)| is_set(field));
    let field = |(name, field)| {
        let dtype = dtype_of(field, scope)?;
        Ok(Field { name, dtype, offset: 0, fill: filled.then(|| fill(field, dtype, shape, scope, files)).transpose()? })
    };
    members.into_iter().map(field).collect()
}

fn fitting(name: &At<String>, dtype: DType, content: Content, shape: &[usize], files: &mut Files) -> Result<DataFile> {
    let contents = files.read(name, dtype, shape.len(), content)?;
    if contents.shape != shape {
        return Err(name
            .place
            .error(format!("{} has the shape {:?}, and its buffer {shape:?}", name.value, contents.shape)));
    }
    Ok(contents.file.clone())
}

pub fn function(name: &At<String>) -> Result<String> {
    match crate::cpu::find(name) {
        Some(_) => Ok(name.value.clone()),
        None => Err(name.place.unknown("Rust function", name, crate::cpu::functions().map(|(name, _)| name))),
    }
}

fn fill(spec: &At<spec::Buffer>, dtype: DType, shape: &[usize], scope: &Scope, files: &mut Files) -> Result<Fill> {
    if let Some(file) = &spec.file {
        return fitting(file, dtype, content_of(spec), shape, files).map(Fill::File);
    }
    if let Some(maker) = &spec.maker {
        let args = spec.args.iter().flat_map(|args| &args.0).map(|arg| scope.value(arg)).try_collect()?;
        return Ok(Fill::Made { function: function(maker)?, args });
    }
    let init = spec.init.unwrap_or(Init::Uniform);
    let pattern = match init {
        Init::Uniform if dtype.is_float() => Pattern::Uniform,
        Init::Uniform | Init::Integers => Pattern::Integers,
        Init::Normal => Pattern::Normal,
        Init::Constant | Init::Zeros | Init::Sequence => Pattern::Sequence,
        Init::Clusters => Pattern::Clusters,
        Init::Labels => Pattern::Labels,
    };
    let base = [&spec.low, &spec.mean, &spec.value.value, &spec.start].into_iter().find(|key| key.is_some());
    let count = |key: &Option<_>, what, most| key.as_ref().map_or(Ok(1), |expr| scope.whole(expr, what, 1, most));
    let parameters = Parameters {
        base: scope.number(base.unwrap_or(&None))?.unwrap_or(0.0),
        high: scope.number(&spec.high)?.unwrap_or(if pattern == Pattern::Integers { 100.0 } else { 1.0 }),
        scale: scope.amount(&spec.std)?.or(scope.number(&spec.step)?).unwrap_or(match init {
            Init::Normal | Init::Sequence => 1.0,
            Init::Clusters => 0.05,
            _ => 0.0,
        }),
        clusters: count(&spec.clusters, "the number of clusters", 1 << 40)?,
        skew: count(&spec.skew, "the skew", MOST)?,
    };
    match range_problem(pattern, parameters, dtype, shape.iter().map(|&size| size as f64).product()) {
        Some(problem) => Err(spec.place.error(problem)),
        None => Ok(Fill::Generated(pattern, parameters)),
    }
}

fn range_problem(pattern: Pattern, parameters: Parameters, dtype: DType, elements: f64) -> Option<String> {
    let Parameters { base, high, scale, clusters, .. } = parameters;
    let ends = match pattern {
        Pattern::Uniform | Pattern::Integers | Pattern::Clusters if high <= base => {
            return Some(format!("`low` is {base} and `high` is {high}: `high` is excluded, so it must be greater"));
        }
        Pattern::Uniform => [base, high],
        Pattern::Integers => [base, high - 1.0],
        Pattern::Sequence => [base, base + scale * (elements - 1.0)],
        Pattern::Labels => [0.0, (clusters - 1) as f64],
        Pattern::Normal | Pattern::Clusters => return None,
    };
    let misfit = ends.into_iter().find(|&end| dtype.try_encode(Number::Float(end)).is_none())?;
    Some(format!("this buffer would hold {misfit}, which does not fit in {dtype}"))
}

impl Fill {
    /// In words, for the report.
    pub fn describe(&self, files: &Files) -> String {
        match *self {
            Self::Generated(pattern, Parameters { base, high, scale, clusters, skew }) => match pattern {
                Pattern::Uniform => format!("uniform in [{base}, {high})"),
                Pattern::Integers => format!("whole numbers in [{base}, {high})"),
                Pattern::Normal => format!("normal with mean {base} and deviation {scale}"),
                Pattern::Sequence if scale == 0.0 => format!("all {base}"),
                Pattern::Sequence => format!("from {base} in steps of {scale}"),
                Pattern::Labels => format!("labels of {clusters} clusters with skew {skew}"),
                Pattern::Clusters if scale == 0.0 => {
                    format!("drawn from {clusters} uniform points in [{base}, {high})")
                }
                Pattern::Clusters => {
                    format!("{clusters} clusters in [{base}, {high}) with deviation {scale} and skew {skew}")
                }
            },
            Self::File(ref file) => {
                let name = files.path(file).and_then(|path| path.file_name()).unwrap_or_default();
                format!("from {} (hash {})", name.display(), file.digest)
            }
            Self::Made { ref function, ref args } => format!("made by {function}({})", args.iter().join(", ")),
        }
    }
}
