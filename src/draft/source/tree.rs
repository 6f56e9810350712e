//! A syntax tree's nodes, together with their text.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// Attributes that the grammar does not know, and a draft does not need.
static ATTRIBUTES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\b__(align|cluster_dims|maxnreg)__ *\([^\n()]*(\([^\n()]*\))?[^\n()]*\)|\b__grid_constant__\b")
        .expect("a valid pattern")
});

/// Deeper code is passed over, so that what recurses over nodes cannot overflow the stack.
pub const MAX_DEPTH: usize = 200;

pub struct Tree {
    text: String,
    tree: tree_sitter::Tree,
}

impl Tree {
    /// Never fails: what cannot be parsed becomes an error node, and the rest is kept.
    pub fn parse(text: &str) -> Self {
        let text = ATTRIBUTES.replace_all(text, " ").replace("\r\n", "\n").replace('\r', "\n");
        let mut parser = tree_sitter::Parser::new();
        parser.set_language(&tree_sitter_cuda::LANGUAGE.into()).expect("the grammar suits this tree-sitter");
        let tree = parser.parse(&text, None).expect("a language is set");
        Self { text, tree }
    }

    pub fn root(&self) -> Node<'_> {
        Node { node: self.tree.root_node(), source: &self.text }
    }
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    node: tree_sitter::Node<'a>,
    source: &'a str,
}

impl<'a> Node<'a> {
    fn with(self, node: tree_sitter::Node<'a>) -> Self {
        Self { node, ..self }
    }

    pub fn kind(self) -> &'a str {
        self.node.kind()
    }

    pub fn bytes(self) -> Range<usize> {
        self.node.byte_range()
    }

    pub fn text(self) -> &'a str {
        &self.source[self.bytes()]
    }

    pub fn line(self) -> usize {
        self.node.start_position().row + 1
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.node.child_by_field_name(name).map(|node| self.with(node))
    }

    /// Empty where there is no such field.
    pub fn field_text(self, name: &str) -> &'a str {
        self.field(name).map_or("", Self::text)
    }

    pub fn fields(self, name: &str) -> Vec<Self> {
        self.node.children_by_field_name(name, &mut self.node.walk()).map(|node| self.with(node)).collect()
    }

    pub fn is_field_of(self, parent: Self, name: &str) -> bool {
        parent.field(name).is_some_and(|child| child.node == self.node)
    }

    pub fn has_keyword(self, keyword: &str) -> bool {
        self.node.children(&mut self.node.walk()).any(|child| self.with(child).text() == keyword)
    }

    /// Without punctuation and comments.
    pub fn children(self) -> Vec<Self> {
        let cursor = &mut self.node.walk();
        self.node.named_children(cursor).filter(|node| node.kind() != "comment").map(|node| self.with(node)).collect()
    }

    pub fn child(self, kind: &str) -> Option<Self> {
        self.children().into_iter().find(|child| child.kind() == kind)
    }

    pub fn parent(self) -> Option<Self> {
        self.node.parent().map(|node| self.with(node))
    }

    /// From the parent outwards.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    /// In the order of the text, itself first, and not looking inside nodes of the kind `opaque`.
    pub fn descendants(self, opaque: &'a str) -> impl Iterator<Item = Self> {
        let mut pending = vec![(self, 0)];
        std::iter::from_fn(move || {
            let (node, depth) = pending.pop()?;
            if node.kind() != opaque && depth < MAX_DEPTH {
                pending.extend(node.children().into_iter().rev().map(|child| (child, depth + 1)));
            }
            Some(node)
        })
    }

    pub fn all(self, kind: &'a str) -> impl Iterator<Item = Self> {
        self.descendants("").filter(move |node| node.kind() == kind)
    }
}
