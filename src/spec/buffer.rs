//! An entry of `[buffers]`.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{At, Expr, Exprs, Template};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    #[default]
    Input,
    Output,
    Inout,
    Scratch,
}

impl Role {
    pub fn is_input(self) -> bool {
        matches!(self, Self::Input | Self::Inout)
    }

    pub fn is_output(self) -> bool {
        matches!(self, Self::Output | Self::Inout)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Init {
    Uniform,
    Integers,
    Normal,
    Constant,
    Zeros,
    Sequence,
    Clusters,
    Labels,
}

impl Init {
    pub fn keys(self) -> &'static [&'static str] {
        match self {
            Self::Uniform | Self::Integers => &["low", "high"],
            Self::Normal => &["mean", "std"],
            Self::Constant => &["value"],
            Self::Zeros => &[],
            Self::Sequence => &["start", "step"],
            Self::Clusters => &["clusters", "std", "low", "high", "skew"],
            Self::Labels => &["clusters", "skew"],
        }
    }
}

pub type Buffers = IndexMap<String, At<Buffer>>;

/// Every key is optional, since a variant's own buffer takes those that it leaves out from the shared one.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Buffer {
    /// i8 to i64, u8 to u64, f16, bf16, f32 or f64.
    #[serde(rename = "type")]
    pub dtype: Option<Template>,
    /// In place of `type`: the members of an array of structs.
    pub fields: Option<Buffers>,
    /// In place of `type` and `shape`: a table of pointers to the rows of this buffer.
    pub rows_of: Option<At<String>>,
    pub shape: Option<Exprs>,
    /// Elements from one row's start to the next.
    pub pitch: Option<Expr>,
    pub role: Option<Role>,
    /// The `__constant__` or `__device__` variable that this input is copied to.
    pub symbol: Option<String>,

    pub init: Option<Init>,
    pub low: Option<Expr>,
    pub high: Option<Expr>,
    pub mean: Option<Expr>,
    pub std: Option<Expr>,
    pub value: Option<Expr>,
    pub start: Option<Expr>,
    pub step: Option<Expr>,
    pub clusters: Option<Expr>,
    pub skew: Option<Expr>,
    /// A .npy or .csv file to fill it from.
    pub file: Option<At<String>>,
    /// A built-in Rust function that fills it, given `args`.
    pub maker: Option<At<String>>,
    pub args: Option<Exprs>,

    /// An output that is only partly written.
    pub partial: Option<bool>,
    /// A file that this output must match.
    pub expected: Option<At<String>>,
    pub rtol: Option<Expr>,
    pub atol: Option<Expr>,
}

impl Buffer {
    pub fn role(&self) -> Role {
        self.role.unwrap_or_default()
    }

    /// This buffer, with what it leaves out taken from `shared`. A new way of filling it takes none of the old one.
    pub fn over(&self, shared: &Self) -> Self {
        let mut merged = self.clone();
        macro_rules! inherit {
            ($($key:ident)*) => {{ $(merged.$key = merged.$key.or_else(|| shared.$key.clone());)* }};
        }
        inherit!(dtype fields rows_of shape pitch role symbol partial expected rtol atol);
        if self.init.is_none() && self.file.is_none() && self.maker.is_none() {
            inherit!(init low high mean std value start step clusters skew file maker args);
        }
        merged
    }

    /// The keys that set up `init`.
    pub fn init_keys(&self) -> impl Iterator<Item = (&'static str, &Expr)> {
        macro_rules! named {
            ($($key:ident)*) => { [$((stringify!($key), &self.$key)),*] };
        }
        named!(low high mean std value start step clusters skew)
            .into_iter()
            .filter_map(|(key, set)| Some((key, set.as_ref()?)))
    }

    /// The expressions that decide what it holds, as opposed to how it is laid out or checked.
    pub fn content(&self) -> Vec<&Expr> {
        let lists = [&self.shape, &self.args].into_iter().flatten().flat_map(|list| &list.0);
        // A file replaces `init`, but its labels are still counted.
        let counts = |key: &str| self.file.is_none() || (key == "clusters" && self.init == Some(Init::Labels));
        let generated = self.init_keys().filter(|(key, _)| counts(key)).map(|(_, expr)| expr);
        let members = self.fields.iter().flat_map(|fields| fields.values().flat_map(|field| field.content()));
        lists.chain(self.dtype.iter().flat_map(Template::exprs)).chain(generated).chain(members).collect()
    }

    pub fn exprs(&self) -> Vec<&Expr> {
        self.content().into_iter().chain([&self.pitch, &self.rtol, &self.atol].into_iter().flatten()).collect()
    }
}
