//! Keys that may be spelt in several ways. Serde's untagged enums would lose their places.

use std::fmt;

use indexmap::IndexMap;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::{At, Result};
use crate::value::Value;

#[derive(Clone, Debug)]
pub enum Tree {
    Leaf(Value),
    List(Vec<At<Tree>>),
    Table(IndexMap<String, At<Tree>>),
}

impl At<Tree> {
    pub fn leaf(&self) -> Result<&Value> {
        match &self.value {
            Tree::Leaf(Value::Float(value)) if !value.is_finite() => Err(self.place.error("expected a finite number")),
            Tree::Leaf(value) => Ok(value),
            _ => Err(self.place.error("expected a number, a string or a boolean")),
        }
    }

    /// A list's entries, or else the value alone.
    pub fn entries(&self) -> &[Self] {
        match &self.value {
            Tree::List(entries) => entries,
            _ => std::slice::from_ref(self),
        }
    }
}

impl<'de> Deserialize<'de> for Tree {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_any(TreeVisitor)
    }
}

struct TreeVisitor;

impl<'de> Visitor<'de> for TreeVisitor {
    type Value = Tree;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a 64-bit number, a string, a boolean or a list")
    }

    fn visit_bool<E>(self, value: bool) -> std::result::Result<Tree, E> {
        Ok(Tree::Leaf(Value::Bool(value)))
    }

    fn visit_i64<E>(self, value: i64) -> std::result::Result<Tree, E> {
        Ok(Tree::Leaf(Value::Int(value)))
    }

    fn visit_f64<E>(self, value: f64) -> std::result::Result<Tree, E> {
        Ok(Tree::Leaf(Value::Float(value)))
    }

    fn visit_str<E>(self, value: &str) -> std::result::Result<Tree, E> {
        Ok(Tree::Leaf(Value::Text(value.to_owned())))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, entries: A) -> std::result::Result<Tree, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(entries)).map(Tree::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> std::result::Result<Tree, A::Error> {
        IndexMap::deserialize(MapAccessDeserializer::new(entries)).map(Tree::Table)
    }
}

/// Gives a type that has `from_tree` its `Deserialize`, and the JSON Schema that follows the arrow.
macro_rules! spelt_as {
    ($type:ident => $schema:tt) => {
        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
                let tree = <$crate::spec::At<$crate::spec::tree::Tree>>::deserialize(deserializer)?;
                Self::from_tree(&tree).map_err(|error| serde::de::Error::custom(error.message()))
            }
        }

        impl schemars::JsonSchema for $type {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!($schema)
            }
        }
    };
}

pub(super) use spelt_as;
