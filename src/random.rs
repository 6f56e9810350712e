//! A counter-based generator. `kernels/harness/random.cuh` computes the same bits on the card.

/// An endless table of random words, any of which can be read without the others.
#[derive(Clone, Copy, Debug)]
pub struct Stream(pub u64);

/// The SplitMix64 finaliser.
fn mix(mut word: u64) -> u64 {
    word = (word ^ (word >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    word = (word ^ (word >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ (word >> 31)
}

impl Stream {
    /// Streams with different names are independent.
    pub fn named(seed: u64, name: &str) -> Self {
        name.bytes().fold(Self(mix(seed)), |stream, byte| Self(stream.word(byte.into())))
    }

    pub fn word(self, index: u64) -> u64 {
        mix(self.0.wrapping_add(index.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15)))
    }

    /// Uniform in [0, 1).
    pub fn unit(self, index: u64) -> f64 {
        (self.word(index) >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Uniform in [0, bound).
    pub fn below(self, index: u64, bound: u64) -> u64 {
        ((u128::from(self.word(index)) * u128::from(bound)) >> 64) as u64
    }

    /// Standard normal, by Marsaglia's polar method.
    pub fn normal(self, index: u64) -> f64 {
        let tries = Self(self.word(index));
        let mut next = 0;
        loop {
            let (x, y) = (2.0 * tries.unit(next) - 1.0, 2.0 * tries.unit(next + 1) - 1.0);
            let square = x * x + y * y;
            if square > 0.0 && square < 1.0 {
                return x * (-2.0 * portable_ln(square) / square).sqrt();
            }
            next += 2;
        }
    }
}

/// A logarithm from correctly rounded operations alone: libm's and CUDA's differ in the last bit.
fn portable_ln(x: f64) -> f64 {
    // The mantissa is taken in [0.75, 1.5), so that the result keeps its sign and digits just under 1.
    let exponent = (x.to_bits() as i64 - 0.75f64.to_bits() as i64) >> 52;
    let mantissa = f64::from_bits((x.to_bits() as i64 - (exponent << 52)) as u64);
    let z = (mantissa - 1.0) / (mantissa + 1.0);
    let series = (0..10).rev().fold(0.0, |sum, term| sum * (z * z) + 1.0 / f64::from(2 * term + 1));
    exponent as f64 * std::f64::consts::LN_2 + 2.0 * z * series
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normal_values_have_the_right_moments() {
        let stream = Stream::named(1, "x");
        let moment = |power| (0..200_000).map(|i| stream.normal(i).powi(power)).sum::<f64>() / 2e5;
        assert!(moment(1).abs() < 0.01);
        assert!((moment(2) - 1.0).abs() < 0.015);
        assert!((moment(4) - 3.0).abs() < 0.08);
    }

    #[test]
    fn the_logarithm_agrees_with_libm() {
        for x in [1e-30, 1e-3, 0.3, 0.5, 0.74, 0.999_999_999] {
            assert!((portable_ln(x) / x.ln() - 1.0).abs() < 1e-13, "{x}");
        }
    }
}
