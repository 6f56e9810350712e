//! One look for a variant's name throughout a report.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;

use crate::report::draw::look::Look;
use crate::report::results::Study;

pub struct Palette(HashMap<String, usize>);

impl Palette {
    /// Two names share a look only if they never stand in the same experiment.
    pub fn new(studies: &[Arc<Study>]) -> Self {
        let rows = || studies.iter().flat_map(|study| study.rows());
        let ranked: HashSet<_> = rows().filter(|row| row.is_ranked()).map(|row| &row.point.variant).collect();
        let timed = |study: &Study| -> Vec<String> {
            study.rows().filter(|row| row.summary.is_some()).map(|row| &row.point.variant).unique().cloned().collect()
        };
        let casts = studies.iter().map(|study| timed(study)).collect_vec();
        let appearances = casts.iter().flatten().counts();
        let mut looks = HashMap::new();
        // The first colours are the easiest to tell apart, so they go to the names that are seen most.
        for name in
            casts.iter().flatten().unique().sorted_by_key(|name| Reverse((ranked.contains(name), appearances[name])))
        {
            let rivals = casts.iter().filter(|cast| cast.contains(name)).flatten();
            let taken: HashSet<usize> = rivals.filter_map(|rival| looks.get(rival).copied()).collect();
            looks.insert(name.clone(), (0..=taken.len()).find(|index| !taken.contains(index)).unwrap_or(0));
        }
        Self(looks)
    }

    pub fn look(&self, variant: &str) -> Look {
        Look::nth(self.0.get(variant).copied().unwrap_or(0))
    }
}
