//! What a CUDA file and its own headers declare, read without a compiler.

mod access;
mod expr;
mod function;
mod tree;
mod variable;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

pub use access::Use;
pub use expr::Expr;
pub use function::{Call, Function};
use tree::{Node, Tree};
pub use variable::Variable;

use super::Error;

const MAX_MIB: u64 = 16;

#[derive(Debug, Default)]
pub struct Program {
    pub functions: Vec<Function>,
    pub globals: Vec<Global>,
    pub structs: HashMap<String, Vec<Variable>>,
    /// From `typedef` and `using`.
    pub aliases: HashMap<String, String>,
    files: BTreeSet<PathBuf>,
}

#[derive(Debug)]
pub struct Global {
    pub variable: Variable,
    pub kind: GlobalKind,
    mentions: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GlobalKind {
    /// A macro, an enumerator, or a variable of the host.
    Plain,
    /// A macro under its own `#ifndef`, which the compiler's command line can set.
    Overridable,
    /// `__constant__` or `__device__`.
    Symbol,
}

impl Program {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let mut program = Self::default();
        program.include(path)?;
        Ok(program)
    }

    fn include(&mut self, path: &Path) -> Result<(), Error> {
        let io_error = |source| Error::Io { path: path.to_owned(), source };
        if !self.files.insert(path.canonicalize().map_err(io_error)?) {
            return Ok(());
        }
        if path.metadata().map_err(io_error)?.len() > MAX_MIB << 20 {
            return Err(Error::TooLarge { path: path.to_owned(), mib: MAX_MIB });
        }
        let tree = Tree::parse(&encoding_rs::UTF_8.decode(&std::fs::read(path).map_err(io_error)?).0);
        for node in tree.root().descendants("function_definition") {
            match node.kind() {
                "preproc_include" => {
                    let header = path.with_file_name("").join(node.field_text("path").trim_matches('"'));
                    if header.is_file() {
                        self.include(&header)?;
                    }
                }
                "function_definition" => {
                    self.functions.extend(Function::of(node, &path.file_name().unwrap_or_default().to_string_lossy()));
                }
                _ => self.declare(node),
            }
        }
        Ok(())
    }

    fn declare(&mut self, node: Node) {
        let name = node.field_text("name").to_owned();
        let global = |variable, kind| Global { variable, kind, mentions: function::mentions(node.text()) };
        match node.kind() {
            "preproc_def" => {
                let guard = node.parent().filter(|parent| parent.has_keyword("#ifndef"));
                let is_guarded = guard.is_some_and(|guard| guard.field_text("name") == name);
                let body = node.field_text("value").split("//").next().unwrap_or("").trim();
                self.aliases.entry(name.clone()).or_insert(body.into());
                let variable = Variable { name, value: Some(Expr::parse(body)), ..Variable::default() };
                self.globals
                    .push(global(variable, if is_guarded { GlobalKind::Overridable } else { GlobalKind::Plain }));
            }
            "preproc_function_def" | "enumerator" => {
                let value = node.field("value").map(Expr::of);
                self.globals.push(global(Variable { name, value, ..Variable::default() }, GlobalKind::Plain));
            }
            "declaration" => {
                let on_device = node.has_keyword("__constant__") || node.has_keyword("__device__");
                let is_symbol = on_device && node.child("function_declarator").is_none();
                let kind = if is_symbol { GlobalKind::Symbol } else { GlobalKind::Plain };
                self.globals.extend(Variable::declared_by(node).into_iter().map(|variable| global(variable, kind)));
            }
            "struct_specifier" if node.field("body").is_some() => {
                let typedef = node.parent().filter(|parent| parent.kind() == "type_definition");
                for name in [name.as_str(), typedef.map_or("", |typedef| typedef.field_text("declarator"))] {
                    self.structs.insert(name.into(), Variable::list(node.field("body")));
                }
            }
            "type_definition" => {
                let aliases = Variable::declared_by(node).into_iter().filter(|alias| !alias.is_pointer());
                self.aliases.extend(aliases.map(|alias| (alias.name, alias.type_name)));
            }
            "alias_declaration" => drop(self.aliases.insert(name, node.field_text("type").into())),
            _ => {}
        }
    }

    pub fn kernels(&self) -> impl Iterator<Item = &Function> {
        self.functions.iter().filter(|function| function.is_kernel)
    }

    pub fn global(&self, name: &str) -> Option<&Global> {
        self.globals.iter().find(|global| global.variable.name == name)
    }

    /// The calls of a function, each with the function that makes it.
    pub fn calls_of<'a>(&'a self, name: &'a str) -> impl Iterator<Item = (&'a Function, &'a Call)> {
        let callers = self.functions.iter().filter(move |caller| caller.name != name);
        callers
            .flat_map(|caller| caller.calls.iter().map(move |call| (caller, call)))
            .filter(move |it| it.1.name == name)
    }

    /// The words in a kernel, and in the functions and macros that it uses.
    pub fn reach<'a>(&'a self, kernel: &'a Function) -> BTreeSet<&'a str> {
        let (mut reached, mut pending) = (BTreeSet::new(), Vec::from_iter(&kernel.mentions));
        while let Some(word) = pending.pop() {
            if reached.insert(word.as_str()) {
                let callees = self.functions.iter().filter(|function| function.name == *word && !function.is_kernel);
                pending.extend(callees.flat_map(|function| &function.mentions));
                pending.extend(self.global(word).into_iter().flat_map(|global| &global.mentions));
            }
        }
        reached
    }

    /// What a function, with those that it calls, does through a parameter. None of it is a [`Use::Pass`].
    pub fn uses(&self, function: &Function, place: usize) -> Vec<Use> {
        let (mut found, mut seen, mut pending) = (Vec::new(), BTreeSet::new(), vec![(function, place)]);
        while let Some((function, place)) = pending.pop() {
            if function.parameters[place].is_const {
                found.push(Use::Read);
                continue;
            }
            for used in &function.uses[place] {
                let Use::Pass(name, place) = used else {
                    found.push(used.clone());
                    continue;
                };
                match self.functions.iter().find(|callee| callee.name == *name && *place < callee.parameters.len()) {
                    Some(callee) if seen.insert((name, place)) => pending.push((callee, *place)),
                    Some(_) => {}
                    None => found.extend([Use::Read, Use::Write]),
                }
            }
        }
        found
    }
}
