//! C++ expressions, as far as sizes and launches need them.

use super::tree::{MAX_DEPTH, Node, Tree};

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Int(i64),
    Float(f64),
    /// A variable, a member such as `grid.x`, or in a template's arguments a type.
    Name(String),
    Parens(Box<Expr>),
    Unary(String, Box<Expr>),
    Binary(Box<Expr>, String, Box<Expr>),
    Choice(Box<[Expr; 3]>),
    Cast(String, Box<Expr>),
    SizeOf(String),
    /// Any element of an array.
    Element(Box<Expr>),
    /// A method's object is its first argument.
    Call(String, Vec<Expr>),
    /// Braces, or a constructor's arguments.
    List(Vec<Expr>),
    Unknown,
}

impl Expr {
    /// For a macro's body, which the grammar leaves as text.
    pub fn parse(text: &str) -> Self {
        let tree = Tree::parse(&format!("auto value = {text}\n;"));
        tree.root().all("init_declarator").next().and_then(|node| node.field("value")).map_or(Self::Unknown, Self::of)
    }

    pub fn of(node: Node) -> Self {
        Self::nested(node, 0).unwrap_or(Self::Unknown)
    }

    fn nested(node: Node, depth: usize) -> Option<Self> {
        if depth > MAX_DEPTH {
            return None;
        }
        let of = |child: Node| Self::nested(child, depth + 1).unwrap_or(Self::Unknown);
        let field = |name| node.field(name).map(of).map(Box::new);
        let list = |node: Node| node.children().into_iter().map(of).collect::<Vec<_>>();
        let operator = node.field_text("operator").to_owned();
        Some(match node.kind() {
            "number_literal" => number(node.text())?,
            "true" | "false" => Self::Int((node.kind() == "true").into()),
            "null" => Self::Name("nullptr".into()),
            // `dim3 grid(x, y);` reads as a function's declaration, whose parameters have the types `x` and `y`.
            "identifier" | "qualified_identifier" | "type_descriptor" | "parameter_declaration" => {
                let is_product = node.kind() == "parameter_declaration" && node.field("declarator").is_some();
                if is_product { Self::parse(node.text()) } else { Self::Name(node.text().into()) }
            }
            "field_expression" => Self::Name(format!("{}.{}", node.field_text("argument"), node.field_text("field"))),
            "parenthesized_expression" => Self::Parens(Box::new(of(*node.children().first()?))),
            "unary_expression" | "pointer_expression" => Self::Unary(operator, field("argument")?),
            "binary_expression" => Self::Binary(field("left")?, operator, field("right")?),
            "conditional_expression" => {
                Self::Choice(Box::new([*field("condition")?, *field("consequence")?, *field("alternative")?]))
            }
            "cast_expression" => Self::Cast(node.field_text("type").into(), field("value")?),
            "sizeof_expression" => Self::SizeOf(node.text()["sizeof".len()..].trim_matches([' ', '(', ')']).into()),
            "subscript_expression" => Self::Element(field("argument")?),
            "initializer_list" | "argument_list" | "parameter_list" => Self::List(list(node)),
            "compound_literal_expression" | "initializer_pair" => *field("value")?,
            "call_expression" => call(node.field("function")?, list(node.field("arguments")?)),
            _ => return None,
        })
    }

    /// Without the parentheses and casts around it.
    pub fn bare(&self) -> &Self {
        match self {
            Self::Parens(inner) | Self::Cast(_, inner) => inner.bare(),
            _ => self,
        }
    }

    /// Its value, if it is made of integer literals alone.
    pub fn constant(&self) -> Option<i64> {
        match self.bare() {
            Self::Int(value) => Some(*value),
            Self::Unary(operator, inner) if operator == "-" => inner.constant()?.checked_neg(),
            Self::Binary(left, operator, right) => {
                let (left, right) = (left.constant()?, right.constant()?);
                match operator.as_str() {
                    "+" => left.checked_add(right),
                    "-" => left.checked_sub(right),
                    "*" => left.checked_mul(right),
                    "<<" => left.checked_mul(2i64.checked_pow(right.try_into().ok()?)?),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

fn call(function: Node, mut arguments: Vec<Expr>) -> Expr {
    let name = called_name(function).to_owned();
    if let Some(object) = function.field("argument") {
        arguments.insert(0, Expr::Name(object.text().into()));
    }
    let target = function.field_text("arguments").trim_matches(['<', '>']);
    match arguments.as_slice() {
        [only] if name.ends_with("_cast") => Expr::Cast(target.into(), Box::new(only.clone())),
        [only] if function.kind() == "primitive_type" => Expr::Cast(name, Box::new(only.clone())),
        _ if name == "dim3" || name.starts_with("make_") => Expr::List(arguments),
        _ => Expr::Call(name, arguments),
    }
}

/// Without namespaces, object and template arguments.
pub fn called_name(function: Node<'_>) -> &str {
    let parts = std::iter::successors(Some(function), |node| node.field("name").or(node.field("field")));
    parts.last().unwrap_or(function).text()
}

fn number(text: &str) -> Option<Expr> {
    let text = text.to_lowercase().replace('\'', "");
    let digits = text.trim_end_matches(['u', 'l']);
    match digits.strip_prefix("0x") {
        Some(hex) => i64::from_str_radix(hex, 16).ok().map(Expr::Int),
        None => digits.parse().map(Expr::Int).or_else(|_| digits.trim_end_matches('f').parse().map(Expr::Float)).ok(),
    }
}
