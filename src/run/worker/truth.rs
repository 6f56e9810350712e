//! The right outputs: from files, from the reference variant, or from the oracle.

use std::rc::Rc;

use super::bench::{Bench, Result};
use super::values::{Output, Values, Wants};
use crate::array::Poison;
use crate::judge::{self, Basis, Evidence, Failure};
use crate::plan::Case;
use crate::value::describe;

#[derive(Clone, Default)]
pub struct Truth {
    pub wants: Wants,
    pub basis: Basis,
    /// The reference variant's name if it gave the values, and whether the oracle agreed.
    reference: Option<(String, bool)>,
}

impl Truth {
    pub fn basis_for(&self, case: &Case) -> Basis {
        let outputs = || case.buffers.iter().filter(|buffer| buffer.role.is_output());
        let covered = |buffer: &&std::sync::Arc<crate::plan::Buffer>| {
            buffer.fields.iter().all(|field| self.wants.contains_key(&field.name))
        };
        let uncovered = outputs().find(|buffer| buffer.shared && !covered(buffer));
        match (&self.basis, &self.reference, uncovered) {
            (basis, ..) if !basis.is_known_right() => basis.clone(),
            (.., Some(buffer)) => Basis::Absent(format!("nothing gives the right values of `{}`", buffer.name)),
            _ if !outputs().any(|buffer| covered(&buffer)) => Basis::Absent("it has no output to compare".to_owned()),
            (_, Some((name, confirmed)), _) if *name == case.variant => Basis::Itself { confirmed: *confirmed },
            (basis, ..) => basis.clone(),
        }
    }

    fn add(&mut self, wants: Wants, source: String) {
        self.wants = wants.into_iter().chain(std::mem::take(&mut self.wants)).collect();
        self.basis = Basis::Matched(match &self.basis {
            Basis::Matched(other) => format!("{other} and {source}"),
            _ => source,
        });
    }
}

impl Bench<'_> {
    pub fn truth(&mut self, standard: usize, seed: u64) -> Result<Rc<Truth>> {
        // The old one goes first, to make room.
        self.truth.take_if(|(key, _)| *key != (standard, seed));
        if self.truth.is_none() {
            self.truth = Some(((standard, seed), Rc::new(self.establish(standard, seed)?)));
        }
        Ok(self.truth.as_ref().expect("it was just set").1.clone())
    }

    fn establish(&mut self, standard: usize, seed: u64) -> Result<Truth> {
        let mut truth = self.expected_files(standard)?;
        let standard = &self.batch.standards[standard];
        let mut excuse = None;
        for &task in &standard.references {
            let wants = match (&self.evidence[task], self.objection(task)) {
                (_, Some(_)) => None,
                (Some(_), _) => self.attempt(task, |bench| bench.outputs_of(task, seed))?,
                (None, _) => self.attempt(task, |bench| bench.verify_reference(task, standard.oracle, &truth, seed))?,
            };
            match (wants, self.objection(task)) {
                (Some(wants), None) => {
                    let (name, confirmed) =
                        (&self.case(task).variant, self.evidence_mut(task).basis == Basis::Itself { confirmed: true });
                    truth.add(wants, format!("the reference `{name}`"));
                    return Ok(Truth { reference: Some((name.clone(), confirmed)), ..truth });
                }
                (_, objection) if !matches!(excuse, Some(Basis::Failed(_))) => excuse = objection,
                _ => {}
            }
        }
        if !matches!(excuse, Some(Basis::Failed(_)))
            && let Some(oracle) = standard.oracle
        {
            match self.ask(oracle, seed)? {
                Ok(wants) => truth.add(wants, format!("the oracle `{}`", self.case(oracle).variant)),
                Err(objection) => excuse = Some(objection),
            }
        }
        match excuse {
            Some(excuse) if truth.wants.is_empty() || matches!(excuse, Basis::Failed(_)) => {
                Ok(Truth { basis: excuse, ..truth })
            }
            _ => Ok(truth),
        }
    }

    fn expected_files(&self, standard: usize) -> Result<Truth> {
        let mut truth = Truth::default();
        let rows = self.batch.tasks.iter().enumerate().filter(|(_, task)| task.standard == Some(standard));
        for (row, buffer) in rows.flat_map(|(row, task)| task.case.buffers.iter().map(move |buffer| (row, buffer))) {
            let Some(file) = buffer.expected.as_ref().filter(|_| !truth.wants.contains_key(&buffer.name)) else {
                continue;
            };
            self.announce_preparing(row);
            let want = self.want(Values::new((*self.data_file(file)?).clone(), self.rig)?, &buffer.shape)?;
            truth.add([(buffer.name.clone(), want)].into(), format!("the file of `{}`", buffer.name));
        }
        Ok(truth)
    }

    fn ask(&mut self, oracle: usize, seed: u64) -> Result<std::result::Result<Wants, Basis>> {
        let run = |bench: &mut Self| bench.check_room(oracle).and_then(|()| bench.outputs_of(oracle, seed));
        let wants = if self.objection(oracle).is_none() { self.attempt(oracle, run)? } else { None };
        Ok(wants.ok_or_else(|| self.objection(oracle).unwrap_or_default()))
    }

    /// Verifies a point of the reference variant with its own seed, and gives its outputs for `seed`.
    fn verify_reference(&mut self, task: usize, oracle: Option<usize>, files: &Truth, seed: u64) -> Result<Wants> {
        let case = self.case(task);
        self.check_room(task)?;
        let (mut evidence, own) = self.verify(task, files)?;
        let mut confirmed = false;
        if let Some(oracle) = oracle.filter(|_| evidence.flaws.is_empty()) {
            let (wants, mut seen) = (self.ask(oracle, case.seed)?, Evidence::default());
            if let Err(Basis::Failed(reason)) = &wants {
                seen.flaws.push(reason.clone());
            }
            for buffer in &case.buffers {
                let want = wants.as_ref().ok().and_then(|wants| wants.get(&buffer.name));
                let (Some(found), Some(want)) = (own.get(&buffer.name), want) else { continue };
                let output = Output { buffer, field: &buffer.fields[0], values: &found.values, poison: Poison::Large };
                self.compare(&output, want, false, &mut seen)?;
                confirmed = true;
            }
            evidence.absorb(seen, "against the oracle: ");
        }
        self.record(task, Evidence { basis: Basis::Itself { confirmed }, ..evidence });
        if seed == case.seed { Ok(own) } else { self.outputs_of(task, seed) }
    }

    /// Why a reference or an oracle cannot serve, as far as is known.
    fn objection(&self, task: usize) -> Option<Basis> {
        let (task, evidence) = (&self.batch.tasks[task], self.evidence[task].as_ref());
        let name = format!("`{}` {}", task.case.variant, describe(&task.case.axes));
        let subject = format!("the reference {}", name.trim_end());
        let dead = judge::dead_code(&task.program.effects, false).filter(|_| !task.program.launches.is_empty());
        match (evidence.and_then(|evidence| evidence.failure.as_ref()), dead) {
            (Some(Failure::Skipped(reason) | Failure::NoGpu(reason)), _) => {
                Some(Basis::Absent(format!("{subject} was skipped: {reason}")))
            }
            (Some(failure), _) => {
                Some(Basis::Failed(format!("{subject} failed ({}): {}", failure.verdict().0, failure.verdict().1)))
            }
            (_, Some(reason)) => Some(Basis::Failed(format!("{subject} is dead code: {reason}"))),
            _ => evidence?.flaws.first().map(|flaw| Basis::Failed(format!("{subject} is wrong: {flaw}"))),
        }
    }
}
