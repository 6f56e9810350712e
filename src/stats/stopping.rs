//! When a point has samples enough.

use super::Summary;

/// Fewer give an interval that is narrow by luck too often.
const LEAST_FOR_AN_INTERVAL: usize = 10;
/// Medians within this share of each other are close rivals.
const CLOSE: f64 = 0.05;

#[derive(Clone, Copy, Debug)]
pub struct StoppingRule {
    pub precision: f64,
    pub budget_s: f64,
    pub min_samples: usize,
    pub max_samples: usize,
}

impl StoppingRule {
    /// `rivals` are the medians of the points that this one is compared with.
    pub fn is_met(&self, summary: &Summary, spent_s: f64, mut rivals: impl Iterator<Item = f64>) -> bool {
        let contested = rivals.any(|rival| (rival - summary.median).abs() <= CLOSE * summary.median);
        let precision = if contested { self.precision / 2.0 } else { self.precision };
        let tight = summary.count >= LEAST_FOR_AN_INTERVAL && summary.is_within(precision);
        summary.count >= self.min_samples && (tight || spent_s >= self.budget_s || summary.count >= self.max_samples)
    }
}

impl Summary {
    /// Whether the interval is within this share of the median, or within a tick each way, which no rank rests on.
    pub fn is_within(&self, precision: f64) -> bool {
        self.spread() <= precision || self.high - self.low <= 2.1 * self.tick
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::random::Stream;
    use crate::stats::ranks;

    const RULE: StoppingRule = StoppingRule { precision: 0.01, budget_s: 0.5, min_samples: 3, max_samples: 1000 };
    const TICK: f64 = 0.032;

    /// Samples a kernel with 2% of noise and a tail of slow launches, until the rule is met.
    fn measure(true_us: f64, rival_us: f64, seed: u64) -> Summary {
        let (noise, mut samples) = (Stream::named(seed, "noise"), Vec::new());
        loop {
            let at = samples.len() as u64;
            let slow = if noise.unit(at + 10_000) < 0.05 { 1.5 } else { 1.0 };
            samples.push((true_us * slow * (1.0 + 0.02 * noise.normal(at)) / TICK).round() * TICK);
            let summary = Summary::of(&samples, TICK).unwrap();
            if RULE.is_met(&summary, samples.iter().sum::<f64>() / 1e6, [rival_us].into_iter()) {
                return summary;
            }
        }
    }

    #[test]
    fn twins_tie_and_three_percent_is_found() {
        let ranked = |other: f64, expected: [usize; 2]| {
            (0..200)
                .filter(|seed| {
                    ranks(&[measure(100.0, other, 2 * seed), measure(other, 100.0, 2 * seed + 1)]) == expected
                })
                .count()
        };
        assert!(ranked(100.0, [1, 1]) >= 198);
        assert!(ranked(103.0, [1, 2]) >= 190);
    }

    #[test]
    fn a_slow_kernel_takes_few_samples_and_a_close_rival_more() {
        assert_eq!(measure(2e6, 1.0, 1).count, 3);
        let total = |rival| (0..20).map(|seed| measure(100.0, rival, seed).count).sum::<usize>();
        assert!(total(101.0) > 2 * total(200.0));
    }

    #[test]
    fn the_interval_holds_the_true_median_nineteen_times_in_twenty() {
        for count in [6, 10, 31, 200] {
            let holds = |seed: &u64| {
                let samples: Vec<_> = (0..count).map(|at| Stream::named(*seed, "skewed").normal(at).exp()).collect();
                Summary::of(&samples, 0.0).is_some_and(|summary| (summary.low..=summary.high).contains(&1.0))
            };
            let held = (0..1000).filter(holds).count();
            assert!((935..=992).contains(&held), "{held} of 1000 with {count} samples");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn ranks_follow_medians(points in prop::collection::vec(prop::collection::vec(1.0..3.0, 1..30), 1..8)) {
            let summaries: Vec<_> = points.iter().map(|samples| Summary::of(samples, TICK).unwrap()).collect();
            let ranked: Vec<_> = summaries.iter().zip(ranks(&summaries)).collect();
            prop_assert!(ranked.iter().any(|(_, rank)| *rank == 1));
            for (a, rank) in &ranked {
                prop_assert!(a.low <= a.median && a.median <= a.high && !a.beats(a));
                prop_assert!(ranked.iter().all(|(b, other)| a.median >= b.median || rank <= other));
                let leader = ranked.iter().filter(|other| other.1 == *rank).min_by(|x, y| x.0.median.total_cmp(&y.0.median));
                let leader = leader.unwrap().0;
                prop_assert!(!leader.beats(a) && (*rank == 1 || summaries.iter().any(|b| b.beats(leader))));
            }
        }
    }
}
