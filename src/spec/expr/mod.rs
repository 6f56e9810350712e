//! C-like expressions, and strings with expressions in braces.

mod eval;
mod parse;

use std::str::FromStr;

use super::tree::{Tree, spelt_as};
use super::{At, Place, Result};
use crate::array::DType;
use crate::value::Value;

#[derive(Clone, Debug, PartialEq)]
enum Node {
    Literal(Value),
    Name(String),
    Unary(&'static str, Box<Node>),
    /// Operators of one precedence, applied from the left. Flat, so that a long sum is not deep.
    Chain(Box<Node>, Vec<(&'static str, Node)>),
    Choice(Box<[Node; 3]>),
    Call(String, Vec<Node>),
}

#[derive(Clone, Debug)]
pub struct Expr {
    node: Node,
    pub text: String,
    pub place: Place,
}

/// Gives the value of each name that an expression may hold.
pub type Lookup<'a> = &'a dyn Fn(&str) -> std::result::Result<Value, String>;

spelt_as!(Expr => { "description": "A number, or a string that holds a C expression", "type": ["number", "string", "boolean"] });

impl Expr {
    pub fn parse(text: &str, place: &Place) -> Result<Self> {
        let node = parse::parse(text).map_err(|problem| place.error(problem))?;
        Ok(Self { node, text: text.to_owned(), place: place.clone() })
    }

    pub(super) fn from_tree(tree: &At<Tree>) -> Result<Self> {
        match tree.leaf()? {
            Value::Text(text) => Self::parse(text, &tree.place),
            value => {
                Ok(Self { node: Node::Literal(value.clone()), text: value.to_string(), place: tree.place.clone() })
            }
        }
    }

    pub fn eval(&self, lookup: Lookup) -> std::result::Result<Value, String> {
        eval::eval(&self.node, lookup)
    }

    /// The name, if that is all there is.
    pub fn as_name(&self) -> Option<&str> {
        if let Node::Name(name) = &self.node { Some(name) } else { None }
    }

    /// The type, if the whole is a cast such as `i32(n)`.
    pub fn cast(&self) -> Option<DType> {
        if let Node::Call(name, _) = &self.node { DType::from_str(name).ok() } else { None }
    }

    pub fn names(&self) -> Vec<&str> {
        let (mut names, mut pending) = (Vec::new(), vec![&self.node]);
        while let Some(node) = pending.pop() {
            match node {
                Node::Literal(_) => {}
                Node::Name(name) => names.push(name.as_str()),
                Node::Unary(_, operand) => pending.push(operand),
                Node::Chain(first, rest) => pending.extend(rest.iter().map(|(_, node)| node).chain([&**first])),
                Node::Choice(nodes) => pending.extend(nodes.iter()),
                Node::Call(_, nodes) => pending.extend(nodes),
            }
        }
        names
    }
}

/// Text in which each `{expression}` stands for its value.
#[derive(Clone, Debug)]
pub struct Template {
    /// Each expression, with the text before it.
    pub parts: Vec<(String, Expr)>,
    pub end: String,
    pub place: Place,
}

spelt_as!(Template => { "description": "Text in which {expression} stands for its value", "type": "string" });

impl Template {
    fn from_tree(tree: &At<Tree>) -> Result<Self> {
        let Value::Text(text) = tree.leaf()? else { return Err(tree.place.error("expected a string")) };
        let (mut parts, mut rest) = (Vec::new(), text.as_str());
        while let Some((before, after)) = rest.split_once('{') {
            let (inside, after) = after.split_once('}').ok_or_else(|| tree.place.error("a `{` is never closed"))?;
            parts.push((before.to_owned(), Expr::parse(inside, &tree.place)?));
            rest = after;
        }
        Ok(Self { parts, end: rest.to_owned(), place: tree.place.clone() })
    }

    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        self.parts.iter().map(|(_, expr)| expr)
    }
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit()) && text.chars().all(parse::is_name_part)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn value(text: &str) -> std::result::Result<Value, String> {
        let expr = Expr::parse(text, &Place::default()).map_err(|error| error.message().to_owned())?;
        expr.eval(&|_| Ok(Value::Int(10)))
    }

    #[test]
    fn it_computes_as_c_does() {
        for (text, expected) in [
            ("1 + 2 * 3 << 1", "14"),
            ("-7 / 2", "-3"),
            ("7 - 2 - 1", "4"),
            ("n / 4.0", "2.5"),
            ("1e3 + .5f", "1000.5"),
            ("0x10 | 1_000 & 8", "24"),
            ("ceil_div(n, 3) + round_up(n, 4) + ceil_div(-7, 2)", "13"),
            ("min(n, 3, 5) + max(1, 2)", "5"),
            ("log2(1025) + next_pow2(n) + sizeof('bf16')", "28"),
            ("n > 5 && 'a' != 'b' ? 'big' : 'small'", "big"),
            ("n < 5 ? 1 : n < 20 ? 2 : 3", "2"),
            ("false && 1 / 0 || !0", "true"),
            ("9007199254740993 > 9007199254740992", "true"),
            ("i32(7.9) + f32(n) / 4", "9.5"),
        ] {
            assert_eq!(value(text).unwrap().to_string(), expected, "{text}");
        }
    }

    #[test]
    fn each_mistake_is_named() {
        for (text, expected) in [
            ("n * 1000000000000000000", "overflow"),
            ("1 << 63", "overflow"),
            ("99999999999999999999", "overflow"),
            ("n % 0", "division by zero"),
            ("ceildiv(n, 2)", "did you mean `ceil_div`?"),
            ("ceil_div(n)", "takes 2"),
            ("(n + 1", "expected `)`"),
            ("n n", "unexpected `n`"),
            ("'a' + 1", "needs numbers"),
            ("i8(300)", "does not fit"),
            (&format!("{}1{}", "(".repeat(100_000), ")".repeat(100_000)), "limit of 64"),
            (&"-".repeat(100_000), "limit of 64"),
        ] {
            let problem = value(text).unwrap_err();
            assert!(problem.contains(expected), "{problem}");
        }
        assert_eq!(value(&["1"; 100_000].join("+")), Ok(Value::Int(100_000)));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn integers_are_exact_or_refused(a in any::<i64>(), b in -3i64..3_000_000_000, c in any::<i32>(), shift in 0u32..40) {
            let a = (a >> shift).max(-i64::MAX);
            let exact = a.checked_mul(b).and_then(|product| i64::from(c).checked_sub(product));
            prop_assert_eq!(value(&format!("{c} - {a} * {b}")).ok(), exact.map(Value::Int));
        }

        #[test]
        fn brackets_change_nothing(text in r"([-+*/%<>&|^~!?:(),.' ]|[0-9]{1,19}|n|é|min|log2|ceil_div){0,12}") {
            if let Ok(plain) = value(&text) {
                prop_assert_eq!(value(&format!("({text})")), Ok(plain));
            }
        }
    }
}
