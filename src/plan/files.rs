//! Data files: their shapes, their hashes, and the axes that they set.

use std::collections::HashMap;
use std::path::PathBuf;

use super::buffer::dtype_of;
use super::scope::Scope;
use super::usage::{Names, Usage};
use super::{DataFile, STAND_IN_SM_COUNT};
use crate::array::DType;
use crate::data::{self, Content, Wanted};
use crate::spec::{self, At, Axis, Experiment, Expr, Init, Result, set_axis};
use crate::value::Value;

#[derive(Clone, Debug)]
pub struct Contents {
    pub file: DataFile,
    pub shape: Vec<usize>,
    labels: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Files(HashMap<(PathBuf, Wanted), Contents>);

impl Files {
    pub fn read(&mut self, name: &At<String>, dtype: DType, rank: usize, content: Content) -> Result<&Contents> {
        let key @ (path, wanted) = &(name.path(), Wanted { dtype, rank, content });
        if !self.0.contains_key(key) {
            path.metadata().map_err(|error| name.place.unreadable(path, &error))?;
            let loaded = data::read(path, *wanted).map_err(|error| name.place.error(error.to_string()))?;
            let file = DataFile { digest: DataFile::digest(&loaded.array), wanted: *wanted };
            self.0.insert(key.clone(), Contents { file, shape: loaded.array.shape().to_vec(), labels: loaded.labels });
        }
        Ok(&self.0[key])
    }

    pub fn path(&self, file: &DataFile) -> Option<&PathBuf> {
        self.0.iter().find(|(_, contents)| contents.file == *file).map(|((path, _), _)| path)
    }

    /// Gives each axis that a loaded buffer's `shape` or `clusters` names the value that the file has.
    pub fn set_axes(&mut self, experiment: &mut Experiment) -> Result<()> {
        let workload = &experiment.workload;
        let first = Usage::new(experiment).points(&Names::new()).next().unwrap_or_default();
        let scope = Scope::new(workload, &first, STAND_IN_SM_COUNT);
        let mut found: HashMap<String, (usize, At<String>)> = HashMap::new();
        for buffer in workload.buffers.values() {
            let Some(shape) = &buffer.shape else { continue };
            for field in buffer.fields.iter().flat_map(|fields| fields.values()).chain([buffer]) {
                let Some(file) = &field.file else { continue };
                let contents = self.read(file, dtype_of(field, &scope)?, shape.0.len(), content_of(field))?;
                let sizes =
                    shape.0.iter().zip(contents.shape.clone()).chain(field.clusters.iter().zip(contents.labels));
                let named = sizes.filter_map(|(expr, size)| {
                    Some((Expr::as_name(expr).filter(|name| first.contains_key(*name))?, size))
                });
                for (axis, size) in named {
                    let (known, by) = found.entry(axis.to_owned()).or_insert((size, file.clone()));
                    if *known != size {
                        let problem =
                            format!("{} has {axis} = {size}, and {} has {axis} = {known}", file.value, by.value);
                        return Err(file.place.error(problem));
                    }
                }
            }
        }
        for (name, (size, file)) in found {
            let (axes, rows) = (&mut experiment.workload.axes, vec![vec![Value::Int(size as i64)]]);
            if axes.get(&name).is_some_and(|axis| !axis.place.is_in_a_file() && axis.rows != rows) {
                return Err(file.place.error(format!("{} has {name} = {size}: leave out --set {name}", file.value)));
            }
            set_axis(axes, &name, &Axis::new(rows, false, &file.place)?)?;
        }
        Ok(())
    }
}

impl DataFile {
    pub fn digest(array: &crate::array::Array) -> String {
        crate::digest(&(array.shape(), blake3::hash(array.bytes()).as_bytes()))
    }
}

pub fn content_of(buffer: &spec::Buffer) -> Content {
    if buffer.init == Some(Init::Labels) { Content::Labels } else { Content::Numbers }
}
