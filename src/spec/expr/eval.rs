//! A tree to its value, with checked integers.

use std::cmp::Ordering;
use std::ops::RangeInclusive;
use std::str::FromStr;

use itertools::Itertools;

use super::{Lookup, Node};
use crate::array::{DType, Number};
use crate::value::Value::{self, Bool, Float, Int, Text};

/// Each with how many arguments it takes. A type's name is a function too: a cast.
pub const FUNCTIONS: &[(&str, RangeInclusive<usize>)] = &[
    ("ceil_div", 2..=2),
    ("round_up", 2..=2),
    ("min", 2..=usize::MAX),
    ("max", 2..=usize::MAX),
    ("abs", 1..=1),
    ("sqrt", 1..=1),
    ("log2", 1..=1),
    ("next_pow2", 1..=1),
    ("sizeof", 1..=1),
];

type Evaluated<T = Value> = Result<T, String>;

pub fn eval(node: &Node, lookup: Lookup) -> Evaluated {
    match node {
        Node::Literal(value) => Ok(value.clone()),
        Node::Name(name) => lookup(name),
        Node::Unary(operator, operand) => unary(operator, eval(operand, lookup)?),
        Node::Chain(first, rest) => rest.iter().try_fold(eval(first, lookup)?, |left, (operator, right)| {
            let right = || eval(right, lookup);
            match *operator {
                "&&" => Ok(Bool(left.is_true()? && right()?.is_true()?)),
                "||" => Ok(Bool(left.is_true()? || right()?.is_true()?)),
                _ => binary(operator, &left, &right()?),
            }
        }),
        Node::Choice(nodes) => eval(&nodes[if eval(&nodes[0], lookup)?.is_true()? { 1 } else { 2 }], lookup),
        Node::Call(name, args) => call(name, &args.iter().map(|arg| eval(arg, lookup)).collect::<Evaluated<Vec<_>>>()?),
    }
}

fn unary(operator: &str, value: Value) -> Evaluated {
    match operator {
        "!" => Ok(Bool(!value.is_true()?)),
        "~" => binary("^", &value, &Int(-1)),
        _ => binary(operator, &Int(0), &value),
    }
}

fn integer(value: &Value) -> Option<i64> {
    match *value {
        Bool(flag) => Some(flag.into()),
        Int(value) => Some(value),
        _ => None,
    }
}

fn order(left: &Value, right: &Value) -> Evaluated<Ordering> {
    let ordering = match (left, right, integer(left), integer(right)) {
        (Text(left), Text(right), ..) => Some(left.cmp(right)),
        (.., Some(left), Some(right)) => Some(left.cmp(&right)),
        _ => left.as_f64().zip(right.as_f64()).and_then(|(left, right)| left.partial_cmp(&right)),
    };
    ordering.ok_or_else(|| format!("cannot compare `{left}` with `{right}`: only one is a string"))
}

fn binary(operator: &str, left: &Value, right: &Value) -> Evaluated {
    let holds = |test: fn(Ordering) -> bool| order(left, right).map(test).map(Bool);
    match operator {
        "==" => holds(Ordering::is_eq),
        "!=" => holds(Ordering::is_ne),
        "<" => holds(Ordering::is_lt),
        "<=" => holds(Ordering::is_le),
        ">" => holds(Ordering::is_gt),
        ">=" => holds(Ordering::is_ge),
        "/" | "%" if right.as_f64() == Some(0.0) => Err("division by zero".to_owned()),
        _ => match (integer(left).zip(integer(right)), left.as_f64().zip(right.as_f64())) {
            (Some((a, b)), _) => on_integers(operator, a, b)
                .map(Int)
                .ok_or_else(|| format!("{a} {operator} {b} overflows a 64-bit integer")),
            (_, Some((a, b))) => on_floats(operator, a, b),
            _ => Err(format!("`{operator}` needs numbers, not `{left}` and `{right}`")),
        },
    }
}

fn on_integers(operator: &str, a: i64, b: i64) -> Option<i64> {
    match operator {
        "+" => a.checked_add(b),
        "-" => a.checked_sub(b),
        "*" => a.checked_mul(b),
        "/" => a.checked_div(b),
        "%" => a.checked_rem(b),
        "<<" => a.checked_mul(2i64.checked_pow(b.try_into().ok()?)?),
        ">>" => a.checked_shr(b.try_into().ok()?),
        "&" => Some(a & b),
        "|" => Some(a | b),
        _ => Some(a ^ b),
    }
}

fn on_floats(operator: &str, a: f64, b: f64) -> Evaluated {
    finite(match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        _ => return Err(format!("`{operator}` needs integers, not {a:?} and {b:?}")),
    })
}

fn finite(value: f64) -> Evaluated {
    if value.is_finite() { Ok(Float(value)) } else { Err("the result overflows, or is not a number".to_owned()) }
}

fn call(name: &str, args: &[Value]) -> Evaluated {
    let refused = || format!("{name}({}) has no value", args.iter().join(", "));
    let whole = |index: usize| args[index].as_whole().ok_or_else(refused);
    let extreme = |beaten: Ordering| {
        args.iter().try_fold(&args[0], |best, next| Ok(if order(best, next)? == beaten { next } else { best })).cloned()
    };
    match name {
        "min" => extreme(Ordering::Greater),
        "max" => extreme(Ordering::Less),
        "ceil_div" => {
            let (a, b) = (whole(0)?, whole(1)?);
            let quotient = binary("/", &Int(a), &Int(b))?;
            binary("+", &quotient, &Bool(a % b != 0 && (a < 0) == (b < 0)))
        }
        "round_up" => binary("*", &call("ceil_div", args)?, &Int(whole(1)?)),
        "abs" => call("max", &[args[0].clone(), unary("-", args[0].clone())?]),
        "sqrt" => finite(args[0].as_f64().ok_or_else(refused)?.sqrt()),
        "log2" => whole(0)?.checked_ilog2().map(|power| Int(power.into())).ok_or_else(refused),
        "next_pow2" => (whole(0)?.max(1) as u64).next_power_of_two().try_into().map(Int).map_err(|_| refused()),
        "sizeof" => DType::from_name(&args[0].to_string()).map(|dtype| Int(dtype.size() as i64)).ok_or_else(refused),
        _ => cast(DType::from_str(name).map_err(|_| refused())?, &args[0]),
    }
}

fn cast(dtype: DType, value: &Value) -> Evaluated {
    let number = match value.as_number().ok_or_else(|| format!("`{value}` is not a number"))? {
        Number::Float(float) if !dtype.is_float() => Number::Float(float.trunc()),
        number => number,
    };
    let misfit = || format!("{value} does not fit in {dtype}");
    match dtype.decode(dtype.try_encode(number).ok_or_else(misfit)?) {
        Number::Int(value) => value.try_into().map(Int).map_err(|_| misfit()),
        Number::Float(value) => Ok(Float(value)),
    }
}
