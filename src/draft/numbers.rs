//! The host code's expressions as a workload's, with the axes and values that they need.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use itertools::Itertools;

use super::scope::{Definition, Placed, Scope};
use super::source::{Expr, GlobalKind, Program};
use super::types::Type;
use crate::spec::RESERVED_COLUMNS;

const CEIL_DIV_NAMES: &[&str] = &["ceildiv", "cdiv", "divup", "idivup", "divceil", "divroundup"];

#[derive(Clone, Debug, PartialEq)]
pub enum Number {
    Axis(Vec<i64>),
    /// An axis whose values the source does not give.
    Guess(&'static str),
    Value(String),
    /// A value that a kernel is compiled with, so that it cannot be swept from outside.
    Fixed(String),
}

pub struct Numbers<'a> {
    /// Each comes after those that it uses.
    pub named: IndexMap<String, Number>,
    in_kernels: BTreeSet<&'a str>,
}

impl<'a> Numbers<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self { named: IndexMap::new(), in_kernels: program.kernels().flat_map(|it| program.reach(it)).collect() }
    }

    /// `None` if it is only known when the program runs.
    pub fn translate(&mut self, (expr, scope): Placed<'a>) -> Option<String> {
        let known = self.named.len();
        let text = self.text(expr, scope);
        if text.is_none() {
            self.named.truncate(known);
        }
        text
    }

    /// Like `translate`, but what is not known becomes an axis called `name`.
    pub fn or_guess(&mut self, placed: Option<Placed<'a>>, name: &str, kind: Type) -> String {
        placed.and_then(|placed| self.translate(placed)).unwrap_or_else(|| self.guess(name, kind))
    }

    pub fn guess(&mut self, name: &str, kind: Type) -> String {
        let is_about = |words: &[&str]| words.iter().any(|word| name.to_lowercase().contains(word));
        let values = match kind.scalar() {
            Some(dtype) if dtype.is_float() => "[1.0]",
            Some(dtype) if dtype.size() == 1 => "[1]",
            _ if is_about(&["tile", "_x", "_y"]) => "[16]",
            _ if is_about(&["block", "thread"]) => "[256]",
            _ => "[1024]",
        };
        match self.named.keys().find(|known| known.eq_ignore_ascii_case(name)) {
            Some(known) if known == name || name == "block" => known.clone(),
            _ => self.add(name, Number::Guess(values)),
        }
    }

    /// The name that it gets, which differs where `name` stands for something else, in another function or a table.
    fn add(&mut self, name: &str, number: Number) -> String {
        let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let is_free = |name: &String| {
            !RESERVED_COLUMNS.contains(&name.as_str()) && self.named.get(name).is_none_or(|known| *known == number)
        };
        let mut names = std::iter::once(name.clone()).chain((2..).map(|count| format!("{name}_{count}")));
        let name = names.find(is_free).unwrap_or_default();
        self.named.insert(name.clone(), number);
        name
    }

    fn text(&mut self, expr: &'a Expr, scope: Scope<'a>) -> Option<String> {
        Some(match expr {
            Expr::Int(value) => value.to_string(),
            Expr::Float(value) => format!("{value:?}"),
            Expr::Name(name) => self.name(name, scope)?,
            Expr::Parens(inner) => parenthesized(&self.text(inner, scope)?),
            Expr::Unary(operator, inner) if "-!~".contains(operator) => {
                format!("{operator}{}", self.text(inner, scope)?)
            }
            Expr::Binary(left, operator, right) => {
                format!("{} {operator} {}", self.text(left, scope)?, self.text(right, scope)?)
            }
            Expr::Choice(parts) => match parts.each_ref().map(|part| self.translate((part, scope))) {
                [Some(condition), Some(yes), Some(no)] => format!("({condition} ? {yes} : {no})"),
                // `argc > 1 ? atoi(argv[1]) : 1024` has a default.
                [_, yes, no] => parenthesized(&no.or(yes)?),
            },
            Expr::Cast(target, inner) => match Type::named(target, scope).scalar() {
                Some(dtype) if dtype.is_float() => format!("(1.0 * {})", parenthesized(&self.text(inner, scope)?)),
                _ => parenthesized(&self.text(inner, scope)?),
            },
            Expr::SizeOf(name) => match Type::named(name, scope) {
                Type::Numbers { dtype, lanes } => (dtype.size() * lanes).to_string(),
                _ => return None,
            },
            Expr::Call(name, arguments) => self.call(&name.to_lowercase().replace('_', ""), arguments, scope)?,
            Expr::List(items) if items.len() == 1 => parenthesized(&self.text(&items[0], scope)?),
            _ => return None,
        })
    }

    fn call(&mut self, name: &str, arguments: &'a [Expr], scope: Scope<'a>) -> Option<String> {
        let (name, arguments) = match (name, arguments) {
            ("ceil" | "ceilf", [quotient]) => match quotient.bare() {
                Expr::Binary(left, operator, right) if operator == "/" => ("ceil_div", vec![left.bare(), right.bare()]),
                _ => return None,
            },
            (_, [left, right]) if CEIL_DIV_NAMES.contains(&name) => ("ceil_div", vec![left, right]),
            ("min" | "max" | "abs" | "sqrt", _) => (name, arguments.iter().collect()),
            _ => return None,
        };
        let texts = arguments.into_iter().map(|argument| match argument {
            Expr::Float(whole) if name == "ceil_div" => Some(whole.to_string()),
            _ => self.text(argument, scope),
        });
        Some(format!("{name}({})", texts.collect::<Option<Vec<_>>>()?.join(", ")))
    }

    fn name(&mut self, name: &str, scope: Scope<'a>) -> Option<String> {
        if name.ends_with(".multiProcessorCount") {
            return Some("sm_count".into());
        }
        if let Some(definition) = scope.define(name) {
            return (name != "argc").then(|| self.defined(&definition));
        }
        let (object, member) = name.rsplit_once('.')?;
        let owner = scope.define(object)?;
        let place = match Type::named(&owner.variable.type_name, scope) {
            Type::Struct(fields) => fields.iter().position(|field| field.name == member)?,
            _ => "xyzw".find(member)?,
        };
        let (value, scope) = *owner.values.first()?;
        Some(parenthesized(&self.translate(scope.member(value, member, place)?)?))
    }

    pub fn defined(&mut self, definition: &Definition<'a>) -> String {
        let (name, scope) = (&definition.variable.name, definition.scope);
        let kind = Type::named(&definition.variable.type_name, scope);
        let is_fixed = definition.global == Some(GlobalKind::Plain) && self.in_kernels.contains(name.as_str());
        let is_float = kind.scalar().is_some_and(|dtype| dtype.is_float());
        let literals: Option<Vec<_>> = definition.values.iter().map(|&placed| literals(placed)).collect();
        if let Some(literals) = literals.filter(|literals| !literals.is_empty() && !is_fixed && !is_float) {
            return self.add(name, Number::Axis(literals.concat().into_iter().unique().collect()));
        }
        let Some(text) = definition.values.iter().find_map(|&placed| self.translate(placed)) else {
            return self.guess(name, kind);
        };
        match text.parse() {
            _ if self.named.contains_key(&text) => text,
            _ if is_fixed => self.add(name, Number::Fixed(text)),
            Ok(value) if !is_float => self.add(name, Number::Axis(vec![value])),
            _ => self.add(name, Number::Value(text)),
        }
    }
}

/// An integer, or those of the list that a loop runs over.
fn literals((expr, scope): Placed) -> Option<Vec<i64>> {
    let Expr::Element(array) = expr.bare() else { return Some(vec![expr.constant()?]) };
    let Expr::List(items) = scope.step(array).map_or(&**array, |(value, _)| value) else { return None };
    items.iter().map(Expr::constant).collect::<Option<Vec<_>>>().filter(|items| !items.is_empty())
}

pub fn parenthesized(text: &str) -> String {
    let mut depth = 0;
    let has_operator = text.chars().any(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ' ' && depth == 0
    });
    if has_operator { format!("({text})") } else { text.into() }
}
