//! Following a name of the host code back to where it gets its value.

use std::cell::Cell;

use super::source::{Call, Expr, Function, GlobalKind, Program, Variable};

/// Enough for any real chain of definitions, and an end to circular ones.
const MAX_STEPS: usize = 24;
/// For one launch. Definitions that each use the next twice would otherwise take exponential time.
const MAX_LOOKUPS: usize = 20_000;

/// A place in the host code.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub program: &'a Program,
    pub function: Option<&'a Function>,
    at: usize,
    steps: usize,
    lookups: &'a Cell<usize>,
}

/// An expression, and where it stands.
pub type Placed<'a> = (&'a Expr, Scope<'a>);

pub struct Definition<'a> {
    pub variable: &'a Variable,
    /// Where it is declared.
    pub scope: Scope<'a>,
    /// A parameter has one for each call.
    pub values: Vec<Placed<'a>>,
    pub global: Option<GlobalKind>,
}

impl<'a> Scope<'a> {
    /// The scope of a launch, until `of_call` narrows it. Starts the count of `lookups` afresh.
    pub fn new(program: &'a Program, lookups: &'a Cell<usize>) -> Self {
        lookups.set(0);
        Self { program, function: None, at: 0, steps: 0, lookups }
    }

    pub fn global(self) -> Self {
        Self { function: None, ..self }
    }

    pub fn of_call(self, function: &'a Function, call: &Call) -> Self {
        Self { function: Some(function), at: call.at, ..self }
    }

    pub fn define(self, name: &str) -> Option<Definition<'a>> {
        let next = Self { steps: self.steps + 1, ..self };
        if next.steps > MAX_STEPS || self.lookups.replace(self.lookups.get() + 1) > MAX_LOOKUPS {
            return None;
        }
        let own = |variable: &'a Variable, scope, global| Definition {
            variable,
            scope,
            values: variable.value.iter().map(|value| (value, scope)).collect(),
            global,
        };
        if let Some(function) = self.function {
            if let Some(local) = function.locals.iter().rfind(|it| it.name == name && it.visible.contains(&self.at)) {
                return Some(own(local, next, None));
            }
            let from_calls = |list: &'a [Variable], arguments: fn(&Call) -> &[Expr]| {
                let place = list.iter().position(|parameter| parameter.name == name)?;
                let mut definition = own(&list[place], next, None);
                let calls = self.program.calls_of(&function.name);
                let given = calls.filter_map(|(by, call)| Some((arguments(call).get(place)?, next.of_call(by, call))));
                definition.values.splice(..0, given);
                Some(definition)
            };
            let parameter = from_calls(&function.parameters, |call| &call.arguments);
            if let found @ Some(_) = parameter.or_else(|| from_calls(&function.templates, |call| &call.templates)) {
                return found;
            }
        }
        let global = self.program.global(name.rsplit("::").next()?)?;
        Some(own(&global.variable, next.global(), Some(global.kind)))
    }

    /// What a name is first given, if `expr` is one.
    pub fn step(self, expr: &Expr) -> Option<Placed<'a>> {
        let Expr::Name(name) = expr.bare() else { return None };
        self.define(name)?.values.first().copied()
    }

    /// A member of a struct or a `dim3`: what is assigned to it, or else its place in the constructor.
    pub fn member(self, expr: &'a Expr, member: &str, place: usize) -> Option<Placed<'a>> {
        match expr.bare() {
            Expr::List(items) => Some((items.get(place)?, self)),
            Expr::Name(name) => self.define(&format!("{name}.{member}")).map_or_else(
                || self.step(expr).and_then(|(value, scope)| scope.member(value, member, place)),
                |assigned| assigned.values.first().copied(),
            ),
            _ => None,
        }
    }

    /// The variable that a pointer comes from, through casts, offsets, copies and parameters.
    pub fn root(self, pointer: &Expr) -> Option<Definition<'a>> {
        match pointer.bare() {
            Expr::Name(name) => {
                let definition = self.define(name)?;
                let is_copy = definition.variable.is_pointer() || definition.variable.type_name == "auto";
                let source = definition.values.first().filter(|_| is_copy && definition.allocation().is_none());
                source.and_then(|(value, scope)| scope.root(value)).or(Some(definition))
            }
            Expr::Unary(_, inner) | Expr::Element(inner) | Expr::Binary(inner, ..) => self.root(inner),
            Expr::Call(name, arguments) if matches!(name.as_str(), "data" | "get") => {
                let Expr::Name(object) = arguments.first()? else { return None };
                self.root(&Expr::Name(object.trim_end_matches(".data()").into()))
            }
            _ => None,
        }
    }
}

pub enum Allocation<'a> {
    Bytes(Placed<'a>),
    Elements(Placed<'a>),
}

impl<'a> Definition<'a> {
    pub fn allocation(&self) -> Option<Allocation<'a>> {
        if self.variable.type_name.contains("vector<") {
            let (Expr::List(arguments), scope) = self.values.first()? else { return None };
            return Some(Allocation::Elements((arguments.first()?, *scope)));
        }
        let own = Expr::Name(self.variable.name.clone());
        let is_this = |pointer: &Expr| match pointer.bare() {
            Expr::Unary(_, target) => *target.bare() == own || *target.bare() == Expr::Element(Box::new(own.clone())),
            _ => false,
        };
        // A global pointer may be allocated anywhere.
        let functions = self.scope.function.map_or(&self.scope.program.functions[..], std::slice::from_ref);
        let mut calls = functions.iter().flat_map(|function| function.calls.iter().map(move |call| (function, call)));
        calls.find_map(|(function, call)| match (call.name.as_str(), call.arguments.as_slice()) {
            ("cudaMalloc" | "cudaMallocManaged" | "cudaMallocAsync", [pointer, bytes, ..]) if is_this(pointer) => {
                Some(Allocation::Bytes((bytes, self.scope.of_call(function, call))))
            }
            _ => None,
        })
    }
}
