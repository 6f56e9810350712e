//! The buffers that pointers stand for, with the shapes that they are allocated in.

use super::numbers::{Numbers, parenthesized};
use super::scope::{Allocation, Definition, Placed, Scope};
use super::source::{Expr, Variable};
use super::types::Type;
use crate::array::DType;

#[derive(Clone, Debug, PartialEq)]
pub struct Buffer {
    pub element: Element,
    pub shape: Vec<String>,
    pub symbol: Option<String>,
    /// What the source does not say.
    pub doubts: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Element {
    Scalar(DType),
    Fields(Vec<(String, DType)>),
}

impl Element {
    pub fn size(&self) -> usize {
        match self {
            Self::Scalar(dtype) => dtype.size(),
            Self::Fields(fields) => fields.iter().map(|(_, dtype)| dtype.size()).sum(),
        }
    }
}

impl Buffer {
    /// With the shape still to come, but for a vector type's lanes.
    fn of_type(type_name: &str, scope: Scope) -> Self {
        let (element, lanes) = match Type::named(type_name, scope) {
            Type::Numbers { dtype, lanes } => (Some(Element::Scalar(dtype)), lanes),
            Type::Struct(fields) => (flattened(fields, scope).map(Element::Fields), 1),
            Type::Unknown => (None, 1),
        };
        Self {
            doubts: element.is_none().then(|| format!("the type that `{type_name}` is")).into_iter().collect(),
            element: element.unwrap_or(Element::Scalar(DType::F32)),
            shape: (lanes > 1).then(|| lanes.to_string()).into_iter().collect(),
            symbol: None,
        }
    }

    /// What a kernel's parameter points to. The host's variable, where there is one, knows the size and the type.
    pub fn behind<'a>(
        type_name: &str,
        root: Option<&Definition<'a>>,
        scope: Scope<'a>,
        numbers: &mut Numbers<'a>,
    ) -> Self {
        let on_host = root.map(|root| Self::of_type(&root.variable.type_name, root.scope));
        let mut buffer = on_host.filter(|it| it.doubts.is_empty()).unwrap_or_else(|| Self::of_type(type_name, scope));
        let size = buffer.element.size() * buffer.shape.first().and_then(|lanes| lanes.parse().ok()).unwrap_or(1);
        let shape = root.and_then(Definition::allocation).and_then(|allocation| shape(allocation, size, numbers));
        buffer.shape.splice(..0, shape.unwrap_or_else(|| vec![String::new()]));
        buffer
    }

    pub fn for_symbol<'a>(symbol: &'a Variable, scope: Scope<'a>, numbers: &mut Numbers<'a>) -> Self {
        let mut buffer = Self::of_type(&symbol.type_name, scope);
        let sizes = symbol.sizes.iter().map(|size| numbers.translate((size, scope)).unwrap_or_default());
        buffer.shape.splice(..0, sizes.chain(symbol.sizes.is_empty().then(|| "1".into())));
        Self { symbol: Some(symbol.name.clone()), ..buffer }
    }

    /// Fills in a size that the source does not give, which is empty until now.
    pub fn guess_shape(&mut self, guess: impl FnOnce() -> Vec<String>) {
        if let Some(at) = self.shape.iter().position(String::is_empty) {
            self.shape.splice(at..=at, guess());
            self.doubts.push("its shape".into());
        }
    }

    pub fn bytes(&self) -> String {
        format!("{} * {}", self.element.size(), itertools::join(self.shape.iter().map(|it| parenthesized(it)), " * "))
    }
}

/// A struct's numbers, or `None` if it holds anything that would not lie as they do.
fn flattened(fields: &[Variable], scope: Scope) -> Option<Vec<(String, DType)>> {
    let numbers = |field: &Variable| match Type::named(&field.type_name, scope) {
        _ if field.is_pointer() => None,
        Type::Numbers { dtype, lanes: 1 } => Some(vec![(field.name.clone(), dtype)]),
        // Of the vector types, only these are aligned as their lanes are.
        Type::Numbers { dtype, lanes: 3 } => {
            Some(["x", "y", "z"].map(|lane| (format!("{}_{lane}", field.name), dtype)).into())
        }
        _ => None,
    };
    Some(fields.iter().map(numbers).collect::<Option<Vec<_>>>()?.concat())
}

/// `rows * columns * sizeof(float)` is a shape of two dimensions.
fn shape<'a>(allocation: Allocation<'a>, element_size: usize, numbers: &mut Numbers<'a>) -> Option<Vec<String>> {
    let (Allocation::Bytes(product) | Allocation::Elements(product)) = allocation;
    let mut sizes = factors(product);
    if let Allocation::Bytes(_) = allocation {
        match sizes.iter().position(|(factor, _)| matches!(factor, Expr::SizeOf(_))) {
            Some(at) => drop(sizes.remove(at)),
            None if element_size == 1 => {}
            None => return Some(vec![format!("{} / {element_size}", parenthesized(&numbers.translate(product)?))]),
        }
    }
    if sizes.is_empty() {
        return Some(vec!["1".into()]);
    }
    sizes.into_iter().map(|size| numbers.translate(size)).collect()
}

fn factors<'a>((expr, scope): Placed<'a>) -> Vec<Placed<'a>> {
    match expr.bare() {
        Expr::Binary(left, operator, right) if operator == "*" && expr.constant().is_none() => {
            [factors((left, scope)), factors((right, scope))].concat()
        }
        // A vector that is made from another has its size.
        Expr::Name(name) => match scope.define(name).and_then(|definition| definition.allocation()) {
            Some(Allocation::Elements(count)) => factors(count),
            _ => match scope.step(expr).map(factors) {
                Some(inner) if inner.len() > 1 || matches!(inner[0].0, Expr::SizeOf(_)) => inner,
                _ => vec![(expr.bare(), scope)],
            },
        },
        bare => vec![(bare, scope)],
    }
}

/// `d_out` and `out_gpu` are `out`.
pub fn plain_name(name: &str) -> String {
    let name = ["d_", "dev_", "device_", "gpu_"].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
    let name = ["_d", "_dev", "_device", "_gpu"].iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name);
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) { name } else { format!("buffer{name}") }
}
