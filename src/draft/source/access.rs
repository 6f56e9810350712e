//! Whether a function reads or writes what a pointer points to.

use super::expr::called_name;
use super::tree::Node;

#[derive(Clone, Debug, PartialEq)]
pub enum Use {
    Read,
    Write,
    /// Updated by an atomic function.
    Accumulate,
    /// Handed to a function, as the argument in this place.
    Pass(String, usize),
}

/// The uses of a pointer, and of the pointers that are derived from it.
pub fn uses(pointer: &str, body: Node) -> Vec<Use> {
    let (mut names, mut uses) = (vec![pointer], Vec::new());
    for node in body.all("identifier") {
        if names.contains(&node.text()) {
            follow(node, &mut names, &mut uses);
        }
    }
    uses
}

/// Climbs from a pointer's name to the expression that decides what becomes of it.
fn follow<'a>(mut node: Node<'a>, names: &mut Vec<&'a str>, uses: &mut Vec<Use>) {
    let mut is_element = false;
    while let Some(mut parent) = node.parent() {
        let operator = parent.field_text("operator");
        match (parent.kind(), is_element) {
            ("subscript_expression", _) => is_element = true,
            ("pointer_expression", _) => is_element = operator == "*",
            ("field_expression", _) => is_element |= operator == "->",
            ("parenthesized_expression", _) | ("cast_expression" | "binary_expression", false) => {}
            ("update_expression" | "conditional_expression", false) => {}
            ("assignment_expression", true) if node.is_field_of(parent, "left") => {
                uses.extend((operator != "=").then_some(Use::Read));
                return uses.push(Use::Write);
            }
            ("update_expression", true) => return uses.extend([Use::Read, Use::Write]),
            (_, true) => return uses.push(Use::Read),
            ("init_declarator" | "assignment_expression", false) => {
                let target = parent.field("declarator").or(parent.field("left"));
                return names.extend(target.and_then(|target| target.all("identifier").next()).map(Node::text));
            }
            ("argument_list", false) => {
                let Some(call) = parent.parent() else { return };
                let name = call.field("function").map_or("", called_name);
                if !name.ends_with("_cast") {
                    let place = parent.children().iter().position(|argument| argument.bytes() == node.bytes());
                    return uses.push(by_function(name, place.unwrap_or(0)));
                }
                parent = call;
            }
            _ => return,
        }
        node = parent;
    }
}

fn by_function(name: &str, place: usize) -> Use {
    match name {
        _ if name.starts_with("atomic") => Use::Accumulate,
        _ if name.starts_with("__st") || name.starts_with("store") => Use::Write,
        _ if name.starts_with("__ld") || name.starts_with("load") => Use::Read,
        _ => Use::Pass(name.into(), place),
    }
}
