//! The last launch of a point: timed, on new inputs and poisoned outputs, so that remembering an answer cannot pay.

use super::Rig;
use super::bench::{Bench, Result};
use super::stage::Placed;
use super::values::{Output, Wants};
use crate::array::{Pattern, Poison};
use crate::device::{Burst, Phase};
use crate::judge::{self, Basis, Evidence};
use crate::plan::{Cache, Case, Fill, Timer};
use crate::stats::Summary;

/// Pairs of launches that must all look like remembering, since one may be noise.
const TRIALS: u64 = 3;

impl Bench<'_> {
    pub fn recheck(&mut self, row: usize, standard: usize) -> Result {
        let (case, mut evidence) = (self.case(row), self.evidence_mut(row).clone());
        if !evidence.flaws.is_empty() || !self.batch.tasks[row].program.effects.stores {
            return Ok(());
        }
        // A file of right outputs holds for one seed alone.
        let reseeded = has_seeded_input(case) && case.buffers.iter().all(|buffer| buffer.expected.is_none());
        let seed = case.seed.wrapping_add(reseeded.into());
        let truth = self.truth(standard, seed)?;
        let mut outputs =
            case.buffers.iter().filter(|buffer| buffer.role.is_output()).flat_map(|buffer| &buffer.fields);
        let own = if outputs.all(|field| truth.wants.contains_key(&field.name)) {
            Wants::new()
        } else {
            self.outputs_of(row, seed)?
        };

        let (placed, micros) = self.timed_launch(row, seed, Some(Poison::Opposite), case.measure.cache)?;
        let mut seen = Evidence::default();
        self.check_inputs(row, &placed, &mut seen)?;
        for (buffer, field, values) in self.outputs(row, &placed) {
            let (output, want) =
                (Output { buffer, field, values: &values, poison: Poison::Opposite }, truth.wants.get(&field.name));
            self.compare(&output, want.unwrap_or_else(|| &own[&field.name]), want.is_none(), &mut seen)?;
        }
        evidence.unmoved_by_inputs = reseeded && seen.checksum == evidence.checksum;
        evidence.absorb(seen, if reseeded { "after timing, on new inputs: " } else { "after timing: " });
        if let Basis::Failed(_) = truth.basis {
            evidence.basis = truth.basis.clone();
        }

        let precise = evidence
            .timing
            .as_ref()
            .filter(|timing| timing.timer == self.rig().stopwatch.serving(Timer::Cupti).to_string());
        let median =
            precise.and_then(|timing| Summary::of(&timing.samples_us, timing.tick_us)).map(|summary| summary.median);
        if evidence.flaws.is_empty() && median.is_none_or(|median| judge::suspiciously_slower(micros, median)) {
            evidence.flaws.extend(self.remembering(row)?);
        }
        self.evidence[row] = Some(evidence);
        Ok(())
    }

    /// Times new inputs against the same ones again, each on a cold cache.
    fn remembering(&mut self, row: usize) -> Result<Option<String>> {
        let mut flaw = None;
        for trial in 0..TRIALS {
            let seed = self.case(row).seed.wrapping_add(2 + trial);
            let (_, fresh) = self.timed_launch(row, seed, Some(Poison::Large), Cache::Cold)?;
            let (_, repeated) = self.timed_launch(row, seed, None, Cache::Cold)?;
            if !judge::suspiciously_slower(fresh, repeated) {
                return Ok(None);
            }
            flaw = Some(format!(
                "it remembers its last run: {fresh:.1} µs on new inputs and outputs, {repeated:.1} µs on the same again"
            ));
        }
        Ok(flaw)
    }

    fn timed_launch(&mut self, row: usize, seed: u64, poison: Option<Poison>, cache: Cache) -> Result<(Placed, f64)> {
        let Rig { gpu, harness, stopwatch, .. } = self.rig();
        self.announce_preparing(row);
        let (code, placed) = (self.load(row, false)?, self.place_in_slots(row, seed)?);
        let burst = Burst { count: 1, timer: Some(Timer::Cupti), cache, gated: true, phase: Phase::Verify };
        loop {
            self.stage(row, &code, &placed, poison)?;
            self.announce_runs(row, 1);
            if let [micros] = stopwatch.take(gpu, harness, &self.pipeline(row, &code, &placed)?, burst)?[..] {
                self.announce_preparing(row);
                return Ok((placed, micros));
            }
        }
    }
}

fn has_seeded_input(case: &Case) -> bool {
    let mut fills = case.buffers.iter().flat_map(|buffer| &buffer.fields).flat_map(|field| &field.fill);
    fills.any(|fill| !matches!(fill, Fill::File(_) | Fill::Generated(Pattern::Sequence, _)))
}
