//! One launch of a kernel: from its `<<<>>>` where the file has one, and from its signature for the rest.

use indexmap::IndexMap;

use super::buffers::{Buffer, plain_name};
use super::numbers::{Numbers, parenthesized};
use super::scope::{Placed, Scope};
use super::source::{Call, Expr, Function, GlobalKind, Use, Variable};
use super::types::{Type, spelled_out};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Launch {
    pub name: String,
    pub kernel: String,
    pub grid: Vec<String>,
    pub block: Vec<String>,
    pub shared: Option<String>,
    pub args: Vec<Arg>,
    /// Macros that are set from the axes of the same name.
    pub defines: Vec<String>,
    /// What it does to each buffer.
    pub uses: IndexMap<String, Vec<Use>>,
    /// What the source does not say, by key.
    pub doubts: IndexMap<&'static str, &'static str>,
    pub setup: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Arg {
    One(String),
    Struct(Vec<String>),
}

/// What the launches of a file share.
pub struct Shared<'a> {
    pub numbers: Numbers<'a>,
    pub buffers: IndexMap<String, Buffer>,
}

struct Drafter<'a, 'b> {
    shared: &'b mut Shared<'a>,
    kernel: &'a Function,
    call: &'a Call,
    scope: Scope<'a>,
    /// The kernel's type parameters.
    types: IndexMap<&'a str, String>,
    /// The integer arguments, of which shapes and grids are guessed.
    sizes: Vec<String>,
    launch: Launch,
}

impl<'a> Shared<'a> {
    /// An empty `call` stands for a kernel that is never launched.
    pub fn launch(&mut self, kernel: &'a Function, call: &'a Call, scope: Scope<'a>) -> Launch {
        let launch = Launch { name: kernel.name.clone(), ..Launch::default() };
        let mut drafter =
            Drafter { shared: self, kernel, call, scope, types: IndexMap::new(), sizes: Vec::new(), launch };
        drafter.name_kernel();
        drafter.pass_arguments();
        drafter.set_globals();
        drafter.configure();
        drafter.launch
    }
}

impl<'a> Drafter<'a, '_> {
    fn given(&self, list: &'a [Expr], place: usize) -> Option<Placed<'a>> {
        list.get(place).map(|expr| (expr, self.scope))
    }

    fn type_name(&self, variable: &Variable) -> String {
        self.types.get(variable.type_name.as_str()).unwrap_or(&variable.type_name).clone()
    }

    fn name_kernel(&mut self) {
        let mut arguments = Vec::new();
        for (place, parameter) in self.kernel.templates.iter().enumerate() {
            let default = parameter.value.as_ref().map(|value| (value, self.scope.global()));
            let given = self.given(&self.call.templates, place);
            arguments.push(if parameter.is_type() {
                let name =
                    given.and_then(type_named).or_else(|| self.deduce(parameter)).or(default.and_then(type_named));
                let name = name.unwrap_or_else(|| {
                    self.launch.doubts.insert("kernel", "the template's types");
                    "float".into()
                });
                self.types.insert(&parameter.name, name.clone());
                name
            } else {
                let kind = Type::named(&parameter.type_name, self.scope);
                let text = self.shared.numbers.or_guess(given.or(default), &parameter.name, kind);
                if text.parse::<i64>().is_ok() { text } else { format!("{{{text}}}") }
            });
        }
        let arguments = if arguments.is_empty() { String::new() } else { format!("<{}>", arguments.join(", ")) };
        self.launch.kernel = format!("{}{}{arguments}", self.kernel.namespace, self.kernel.name);
    }

    /// From the first argument that has the type, as the compiler does.
    fn deduce(&self, template: &Variable) -> Option<String> {
        let place = self.kernel.parameters.iter().position(|parameter| parameter.type_name == template.name)?;
        let root = self.scope.root(self.call.arguments.get(place)?)?;
        type_named((&Expr::Name(root.variable.type_name.clone()), root.scope))
    }

    fn pass_arguments(&mut self) {
        for (place, parameter) in self.kernel.parameters.iter().enumerate() {
            let given = self.given(&self.call.arguments, place);
            let arg = match Type::named(&self.type_name(parameter), self.scope) {
                _ if parameter.is_pointer() => {
                    Arg::One(self.pointer(parameter, given, self.scope.program.uses(self.kernel, place)))
                }
                Type::Struct(fields) => self.by_value(fields, given),
                Type::Numbers { dtype, lanes: lanes @ 2.. } => {
                    let lane = |(place, name)| {
                        let value = given.and_then(|(expr, scope)| scope.member(expr, name, place));
                        let (name, kind) = (format!("{}_{name}", parameter.name), Type::Numbers { dtype, lanes: 1 });
                        format!("{dtype}({})", self.number(value, &name, kind))
                    };
                    Arg::Struct(["x", "y", "z", "w"].into_iter().take(lanes).enumerate().map(lane).collect())
                }
                kind => Arg::One(self.number(given, &parameter.name, kind)),
            };
            self.launch.args.push(arg);
        }
    }

    fn by_value(&mut self, fields: &[Variable], given: Option<Placed<'a>>) -> Arg {
        let field = |(place, field): (_, &Variable)| {
            let value = given.and_then(|(expr, scope)| scope.member(expr, &field.name, place));
            let kind = Type::named(&field.type_name, self.scope);
            match kind.scalar().filter(|_| field.sizes.is_empty()) {
                _ if field.pointers > 0 => self.pointer(
                    field,
                    value,
                    if field.is_const { vec![Use::Read] } else { vec![Use::Read, Use::Write] },
                ),
                Some(dtype) => format!("{dtype}({})", self.number(value, &field.name, kind)),
                None => {
                    self.launch
                        .doubts
                        .insert("args", "a cast for each number in the struct's arrays and inner structs");
                    "i32(0)".into()
                }
            }
        };
        Arg::Struct(fields.iter().enumerate().map(field).collect())
    }

    fn number(&mut self, given: Option<Placed<'a>>, name: &str, kind: Type) -> String {
        let text = self.shared.numbers.or_guess(given, name, kind);
        if kind.scalar().is_some_and(|dtype| !dtype.is_float() && dtype.size() > 1) {
            self.sizes.push(text.clone());
        }
        text
    }

    fn pointer(&mut self, parameter: &Variable, given: Option<Placed<'a>>, uses: Vec<Use>) -> String {
        if given.is_some_and(|(expr, _)| *expr.bare() == Expr::Name("nullptr".into()) || expr.constant() == Some(0)) {
            return "nullptr".into();
        }
        if given.is_some_and(|(expr, _)| matches!(expr.bare(), Expr::Binary(..) | Expr::Unary(..))) {
            self.launch.doubts.insert("args", "the source passes a pointer into a buffer, and this passes its start");
        }
        let root = given.and_then(|(expr, scope)| scope.root(expr));
        // An array of pointers, as for swapping two grids, stands for several buffers.
        let variable = root.as_ref().map(|root| root.variable).filter(|variable| variable.sizes.is_empty());
        let name = plain_name(&variable.unwrap_or(parameter).name);
        if !self.shared.buffers.contains_key(&name) {
            let mut buffer =
                Buffer::behind(&self.type_name(parameter), root.as_ref(), self.scope, &mut self.shared.numbers);
            if parameter.pointers > 1 {
                buffer.doubts.push("a table of pointers is `{ rows_of = \"another buffer\" }`".into());
            }
            self.shared.buffers.insert(name.clone(), buffer);
        }
        self.launch.uses.entry(name.clone()).or_default().extend(uses);
        name
    }

    fn set_globals(&mut self) {
        let (program, scope) = (self.scope.program, self.scope.global());
        for global in program.reach(self.kernel).into_iter().filter_map(|word| program.global(word)) {
            let name = &global.variable.name;
            match (global.kind, &global.variable.value) {
                (GlobalKind::Symbol, None) => {
                    let buffer = Buffer::for_symbol(&global.variable, scope, &mut self.shared.numbers);
                    self.shared.buffers.insert(plain_name(name), buffer);
                    self.launch.uses.insert(plain_name(name), vec![Use::Read]);
                }
                (GlobalKind::Overridable, Some(value)) if value.constant().is_some() => {
                    self.launch.defines.extend(scope.define(name).map(|it| self.shared.numbers.defined(&it)));
                }
                _ => {}
            }
        }
    }

    /// Up to three sizes, of a `dim3` or a plain number.
    fn dimensions(&mut self, place: usize) -> Option<Vec<String>> {
        let (expr, scope) = self.given(&self.call.launch, place)?;
        let members = [("x", 0), ("y", 1), ("z", 2)].map(|(member, place)| scope.member(expr, member, place));
        let mut sizes = match members {
            [None, None, None] => vec![self.shared.numbers.translate((expr, scope))?],
            _ => (members.into_iter())
                .map(|member| member.map_or(Some("1".into()), |member| self.shared.numbers.translate(member)))
                .collect::<Option<_>>()?,
        };
        while sizes.len() > 1 && sizes.pop_if(|size| size == "1").is_some() {}
        Some(sizes)
    }

    /// The sizes of the job, in as many dimensions as the kernel's threads have.
    fn guessed_sizes(&mut self) -> Vec<String> {
        let rank = if self.kernel.is_two_dimensional { 2 } else { 1 };
        if self.sizes.is_empty() {
            self.sizes.push(self.shared.numbers.guess("n", Type::Unknown));
        }
        self.sizes.iter().cycle().take(rank).cloned().collect()
    }

    fn configure(&mut self) {
        for name in self.launch.uses.keys().cloned().collect::<Vec<_>>() {
            let mut buffer = self.shared.buffers[&name].clone();
            buffer.guess_shape(|| self.guessed_sizes());
            self.shared.buffers[&name] = buffer;
        }
        self.launch.block = self.dimensions(1).unwrap_or_else(|| {
            self.launch.doubts.insert("block", "the threads in a block");
            let names = if self.kernel.is_two_dimensional { &["block_x", "block_y"][..] } else { &["block"] };
            names.iter().map(|name| self.shared.numbers.guess(name, Type::Unknown)).collect()
        });
        self.launch.grid = self.dimensions(0).unwrap_or_else(|| {
            self.launch.doubts.insert("grid", "the blocks; this is a thread an element");
            let sizes = self.guessed_sizes();
            sizes
                .iter()
                .rev()
                .zip(&self.launch.block)
                .map(|(size, block)| format!("ceil_div({size}, {block})"))
                .collect()
        });
        let given = self.given(&self.call.launch, 2);
        self.launch.shared = given.and_then(|bytes| self.shared.numbers.translate(bytes)).filter(|bytes| bytes != "0");
        if self.launch.shared.is_none() && self.kernel.has_dynamic_shared {
            self.launch.doubts.insert("shared", "the bytes of `extern __shared__` memory");
            let threads = itertools::join(self.launch.block.iter().map(|size| parenthesized(size)), " * ");
            self.launch.shared = Some(format!("4 * {threads}"));
        }
    }
}

/// A name that means the same outside the host function.
fn type_named((expr, scope): Placed) -> Option<String> {
    let Expr::Name(name) = expr else { return None };
    let name = spelled_out(name, scope);
    (name != "auto" && !scope.define(&name).is_some_and(|found| found.variable.is_type())).then_some(name)
}
