//! PTX text to its variables, functions and instructions.

use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;

#[derive(Debug, Default)]
pub struct Module<'a> {
    pub functions: IndexMap<&'a str, Function<'a>>,
    pub variables: IndexMap<&'a str, Variable<'a>>,
}

#[derive(Debug)]
pub struct Variable<'a> {
    /// `global`, `const`, `shared` or `local`.
    pub space: &'a str,
    /// What follows the `=`.
    pub initial: &'a str,
}

#[derive(Debug)]
pub struct Function<'a> {
    pub is_entry: bool,
    pub parameters: Vec<&'a str>,
    pub result: Option<&'a str>,
    pub body: Vec<Instruction<'a>>,
}

#[derive(Debug)]
pub struct Instruction<'a> {
    /// The opcode and its modifiers, such as `ld`, `global`, `f32`.
    pub parts: Vec<&'a str>,
    pub operands: &'a str,
}

/// Leaves out comments, and the directives that end without a semicolon.
pub fn clean(ptx: &str) -> String {
    static NOISE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?m)//.*|/\*(?s:.*?)\*/|^[ \t]*\.(?:loc|file|version|target|address_size)[ \t].*|^[ \t]*\.section(?s:.*)"#).unwrap()
    });
    NOISE.replace_all(ptx, "").into_owned()
}

/// The registers, variables and labels in some text.
pub fn names(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    let words = text.split(|part: char| !(part.is_ascii_alphanumeric() || matches!(part, '_' | '$' | '%' | '.')));
    words.filter(|word| word.starts_with(|first: char| !first.is_ascii_digit() && first != '.'))
}

impl<'a> Module<'a> {
    /// Of text that has been through `clean`.
    pub fn parse(mut text: &'a str) -> Self {
        let mut module = Self::default();
        while let Some(end) = text.find([';', '{', '=']) {
            let (head, rest) = text.split_at(end);
            let length = if rest.starts_with('{') {
                block_length(rest)
            } else {
                rest.find(';').map_or(rest.len(), |end| end + 1)
            };
            match rest.starts_with('{') {
                true => module.add_function(head, &rest[..length]),
                false => module.add_variable(&text[..end + length]),
            }
            text = &rest[length..];
        }
        module
    }

    fn add_variable(&mut self, declaration: &'a str) {
        let (head, initial) = declaration.split_once('=').unwrap_or((declaration, ""));
        let mut directives = head.split_whitespace().filter_map(|word| word.strip_prefix('.'));
        let space =
            directives.find(|word| ["global", "const", "shared", "local", "func", "entry", "param"].contains(word));
        if let (Some(space @ ("global" | "const" | "shared" | "local")), Some(name)) = (space, names(head).next_back())
        {
            self.variables.insert(name, Variable { space, initial });
        }
    }

    fn add_function(&mut self, head: &'a str, body: &'a str) {
        // A result stands in brackets before the name.
        let has_result = head.split_once('(').is_some_and(|(before, _)| names(before).next().is_none());
        let mut words = names(head);
        let result = if has_result { words.next() } else { None };
        let Some(name) = words.next() else { return };
        let mut function =
            Function { is_entry: head.contains(".entry"), parameters: words.collect(), result, body: Vec::new() };
        for statement in body.split(';').map(without_prefixes).filter(|statement| !statement.is_empty()) {
            if statement.starts_with('.') {
                self.add_variable(statement);
            } else {
                let end = statement.find(|part: char| part.is_whitespace() || "{[(%".contains(part));
                let (opcode, operands) = statement.split_at(end.unwrap_or(statement.len()));
                function.body.push(Instruction { parts: opcode.split('.').collect(), operands: operands.trim() });
            }
        }
        self.functions.insert(name, function);
    }
}

fn block_length(text: &str) -> usize {
    let mut depth = 0;
    let closes = |byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth == 0
    };
    text.bytes().position(closes).map_or(text.len(), |end| end + 1)
}

/// Takes scope braces, labels and a predicate off the front of a statement.
fn without_prefixes(mut statement: &str) -> &str {
    loop {
        statement = statement.trim_start_matches(|part: char| part.is_whitespace() || matches!(part, '{' | '}'));
        let word = statement.split_whitespace().next().unwrap_or_default();
        match statement.split_once(':') {
            _ if word.starts_with('@') => statement = &statement[word.len()..],
            Some((label, rest)) if names(label).next() == Some(label.trim_end()) && !label.contains('.') => {
                statement = rest
            }
            _ => return statement,
        }
    }
}

impl<'a> Instruction<'a> {
    pub fn opcode(&self) -> &'a str {
        self.parts[0]
    }

    pub fn has(&self, part: &str) -> bool {
        self.parts.contains(&part)
    }

    /// The state spaces that it names, in order.
    pub fn spaces(&self) -> impl Iterator<Item = &'a str> {
        let spaces = self.parts.iter().filter_map(|part| part.split("::").next());
        spaces.filter(|part| ["global", "const", "shared", "local", "param"].contains(part))
    }

    /// What stands in each pair of square brackets.
    pub fn addresses(&self) -> impl Iterator<Item = &'a str> {
        self.operands.split(['[', ']']).skip(1).step_by(2)
    }

    /// The first operand, and the rest.
    pub fn split(&self) -> (&'a str, &'a str) {
        let after = if self.operands.starts_with('{') { self.operands.find('}').unwrap_or(0) } else { 0 };
        self.operands.split_at(self.operands[after..].find(',').map_or(self.operands.len(), |comma| after + comma))
    }

    /// The bytes in one element of its type.
    pub fn element_size(&self) -> usize {
        let bits = |part: &&str| part.strip_prefix(['b', 'u', 's', 'f'])?.parse::<usize>().ok();
        self.parts.iter().rev().find_map(bits).map_or(4, |bits| bits / 8)
    }

    /// The alignment that its address needs.
    pub fn alignment(&self) -> usize {
        let lanes = self.parts.iter().find_map(|part| part.strip_prefix('v')?.parse().ok());
        match self.opcode() {
            "wmma" => 32,
            "cp" => self
                .operands
                .split(',')
                .nth(2)
                .and_then(|size| size.trim().parse().ok())
                .filter(|_| !self.has("bulk"))
                .unwrap_or(16),
            _ => self.element_size() * lanes.unwrap_or(1),
        }
    }

    /// Its reads and writes of memory that is, or may be, outside the multiprocessor.
    pub fn transfer(&self) -> Option<Transfer<'a>> {
        let (reads, writes) = match (self.opcode(), self.parts.get(1).copied()) {
            ("ld" | "ldu" | "tex" | "tld4" | "suld", _) | ("wmma", Some("load")) | ("multimem", Some("ld_reduce")) => {
                (true, false)
            }
            ("st" | "sust", _) | ("wmma", Some("store")) | ("multimem", Some("st")) => (false, true),
            ("atom" | "red" | "sured" | "multimem", _) => (true, true),
            ("cp", _) if !self.has("prefetch") => {
                let side = self.spaces().position(|space| space == "global")?;
                let reads = side == 1 || self.has("reduce");
                return Some(Transfer {
                    reads,
                    writes: side == 0,
                    generic: false,
                    address: self.addresses().nth(side)?,
                });
            }
            _ => return None,
        };
        let space = self.spaces().next();
        let outside = matches!(space, None | Some("global" | "const"));
        self.addresses().next().filter(|_| outside).map(|address| Transfer {
            reads,
            writes,
            generic: space.is_none(),
            address,
        })
    }
}

pub struct Transfer<'a> {
    pub reads: bool,
    pub writes: bool,
    /// Whether only the address says which memory it is.
    pub generic: bool,
    pub address: &'a str,
}
