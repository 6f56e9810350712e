//! C++ types as buffer types.

use super::scope::Scope;
use super::source::{Expr, Variable};
use crate::array::DType;

const MAX_ALIASES: usize = 16;

#[derive(Clone, Copy)]
pub enum Type<'a> {
    /// A number, or with more than one lane a vector such as `float4`.
    Numbers {
        dtype: DType,
        lanes: usize,
    },
    Struct(&'a [Variable]),
    Unknown,
}

impl<'a> Type<'a> {
    pub fn named(name: &str, scope: Scope<'a>) -> Self {
        let name = spelled_out(name, scope);
        let name = name.rsplit("::").next().unwrap_or("").trim_start_matches("struct ");
        let vector = || {
            let lanes = name.chars().last()?.to_digit(10).filter(|lanes| (1..=4).contains(lanes))?;
            Some(Self::Numbers { dtype: scalar(&name[..name.len() - 1])?, lanes: lanes as usize })
        };
        (scope.program.structs.get(name).map(|fields| Self::Struct(fields)))
            .or(scalar(name).map(|dtype| Self::Numbers { dtype, lanes: 1 }))
            .or_else(vector)
            .unwrap_or(Self::Unknown)
    }

    pub fn scalar(self) -> Option<DType> {
        match self {
            Self::Numbers { dtype, lanes: 1 } => Some(dtype),
            _ => None,
        }
    }
}

/// A type's name with aliases and the host's template parameters replaced, or the type of a `vector`'s elements.
pub fn spelled_out(name: &str, scope: Scope) -> String {
    let element = name.split_once("vector<").map_or(name, |(_, element)| element.trim_end_matches('>'));
    let (mut name, mut scope) = (element.trim_start_matches("const ").trim().to_owned(), scope);
    for _ in 0..MAX_ALIASES {
        match (scope.define(&name).filter(|found| found.variable.is_type()), scope.program.aliases.get(&name)) {
            (Some(parameter), _) => match parameter.values.first() {
                Some((Expr::Name(given), outer)) => (name, scope) = (given.clone(), *outer),
                _ => break,
            },
            (None, Some(alias)) if !scope.program.structs.contains_key(&name) => name.clone_from(alias),
            _ => break,
        }
    }
    name
}

fn scalar(name: &str) -> Option<DType> {
    let words: Vec<_> = name.split_whitespace().filter(|word| !matches!(*word, "signed" | "unsigned")).collect();
    let word = words.first().map_or("int", |word| word.trim_start_matches('_').trim_start_matches("nv_"));
    let (word, is_unsigned) = word.strip_prefix('u').map_or((word, name.contains("unsigned")), |rest| (rest, true));
    let integer = |bits| format!("{}{bits}", if is_unsigned { 'u' } else { 'i' }).parse().ok();
    match word {
        _ if name.trim().is_empty() => None,
        "float" => Some(DType::F32),
        "double" => Some(DType::F64),
        "half" => Some(DType::F16),
        "bfloat16" => Some(DType::Bf16),
        "bool" => Some(DType::U8),
        "size_t" => Some(DType::U64),
        "char" => integer("8"),
        "short" => integer("16"),
        "int" => integer("32"),
        "long" | "longlong" | "ptrdiff_t" | "ssize_t" => integer("64"),
        _ => integer(word.strip_prefix("int")?.strip_suffix("_t")?),
    }
}
