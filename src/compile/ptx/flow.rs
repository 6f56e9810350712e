//! Where the address of each access can come from. Control flow is ignored, so an origin is possible, not certain.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::syntax::{Function, Instruction, Module, names};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Origin {
    /// The bytes at this offset of a kernel's parameter, or at any.
    Parameter(usize, Option<usize>),
    /// A `__device__` or `__constant__` variable.
    Variable(String),
    /// Local or shared memory.
    OnChip,
    /// A pointer that was read from memory.
    Loaded,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Access {
    pub reads: bool,
    pub writes: bool,
    pub generic: bool,
    pub alignment: usize,
    pub origins: BTreeSet<Origin>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Node<'a> {
    /// A function, a name in it, and for the parameters of a call, which call.
    Name(usize, &'a str, usize),
    /// All memory, as one cell.
    Memory,
}

#[derive(Default)]
struct Graph<'a> {
    edges: HashMap<Node<'a>, Vec<Node<'a>>>,
    seeds: Vec<(Node<'a>, Origin)>,
}

/// The functions that an instruction calls. A call through a pointer may reach any.
pub fn callees(module: &Module, instruction: &Instruction) -> Vec<usize> {
    if instruction.opcode() != "call" {
        return Vec::new();
    }
    match call_parts(instruction).1 {
        target if target.starts_with('%') => {
            (0..module.functions.len()).filter(|&one| !module.functions[one].is_entry).collect()
        }
        target => module.functions.get_index_of(target).into_iter().collect(),
    }
}

/// The result, the target and the arguments.
fn call_parts<'a>(call: &Instruction<'a>) -> (Option<&'a str>, &'a str, Vec<&'a str>) {
    let mut words = names(call.operands);
    let result = if call.operands.starts_with('(') { words.next() } else { None };
    (result, words.next().unwrap_or_default(), words.collect())
}

/// `functions` is a kernel, then all that it can call.
pub fn accesses(module: &Module, functions: &[usize]) -> BTreeSet<Access> {
    let mut graph = Graph { seeds: vec![(Node::Memory, Origin::Loaded)], ..Graph::default() };
    for &function in functions {
        let mut calls = 0;
        for instruction in &module.functions[function].body {
            graph.add(module, function, &mut calls, instruction);
        }
    }
    let origins = graph.spread();
    let access = |function: usize, instruction: &Instruction| {
        let transfer = instruction.transfer()?;
        let found = names(transfer.address).filter_map(|name| origins.get(&Node::Name(function, name, 0)));
        let (origins, alignment) = (found.flatten().cloned().collect(), instruction.alignment());
        Some(Access { reads: transfer.reads, writes: transfer.writes, generic: transfer.generic, alignment, origins })
    };
    let bodies =
        functions.iter().flat_map(|&function| module.functions[function].body.iter().map(move |one| (function, one)));
    bodies.filter_map(|(function, instruction)| access(function, instruction)).collect()
}

impl<'a> Graph<'a> {
    fn add(&mut self, module: &'a Module<'a>, function: usize, calls: &mut usize, instruction: &'a Instruction<'a>) {
        let of_call = |name: &str| name.starts_with("param") || name.starts_with("retval");
        let node = |name: &'a str, call: usize| Node::Name(function, name, if of_call(name) { call } else { 0 });
        let nodes = |text: &'a str| names(text).map(|name| node(name, *calls)).collect::<Vec<_>>();
        let (own, (first, rest)) = (&module.functions[function], instruction.split());
        let in_parameters = instruction.spaces().next() == Some("param");

        if let ("ld", true, Some((parameter, offset))) =
            (instruction.opcode(), in_parameters, kernel_parameter(own, rest))
        {
            let origin = |lane: usize| Origin::Parameter(parameter, Some(offset + lane * instruction.element_size()));
            self.seeds.extend(nodes(first).into_iter().enumerate().map(|(lane, node)| (node, origin(lane))));
            return;
        }
        for name in names(instruction.operands) {
            match (module.variables.get(name).map(|variable| variable.space), kernel_parameter(own, name)) {
                (Some("global" | "const"), _) => self.seeds.push((node(name, 0), Origin::Variable(name.to_owned()))),
                (Some(_), _) => self.seeds.push((node(name, 0), Origin::OnChip)),
                // With its address taken, a pointer in it may be read like any other in memory.
                (_, Some((parameter, _))) => {
                    self.seeds
                        .extend([node(name, 0), Node::Memory].map(|node| (node, Origin::Parameter(parameter, None))));
                }
                _ => {}
            }
        }
        match instruction.opcode() {
            "call" => {
                let (result, _, args) = call_parts(instruction);
                for callee in callees(module, instruction) {
                    let Function { parameters, result: returned, .. } = &module.functions[callee];
                    for (arg, parameter) in args.iter().zip(parameters) {
                        self.join(&[node(arg, *calls)], &[Node::Name(callee, parameter, 0)]);
                    }
                    if let (Some(result), Some(returned)) = (result, returned) {
                        self.join(&[Node::Name(callee, returned, 0)], &[node(result, *calls + 1)]);
                    }
                }
                *calls += 1;
            }
            "st" if !in_parameters => self.join(&nodes(rest), &[Node::Memory]),
            "ld" | "ldu" | "atom" if !in_parameters => {
                if instruction.element_size() >= 8 && !instruction.has("f64") {
                    self.join(&[Node::Memory], &nodes(first));
                }
            }
            // What has no result and starts with an address.
            _ if first.starts_with('[') && !in_parameters => {}
            _ => self.join(&nodes(rest), &nodes(first)),
        }
    }

    fn join(&mut self, from: &[Node<'a>], to: &[Node<'a>]) {
        from.iter().for_each(|&source| self.edges.entry(source).or_default().extend(to));
    }

    fn spread(self) -> HashMap<Node<'a>, BTreeSet<Origin>> {
        let (mut origins, mut pending) = (HashMap::<_, BTreeSet<_>>::new(), self.seeds);
        while let Some((node, origin)) = pending.pop() {
            if origins.entry(node).or_default().insert(origin.clone()) {
                pending.extend(self.edges.get(&node).into_iter().flatten().map(|&next| (next, origin.clone())));
            }
        }
        origins
    }
}

/// Which of a kernel's parameters an operand names, and the offset that it adds.
fn kernel_parameter(function: &Function, operand: &str) -> Option<(usize, usize)> {
    let name = names(operand).next().filter(|_| function.is_entry)?;
    let offset = operand.split_once('+').and_then(|(_, offset)| offset.trim_end_matches([']', ' ']).parse().ok());
    Some((function.parameters.iter().position(|parameter| *parameter == name)?, offset.unwrap_or(0)))
}
