//! Counts of machine instructions, from nvdisasm's listing.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use crate::journal::Instructions;
use crate::toolkit::Tool;

/// By mangled name. `None` with no disassembler, or one that is too old for the card.
pub fn disassemble(cubin: &Path) -> Option<BTreeMap<String, Instructions>> {
    let output = Command::new(Tool::Nvdisasm.find()?).arg("-c").arg(cubin).output().ok()?;
    output.status.success().then(|| count(&String::from_utf8_lossy(&output.stdout)))
}

fn count(listing: &str) -> BTreeMap<String, Instructions> {
    let section = |text: &str| {
        let (name, body) = text.split_once(':')?;
        let statements = body.lines().filter_map(|line| line.trim_start().strip_prefix("/*")?.split_once("*/"));
        let words =
            statements.filter_map(|(_, statement)| statement.split_whitespace().find(|word| !word.starts_with('@')));
        let mut opcodes: Vec<_> =
            words.filter_map(|word| word.split(['.', ';']).next()).filter(|&one| one != "NOP").collect();
        // Every function ends with a branch to itself that is never reached.
        opcodes.pop_if(|last| *last == "BRA");
        let among = |kinds: &[&str]| opcodes.iter().filter(|opcode| kinds.contains(opcode)).count() as u32;
        let counts = Instructions {
            sass: true,
            total: opcodes.len() as u32,
            global_loads: among(&["LDG", "LD", "LDGSTS", "UTMALDG"]),
            global_stores: among(&["STG", "ST", "ATOMG", "ATOM", "RED", "REDG", "UTMASTG"]),
            fp32: among(&["FADD", "FMUL", "FFMA"]),
            fp64: among(&["DADD", "DMUL", "DFMA"]),
            special: among(&["MUFU"]),
            tensor: opcodes.iter().filter(|opcode| opcode.ends_with("MMA")).count() as u32,
        };
        Some((name.to_owned(), counts))
    };
    listing.split("\n.text.").skip(1).filter_map(section).collect()
}
