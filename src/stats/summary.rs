//! The median with its interval, and what follows from two of them.

/// A median and its distribution-free 95% interval, in microseconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary {
    pub median: f64,
    pub low: f64,
    pub high: f64,
    pub count: usize,
    /// The timer's resolution.
    pub tick: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ratio {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Summary {
    /// `None` without samples. With fewer than six no interval reaches 95%, and it is their range.
    pub fn of(samples: &[f64], tick: f64) -> Option<Self> {
        let count = samples.len();
        let last = count.checked_sub(1)?;
        let mut sorted = samples.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        let trimmed = trimmed_from_each_end(count);
        let median = f64::midpoint(sorted[last / 2], sorted[count / 2]);
        Some(Self { median, low: sorted[trimmed], high: sorted[last - trimmed], count, tick })
    }

    /// Half the interval's width, over the median.
    pub fn spread(&self) -> f64 {
        (self.high - self.low) / (2.0 * self.median)
    }

    /// Whether the intervals are apart, and the medians more than 1% and two ticks apart.
    pub fn beats(&self, other: &Self) -> bool {
        // Samples are whole ticks, so a gap of exactly two must not pass by a rounding error.
        let least = (0.01 * self.median).max(2.1 * self.tick.max(other.tick));
        self.high < other.low && other.median - self.median > least
    }

    /// How many times faster this is than `baseline`, with the widest range that the two intervals allow.
    pub fn speedup_over(&self, baseline: &Self) -> Ratio {
        Ratio { value: baseline.median / self.median, low: baseline.low / self.high, high: baseline.high / self.low }
    }
}

/// The most order statistics that can go from each end while each tail of the binomial stays under 2.5%.
fn trimmed_from_each_end(count: usize) -> usize {
    let mut log_chance = -(count as f64) * std::f64::consts::LN_2;
    let mut tail = log_chance.exp();
    for trimmed in 0..count / 2 {
        log_chance += ((count - trimmed) as f64 / (trimmed + 1) as f64).ln();
        tail += log_chance.exp();
        if tail > 0.025 {
            return trimmed;
        }
    }
    0
}

/// The rank of each summary, as in sport (1, 1, 3). A point shares a rank unless that rank's fastest beats it.
pub fn ranks(summaries: &[Summary]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..summaries.len()).collect();
    order.sort_by(|&a, &b| summaries[a].median.total_cmp(&summaries[b].median));
    let mut ranks = vec![0; summaries.len()];
    let mut leader = 0;
    for (place, &index) in order.iter().enumerate() {
        if summaries[order[leader]].beats(&summaries[index]) {
            leader = place;
        }
        ranks[index] = leader + 1;
    }
    ranks
}
