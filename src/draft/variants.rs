//! Which launches are rivals and which are steps of one pipeline, judged by the buffers that they read and write.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use itertools::Itertools;

use super::buffers::Buffer;
use super::launch::{Arg, Launch};
use super::source::Use;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Input,
    Scratch,
    Output,
    /// Updated atomically, so it must start from zero.
    Total,
    InOut,
}

/// A variant's launches, in order.
#[derive(Clone, PartialEq)]
pub struct Pipeline(pub Vec<Launch>);

fn role(uses: &[Use]) -> Role {
    match [Use::Read, Use::Write, Use::Accumulate].map(|kind| uses.contains(&kind)) {
        [_, false, false] => Role::Input,
        [_, false, true] => Role::Total,
        [true, true, _] => Role::InOut,
        [false, true, _] => Role::Output,
    }
}

impl Launch {
    fn role(&self, buffer: &str) -> Option<Role> {
        self.uses.get(buffer).map(|uses| role(uses))
    }

    fn writes(&self, buffer: &str) -> bool {
        self.role(buffer).is_some_and(|role| role != Role::Input)
    }

    /// Two launches that both update a buffer in place are taken for rivals, as the versions of a GEMM are.
    fn needs(&self, earlier: &Self, buffer: &str) -> bool {
        match self.role(buffer) {
            Some(Role::Input) => true,
            Some(Role::InOut | Role::Total) => earlier.role(buffer) == Some(Role::Output),
            _ => false,
        }
    }
}

/// A pipeline for each launch whose results no later one takes.
pub fn pipelines(launches: &[Launch]) -> Vec<Pipeline> {
    let mut steps: Vec<BTreeSet<usize>> = Vec::new();
    for (at, launch) in launches.iter().enumerate() {
        let producers = launch.uses.keys().filter_map(|buffer| {
            let writer = launches[..at].iter().rposition(|earlier| earlier.writes(buffer))?;
            launch.needs(&launches[writer], buffer).then_some(writer)
        });
        steps.push(producers.flat_map(|producer| steps[producer].clone()).chain([at]).collect());
    }
    let last_steps = (0..steps.len()).filter(|at| steps[at + 1..].iter().all(|later| !later.contains(at)));
    last_steps.map(|last| Pipeline::new(steps[last].iter().map(|&at| launches[at].clone()).collect())).collect()
}

impl Pipeline {
    /// A launch that only makes the inputs of the others is not part of the job.
    fn new(mut launches: Vec<Launch>) -> Self {
        for at in 0..launches.len() - 1 {
            let (launch, later) = (&launches[at], &launches[at + 1..]);
            let is_made =
                |it: &String| launch.role(it) == Some(Role::Output) && !later.iter().any(|next| next.writes(it));
            launches[at].setup = launch.uses.keys().all(is_made);
        }
        Self(launches)
    }

    pub fn name(&self) -> &str {
        self.0.last().map_or("", |last| &last.name)
    }

    pub fn roles(&self) -> IndexMap<&str, Role> {
        let mut roles = IndexMap::new();
        for (buffer, uses) in self.0.iter().flat_map(|launch| &launch.uses) {
            let now = role(uses);
            let update = |so_far: &mut Role| match (*so_far, now) {
                (Role::Output, Role::Input) => *so_far = Role::Scratch,
                (Role::Input, Role::Output | Role::InOut) => *so_far = Role::InOut,
                _ => {}
            };
            roles.entry(buffer.as_str()).and_modify(update).or_insert(now);
        }
        roles
    }

    pub fn results(&self) -> Vec<String> {
        self.roles().into_iter().filter(|(_, role)| *role >= Role::Output).map(|(name, _)| name.to_owned()).collect()
    }

    /// Rivals often write to a buffer each, for the host to compare. Here they must write to the same.
    pub fn share_results(&mut self, first: &Self, buffers: &IndexMap<String, Buffer>) {
        let only_in = |one: &Self, other: &Self| {
            one.results().into_iter().filter(|name| !other.roles().contains_key(name.as_str())).collect_vec()
        };
        let (own, theirs) = (only_in(self, first), only_in(first, self));
        if !own.iter().map(|name| &buffers[name]).eq(theirs.iter().map(|name| &buffers[name])) {
            return;
        }
        let rename = |name: &mut String| {
            if let Some(at) = own.iter().position(|old| old == name) {
                name.clone_from(&theirs[at]);
            }
        };
        for launch in &mut self.0 {
            let mut uses = std::mem::take(&mut launch.uses).into_iter().collect_vec();
            uses.iter_mut().for_each(|(name, _)| rename(name));
            launch.uses = uses.into_iter().collect();
            for arg in &mut launch.args {
                match arg {
                    Arg::One(name) => rename(name),
                    Arg::Struct(fields) => fields.iter_mut().for_each(rename),
                }
            }
        }
    }
}
