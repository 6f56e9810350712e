//! A `[[variant]]` table.

use std::str::FromStr;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::VariantNames;

use super::expr::is_name;
use super::tree::{Tree, spelt_as};
use super::{At, Buffers, Compiler, Expr, Result, Template, Work};
use crate::value::Value;
use crate::verdict::Verdict;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Variant {
    pub name: At<String>,
    /// The .cu file.
    pub source: Option<At<String>>,
    /// As written in C++.
    pub kernel: Option<Template>,
    pub grid: Option<Exprs>,
    pub block: Option<Exprs>,
    /// Bytes of dynamic shared memory.
    pub shared: Option<Expr>,
    pub args: Option<At<Vec<Arg>>>,
    /// Several launches, timed together, in place of `kernel`, `grid`, `block`, `shared` and `args`.
    #[serde(default, rename = "launch")]
    pub launches: Vec<Launch>,
    /// In place of a kernel: a built-in Rust function.
    pub cpu: Option<At<String>>,

    #[serde(default)]
    pub defines: IndexMap<String, Expr>,
    pub compiler: Option<Compiler>,
    #[serde(default)]
    pub flags: Vec<Template>,
    #[serde(default)]
    pub include_dirs: Vec<At<String>>,
    #[serde(default)]
    pub includes: Vec<At<String>>,

    #[serde(default)]
    pub buffers: Buffers,
    pub work: Option<Work>,
    /// The point is skipped where this is false.
    #[serde(rename = "where")]
    pub condition: Option<Expr>,
    pub expect: Option<Expect>,
    #[serde(default)]
    pub closure: Closure,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Launch {
    /// Default: the variant's.
    pub source: Option<At<String>>,
    pub kernel: Template,
    pub grid: Exprs,
    pub block: Exprs,
    pub shared: Option<Expr>,
    #[serde(default)]
    pub args: At<Vec<Arg>>,
    #[serde(rename = "where")]
    pub condition: Option<Expr>,
    /// Runs first, and untimed.
    #[serde(default)]
    pub setup: bool,
}

impl Launch {
    pub fn geometry(&self) -> impl Iterator<Item = &Expr> {
        self.grid.0.iter().chain(&self.block.0).chain(&self.shared)
    }
}

impl Variant {
    /// Every argument that is not a struct, and every field of those that are.
    pub fn arguments(&self) -> Vec<&Expr> {
        let lists = self.launches.iter().map(|launch| &launch.args).chain(&self.args);
        lists.flat_map(|args| args.iter().flat_map(Arg::leaves)).collect()
    }

    /// What is compiled into its kernels.
    pub fn constants(&self) -> impl Iterator<Item = &Expr> {
        self.launches.iter().flat_map(|launch| launch.kernel.exprs()).chain(self.defines.values())
    }

    /// Its own expressions, apart from its arguments and buffers.
    pub fn settings(&self) -> impl Iterator<Item = &Expr> {
        let launches = self.launches.iter().flat_map(|launch| launch.geometry().chain(&launch.condition));
        let expected = self.expect.iter().flat_map(|expect| &expect.0);
        let flags = self.flags.iter().flat_map(Template::exprs);
        let work = self.work.iter().flat_map(Work::exprs);
        launches.chain(self.constants()).chain(flags).chain(work).chain(&self.condition).chain(expected)
    }
}

/// How the host closure that launches a variant captures what it uses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Closure {
    #[default]
    Borrow,
    Move,
}

#[derive(Clone, Debug)]
pub struct Exprs(pub Vec<Expr>);

spelt_as!(Exprs => {
    "description": "An expression, or a list of them",
    "type": ["number", "string", "array"],
    "items": { "type": ["number", "string", "boolean"] }
});

impl Exprs {
    fn from_tree(tree: &At<Tree>) -> Result<Self> {
        tree.entries().iter().map(Expr::from_tree).collect::<Result<_>>().map(Self)
    }
}

#[derive(Clone, Debug)]
pub enum Arg {
    /// A buffer's name, `nullptr`, or an expression.
    One(Expr),
    Struct(Vec<Arg>),
}

spelt_as!(Arg => {
    "description": "A buffer, an expression, or a list of the fields of a struct",
    "type": ["number", "string", "boolean", "array"]
});

impl Arg {
    pub const NULL: &str = "nullptr";

    fn from_tree(tree: &At<Tree>) -> Result<Self> {
        match &tree.value {
            Tree::List(fields) => fields.iter().map(Self::from_tree).collect::<Result<_>>().map(Self::Struct),
            _ => Expr::from_tree(tree).map(Self::One),
        }
    }

    pub fn leaves(&self) -> Vec<&Expr> {
        match self {
            Self::One(expr) => vec![expr],
            Self::Struct(fields) => fields.iter().flat_map(Self::leaves).collect(),
        }
    }
}

/// Expressions that each give a verdict's name.
#[derive(Clone, Debug)]
pub struct Expect(pub Vec<Expr>);

spelt_as!(Expect => {
    "description": "A verdict, an expression that gives one, or a list of those",
    "type": ["string", "array"],
    "items": { "type": "string" },
    "examples": Verdict::VARIANTS
});

impl Expect {
    fn from_tree(tree: &At<Tree>) -> Result<Self> {
        let entry = |entry: &At<Tree>| match entry.leaf()? {
            Value::Text(name) if is_name(name) => match Verdict::from_str(name) {
                Ok(_) => Expr::parse(&format!("'{name}'"), &entry.place),
                Err(_) => Err(entry.place.unknown("verdict", name, Verdict::VARIANTS)),
            },
            _ => Expr::from_tree(entry),
        };
        tree.entries().iter().map(entry).collect::<Result<_>>().map(Self)
    }
}
