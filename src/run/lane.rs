//! A lane is a card, or the lack of one, with its worker. Lanes take whole groups of points.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

use itertools::Itertools;
use rayon::prelude::*;

use super::protocol::Task;
use super::supervisor::Supervisor;
use super::target::Target;
use super::{Devices, Error, Options};
use crate::builtin;
use crate::compile::{Compiler, STAND_IN_ARCH};
use crate::device::{Harness, Kernels};
use crate::journal::Card;
use crate::judge::Evidence;
use crate::plan::{Inputs, Plan, Scanner, Settings, Timer};
use crate::spec::Place;

/// Rows that are timed in turns, and so the most that a crash of the supervisor can lose in a lane.
const BATCH: usize = 64;

pub struct Lane {
    pub card: Option<Card>,
    pub target: Arc<Target>,
    pub supervisor: Supervisor,
}

/// The chosen cards with their workers, which have yet to be started; or why there is none.
fn find_cards(options: &Options) -> Result<Result<Vec<(Card, Supervisor)>, String>, Error> {
    let spawn = |ordinal| {
        let mut supervisor = Supervisor::new(&options.worker, Some(ordinal));
        supervisor.spawn().map(|()| supervisor)
    };
    let mut first = spawn(if let Devices::Listed(ordinals) = &options.devices { ordinals[0] } else { 0 })?;
    let cards = match (first.hello(), Compiler::missing()) {
        (Err(reason), _) => return Ok(Err(reason)),
        (Ok(cards), _) if cards.is_empty() => return Ok(Err("no card is visible".to_owned())),
        (Ok(_), Some(missing)) => return Ok(Err(format!("there is a card, and no compiler for it: {missing}"))),
        (Ok(cards), None) => cards,
    };
    let ordinals = match &options.devices {
        Devices::All => (0..cards.len()).collect(),
        Devices::Listed(ordinals) => ordinals.iter().copied().unique().collect_vec(),
    };
    if let Some(absent) = ordinals.iter().find(|&&ordinal| ordinal >= cards.len()) {
        return Err(Error::NoSuchDevice { ordinal: *absent, visible: cards.len() });
    }
    let mut others: Vec<_> = ordinals[1..].iter().map(|&ordinal| spawn(ordinal)).try_collect()?;
    others.iter_mut().try_for_each(|other| other.hello().map(drop)).map_err(Error::Worker)?;
    Ok(Ok(ordinals.iter().map(|&ordinal| cards[ordinal].clone()).zip([first].into_iter().chain(others)).collect()))
}

impl Lane {
    /// One for each chosen card, or one with none.
    pub fn all(plan: &Arc<Plan>, rows: &[usize], options: &Options) -> Result<Vec<Self>, Error> {
        let cards = match find_cards(options)? {
            Ok(cards) => cards,
            Err(reason) => return Ok(vec![Self::without_card(plan, rows, options, reason)?]),
        };
        let (mut lanes, mut targets) = (Vec::new(), HashMap::<_, Arc<Target>>::new());
        for (card, supervisor) in cards {
            let kind = (card.arch.clone(), card.sm_count);
            if !targets.contains_key(&kind) {
                let plan = plan.for_card(card.sm_count)?.map_or_else(|| plan.clone(), Arc::new);
                targets.insert(kind.clone(), Arc::new(Target::new(plan, &card.arch, None, rows)?));
            }
            lanes.push(Self { card: Some(card), target: targets[&kind].clone(), supervisor });
        }
        Ok(lanes)
    }

    pub fn without_card(plan: &Arc<Plan>, rows: &[usize], options: &Options, reason: String) -> Result<Self, Error> {
        let target = Arc::new(Target::new(plan.clone(), STAND_IN_ARCH, Some(reason), rows)?);
        Ok(Self { card: None, target, supervisor: Supervisor::new(&options.worker, None) })
    }

    /// Readies the card, and measures its limits. The error is why it cannot be used.
    pub fn start(&mut self) -> Result<(), String> {
        let Some(card) = &mut self.card else { return Ok(()) };
        let unusable = |problem| format!("{} cannot be used: {problem}", card.name);
        self.supervisor.kernels = harness(&self.target.compiler).map_err(unusable)?;
        *card = self.supervisor.start(true).map_err(unusable)?;
        Ok(())
    }

    /// Runs some of one group's rows.
    pub fn run(
        &mut self,
        rows: &[usize],
        outputs: Option<&Path>,
        host: &Mutex<()>,
        done: &impl Fn(usize, &Task, Evidence) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let plan = &self.target.plan;
        let (on_cpu, on_gpu): (Vec<_>, Vec<_>) = rows.iter().partition(|&&row| plan.case(row).cpu.is_some());
        for rows in on_gpu.chunks(BATCH).chain(on_cpu.chunks(BATCH)) {
            let times_the_host = rows.iter().map(|&row| plan.case(row)).any(|case| {
                let by_host = matches!(case.measure.timer, Timer::Host | Timer::HostSync | Timer::Events);
                case.skipped.is_none() && (case.cpu.is_some() || by_host)
            });
            // Compilers, and other lanes' CPU variants, would slow it.
            let _alone = times_the_host.then(|| {
                self.target.finish_compiling();
                host.lock()
            });
            self.supervisor
                .run(self.target.batch(rows, outputs), |task, known, evidence| done(rows[task], known, evidence))?;
        }
        Ok(())
    }
}

fn harness(compiler: &Compiler) -> Result<Kernels, String> {
    let folder = builtin::root().map_err(|error| error.to_string())?.join("kernels/harness");
    let compile = |(file, kernels): (&str, &[&str])| {
        let kernels = kernels.iter().map(|&kernel| kernel.to_owned()).collect_vec();
        // Fused operations would round otherwise than the host's generator does.
        let settings = Settings {
            flags: vec!["--fmad=false".to_owned()],
            kernels: kernels.iter().cloned().collect(),
            ..Settings::default()
        };
        let inputs = Inputs { sources: vec![folder.join(file)], include_dirs: Vec::new() };
        let unit = Scanner::default().unit(inputs, settings, &Place::default()).map_err(|error| error.to_string())?;
        Ok((compiler.compile(&unit)?.cubin.clone(), kernels))
    };
    Harness::SOURCES.into_par_iter().map(compile).collect()
}
