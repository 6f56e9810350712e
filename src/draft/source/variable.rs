//! What a declaration declares.

use std::ops::Range;

use super::expr::Expr;
use super::tree::Node;

#[derive(Clone, Debug, Default)]
pub struct Variable {
    pub name: String,
    /// Without qualifiers and stars. `typename` for a template's type parameter.
    pub type_name: String,
    pub pointers: usize,
    /// Of a pointer, whether what it points to is.
    pub is_const: bool,
    pub sizes: Vec<Expr>,
    pub value: Option<Expr>,
    /// The bytes of the file in which a local variable can be named.
    pub visible: Range<usize>,
}

impl Variable {
    /// The variables of a declaration, a parameter, a field, a typedef or a range-based loop.
    pub fn declared_by(node: Node) -> Vec<Self> {
        let is_type = node.kind().ends_with("type_parameter_declaration");
        let block = std::iter::once(node)
            .chain(node.ancestors())
            .find(|node| matches!(node.kind(), "compound_statement" | "for_statement" | "for_range_loop"));
        let base = Self {
            name: node.child("type_identifier").filter(|_| is_type).map_or("", Node::text).into(),
            type_name: if is_type { "typename" } else { node.field_text("type") }.into(),
            is_const: node.has_keyword("const"),
            value: (node.field("default_value").map(Expr::of))
                .or(node.field("default_type").map(|default| Expr::Name(default.text().into())))
                .or(node.field("right").map(|range| Expr::Element(Box::new(Expr::of(range))))),
            visible: 0..block.map_or(usize::MAX, |block| block.bytes().end),
            ..Self::default()
        };
        match node.fields("declarator") {
            none if none.is_empty() => vec![base],
            declarators => declarators.into_iter().map(|declarator| base.clone().with(declarator)).collect(),
        }
    }

    fn with(mut self, declarator: Node) -> Self {
        self.visible.start = declarator.bytes().end;
        let inner = |node: &_| Node::field(*node, "declarator").or_else(|| Node::child(*node, "identifier"));
        for node in std::iter::successors(Some(declarator), inner) {
            match node.kind() {
                "init_declarator" => self.value = node.field("value").map(Expr::of),
                "function_declarator" => self.value = node.field("parameters").map(Expr::of),
                "pointer_declarator" | "abstract_pointer_declarator" => self.pointers += 1,
                "array_declarator" => self.sizes.insert(0, node.field("size").map_or(Expr::Unknown, Expr::of)),
                "identifier" | "field_identifier" | "type_identifier" | "primitive_type" => {
                    self.name = node.text().into();
                }
                _ => {}
            }
        }
        self
    }

    /// The variables of a list of parameters or fields. One with no name is called by its place.
    pub fn list(node: Option<Node>) -> Vec<Self> {
        let items = node.into_iter().flat_map(Node::children).filter(|item| item.kind().ends_with("_declaration"));
        let is_data = |item: &Node| item.text() != "void" && item.child("function_declarator").is_none();
        let mut variables: Vec<_> = items.filter(is_data).flat_map(Self::declared_by).collect();
        for (place, variable) in variables.iter_mut().enumerate().filter(|(_, variable)| variable.name.is_empty()) {
            variable.name = format!("arg{place}");
        }
        variables
    }

    /// As a parameter, an array is a pointer too.
    pub fn is_pointer(&self) -> bool {
        self.pointers > 0 || !self.sizes.is_empty()
    }

    pub fn is_type(&self) -> bool {
        self.type_name == "typename"
    }
}
