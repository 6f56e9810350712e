//! A function's signature, its local variables and the calls that it makes.

use std::collections::BTreeSet;

use super::access::{self, Use};
use super::expr::{Expr, called_name};
use super::tree::Node;
use super::variable::Variable;

#[derive(Debug)]
pub struct Function {
    pub name: String,
    /// Such as `a::b::`.
    pub namespace: String,
    pub is_kernel: bool,
    pub file: String,
    pub line: usize,
    pub signature: String,
    pub templates: Vec<Variable>,
    pub parameters: Vec<Variable>,
    /// For each parameter.
    pub uses: Vec<Vec<Use>>,
    /// With what is assigned to members, under names such as `grid.x`.
    pub locals: Vec<Variable>,
    pub calls: Vec<Call>,
    /// Every word in it.
    pub mentions: BTreeSet<String>,
    pub has_dynamic_shared: bool,
    pub is_two_dimensional: bool,
}

#[derive(Debug, Default)]
pub struct Call {
    pub name: String,
    pub templates: Vec<Expr>,
    /// What stands between `<<<` and `>>>`; empty for a plain call.
    pub launch: Vec<Expr>,
    pub arguments: Vec<Expr>,
    /// The byte where it starts.
    pub at: usize,
}

impl Function {
    pub fn of(node: Node, file: &str) -> Option<Self> {
        let (declarator, body) = (node.field("declarator")?.all("function_declarator").next()?, node.field("body")?);
        let template = node.parent().filter(|parent| parent.kind() == "template_declaration");
        let namespaces = node.ancestors().filter(|outer| outer.kind() == "namespace_definition");
        let parameters = Variable::list(declarator.field("parameters"));
        let name = called_name(declarator.field("declarator")?);
        let signature =
            [template.map_or("", |template| template.field_text("parameters")), declarator.field_text("parameters")];
        Some(Self {
            name: name.into(),
            namespace: namespaces
                .filter_map(|outer| outer.field("name"))
                .fold(String::new(), |inner, outer| format!("{}::{inner}", outer.text())),
            is_kernel: node.has_keyword("__global__"),
            file: file.into(),
            line: node.line(),
            signature: itertools::join(signature.concat().split_whitespace(), " "),
            templates: Variable::list(template.and_then(|template| template.field("parameters"))),
            uses: parameters.iter().map(|parameter| access::uses(&parameter.name, body)).collect(),
            parameters,
            locals: locals(body),
            calls: body.all("call_expression").filter_map(Call::of).collect(),
            mentions: mentions(node.text()),
            is_two_dimensional: ["blockIdx.y", "threadIdx.y"].iter().any(|index| body.text().contains(index)),
            has_dynamic_shared: body
                .all("declaration")
                .any(|local| local.has_keyword("extern") && local.has_keyword("__shared__")),
        })
    }
}

pub fn mentions(text: &str) -> BTreeSet<String> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').map(str::to_owned).collect()
}

/// A variable that is declared without a value takes the first that is assigned to it.
fn locals(body: Node) -> Vec<Variable> {
    let mut locals = Vec::<Variable>::new();
    for node in body.descendants("") {
        match node.kind() {
            "declaration" | "for_range_loop" => locals.extend(Variable::declared_by(node)),
            "assignment_expression" if node.field_text("operator") == "=" => {
                let (name, value) = (node.field_text("left"), node.field("right").map(Expr::of));
                match locals.iter_mut().rfind(|local| local.name == name) {
                    Some(local) => local.value = local.value.take().or(value),
                    None if name.contains('.') => {
                        let visible = node.bytes().end..body.bytes().end;
                        locals.push(Variable { name: name.into(), value, visible, ..Variable::default() });
                    }
                    None => {}
                }
            }
            _ => {}
        }
    }
    locals
}

impl Call {
    fn of(node: Node) -> Option<Self> {
        let function = node.field("function")?;
        let list = |node: Option<Node>| node.into_iter().flat_map(Node::children).map(Expr::of).collect::<Vec<_>>();
        let mut templates = list(function.all("template_argument_list").last());
        // `switch (threads) { case 256: kernel<256>...` is how a value becomes a template's argument.
        if let Some(case) = node.ancestors().find(|outer| outer.kind() == "case_statement")
            && let Some(label) = case.field("value").map(Expr::of)
            && let Some(subject) = case.ancestors().find_map(|outer| outer.field("condition")?.field("value"))
            && label.constant().is_some_and(|label| label > 1)
        {
            templates.iter_mut().filter(|argument| **argument == label).for_each(|it| *it = Expr::of(subject));
        }
        Some(Self {
            name: called_name(function).into(),
            templates,
            launch: list(node.child("kernel_call_syntax")),
            arguments: list(node.field("arguments")),
            at: node.bytes().start,
        })
    }
}
