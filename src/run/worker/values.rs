//! An output's values, on the card where there is one, and comparing them with the right ones.

use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;

use super::Rig;
use super::bench::{Bench, Result, Stop};
use crate::array::{Array, DType, Poison};
use crate::device::{Memory, View};
use crate::judge::{Evidence, cells};
use crate::plan::{Buffer, Field};

pub enum Values {
    /// With its memory, unless it is a view of a buffer.
    Card(View, Option<Memory>),
    Host(Array),
}

/// Values that an output should have.
pub struct Want {
    pub values: Values,
    shape: Vec<usize>,
    log_magnitudes: [f64; 2],
}

/// By the name of a field.
pub type Wants = HashMap<String, Rc<Want>>;

/// An output field as one run left it.
pub struct Output<'a> {
    pub buffer: &'a Buffer,
    pub field: &'a Field,
    pub values: &'a Values,
    pub poison: Poison,
}

impl Values {
    pub fn new(array: Array, rig: Option<&Rig>) -> Result<Self> {
        let Some(rig) = rig else { return Ok(Self::Host(array)) };
        Ok(rig.gpu.hold(&array).map(|(memory, view)| Self::Card(view, Some(memory)))?)
    }

    fn dtype(&self) -> DType {
        match self {
            Self::Card(view, _) => view.dtype,
            Self::Host(array) => array.dtype(),
        }
    }
}

impl Bench<'_> {
    /// Keeps values, beyond the life of the buffer that they may be a view of.
    pub fn want(&self, values: Values, shape: &[usize]) -> Result<Rc<Want>> {
        let (log_magnitudes, values) = match values {
            Values::Host(array) => (array.log_magnitudes(), Values::Host(array)),
            Values::Card(view, memory) => {
                let Rig { gpu, harness, .. } = self.rig();
                let (memory, view) = memory.map_or_else(|| harness.snapshot(gpu, view), |memory| Ok((memory, view)))?;
                (harness.log_magnitudes(gpu, view)?, Values::Card(view, Some(memory)))
            }
        };
        Ok(Rc::new(Want { values, shape: shape.to_vec(), log_magnitudes }))
    }

    /// Adds what a comparison shows to `evidence`. `own` says that `want` is from the same point.
    pub fn compare(&self, output: &Output, want: &Want, own: bool, evidence: &mut Evidence) -> Result {
        let &Output { buffer, field, values, poison } = output;
        if want.shape.iter().product::<usize>() != buffer.elements() {
            evidence.flaws.push(format!(
                "`{}` has the shape {:?}, and the reference's {:?}",
                field.name, buffer.shape, want.shape
            ));
            return Ok(());
        }
        let rule = cells::rule(buffer, [values.dtype(), want.values.dtype()], want.log_magnitudes, poison);
        let tally = match (values, &want.values) {
            (Values::Card(found, _), Values::Card(wanted, _)) => {
                self.rig().harness.compare(&self.rig().gpu, *found, *wanted, rule)?
            }
            (Values::Host(found), Values::Host(wanted)) => found.compare(wanted, rule),
            _ => unreachable!("a worker keeps all values in one place"),
        };
        let cell = |values: &Values, index: usize| match values {
            Values::Card(view, _) => view.bits(&self.rig().gpu, index).map(|bits| (view.dtype, bits)),
            Values::Host(array) => Ok((array.dtype(), array.bits(index))),
        };
        let both = |index| Ok::<_, Stop>([cell(values, index)?, cell(&want.values, index)?]);
        evidence.flaws.extend(cells::flaws((buffer, field), &tally, own, both)?);
        evidence.checksum = evidence.checksum.wrapping_add(tally.checksum);
        if !own {
            evidence.max_error = Some(evidence.max_error.unwrap_or(0.0).max(tally.max_error));
        }
        Ok(())
    }

    /// Writes an output to a .npy file, if the task asks for that.
    pub fn save(&self, task: usize, output: &Output) -> Result {
        let Some((stem, ending)) = &self.batch.tasks[task].save else { return Ok(()) };
        let mut path = stem.clone().into_os_string();
        path.push(format!(".{}{ending}", crate::run::folder::file_name(&output.field.name)));
        let path = PathBuf::from(path);
        let written = match output.values {
            Values::Host(array) => crate::data::write_npy(&path, array),
            Values::Card(view, _) => crate::data::write_npy(
                &path,
                &self.rig().harness.download(&self.rig().gpu, *view, &output.buffer.shape)?,
            ),
        };
        written.map_err(|error| Stop::Broken(format!("{}: {error}", path.display())))
    }
}
