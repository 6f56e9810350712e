//! What a built-in Rust function is given.

use crate::array::{Array, Element};

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// A CPU variant, an oracle or an input maker. It writes `output` and reads the rest.
///
/// `output` is the first entry of a variant's or an oracle's `args`, or the buffer that a maker fills.
pub type Function = fn(output: &mut Array, call: &Call) -> Outcome;

#[derive(Clone, Copy, Debug)]
pub enum Arg<'a> {
    Array(&'a Array),
    Int(i64),
    Float(f64),
}

/// The arguments after the output, counted from 0, with the fields of structs spread out.
#[derive(Debug)]
pub struct Call<'a> {
    pub args: Vec<Arg<'a>>,
    /// The same for every buffer of a workload, so that two makers can agree on what they draw.
    pub seed: u64,
}

impl<'a> Call<'a> {
    pub fn array(&self, index: usize) -> Outcome<&'a Array> {
        match self.args.get(index) {
            Some(Arg::Array(array)) => Ok(array),
            _ => Err(expected("a buffer", index)),
        }
    }

    pub fn slice<T: Element>(&self, index: usize) -> Outcome<&'a [T]> {
        Ok(self.array(index)?.as_slice()?)
    }

    /// An integer argument as any integer type that holds it.
    pub fn int<T: TryFrom<i64>>(&self, index: usize) -> Outcome<T> {
        match self.args.get(index) {
            Some(&Arg::Int(value)) => T::try_from(value).map_err(|_| expected("an integer in range", index)),
            _ => Err(expected("an integer", index)),
        }
    }

    pub fn float(&self, index: usize) -> Outcome<f64> {
        match self.args.get(index) {
            Some(&Arg::Float(value)) => Ok(value),
            Some(&Arg::Int(value)) => Ok(value as f64),
            _ => Err(expected("a number", index)),
        }
    }
}

fn expected(what: &str, index: usize) -> Box<dyn std::error::Error + Send + Sync> {
    format!("expected {what} as argument {} after the output", index + 1).into()
}
