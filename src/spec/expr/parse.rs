//! Text to a tree, by precedence climbing.

use strum::VariantNames;

use super::Node;
use super::eval::FUNCTIONS;
use crate::array::DType;
use crate::suggest::suggest;
use crate::value::Value;

const MAX_DEPTH: usize = 64;

/// From the loosest to the tightest.
const LEVELS: &[&[&str]] = &[
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<=", ">=", "<", ">"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

type Parsed<T = Node> = Result<T, String>;

pub fn parse(text: &str) -> Parsed {
    let mut parser = Parser { rest: text.trim(), depth: 0 };
    let node = parser.choice()?;
    if parser.rest.is_empty() { Ok(node) } else { Err(parser.unexpected()) }
}

pub fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest.trim_start();
        taken
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.starts_with(token) && !self.take(token.len()).is_empty()
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(format!("{}: expected `{token}`", self.unexpected())) }
    }

    fn unexpected(&self) -> String {
        match self.rest.split_whitespace().next() {
            Some(word) => format!("unexpected `{word:.20}` in the expression"),
            None => "the expression ends too soon".to_owned(),
        }
    }

    fn nested(&mut self, rule: fn(&mut Self) -> Parsed) -> Parsed {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(format!("the expression is nested deeper than the limit of {MAX_DEPTH}"));
        }
        rule(self).inspect(|_| self.depth -= 1)
    }

    fn choice(&mut self) -> Parsed {
        let condition = self.chain(0)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let then = self.nested(Self::choice)?;
        self.expect(":")?;
        Ok(Node::Choice(Box::new([condition, then, self.nested(Self::choice)?])))
    }

    fn chain(&mut self, level: usize) -> Parsed {
        let Some(operators) = LEVELS.get(level) else { return self.unary() };
        let (first, mut rest) = (self.chain(level + 1)?, Vec::new());
        while let Some(operator) = self.next_operator().filter(|operator| operators.contains(operator)) {
            self.take(operator.len());
            rest.push((operator, self.chain(level + 1)?));
        }
        Ok(if rest.is_empty() { first } else { Node::Chain(Box::new(first), rest) })
    }

    fn next_operator(&self) -> Option<&'static str> {
        let operators = LEVELS.iter().copied().flatten().copied();
        operators.filter(|operator| self.rest.starts_with(operator)).max_by_key(|operator| operator.len())
    }

    fn unary(&mut self) -> Parsed {
        match ["-", "+", "!", "~"].into_iter().find(|operator| self.eat(operator)) {
            Some(operator) => Ok(Node::Unary(operator, Box::new(self.nested(Self::unary)?))),
            None => self.primary(),
        }
    }

    fn primary(&mut self) -> Parsed {
        match self.rest.chars().next() {
            Some('(') => {
                self.take(1);
                let inside = self.nested(Self::choice)?;
                self.expect(")").map(|()| inside)
            }
            Some(quote @ ('\'' | '"')) => {
                let length = self.rest[1..].find(quote).ok_or("a quote in the expression is never closed")?;
                Ok(Node::Literal(Value::Text(self.take(length + 2)[1..=length].to_owned())))
            }
            Some('0'..='9' | '.') => self.number().map(Node::Literal),
            Some(first) if is_name_part(first) => self.name(),
            _ => Err(self.unexpected()),
        }
    }

    fn number(&mut self) -> Parsed<Value> {
        let hex = self.rest.starts_with("0x");
        let in_exponent = |at: usize| !hex && self.rest[..at].ends_with(['e', 'E']);
        let belongs = |at, part| is_name_part(part) || part == '.' || (matches!(part, '+' | '-') && in_exponent(at));
        let end = self.rest.char_indices().find(|&(at, part)| !belongs(at, part));
        let written = self.take(end.map_or(self.rest.len(), |(at, _)| at));
        let text = written.replace('_', "");
        let (digits, radix) = if hex { (&text[2..], 16) } else { (&*text, 10) };
        let whole = digits.trim_end_matches(['u', 'U', 'l', 'L']);
        if !whole.is_empty() && whole.chars().all(|digit| digit.is_digit(radix)) {
            let overflow = |_| format!("`{written:.30}` overflows a 64-bit integer");
            return i64::from_str_radix(whole, radix).map(Value::Int).map_err(overflow);
        }
        let float = text.trim_end_matches('f').parse().ok().filter(|float: &f64| float.is_finite());
        float.map(Value::Float).ok_or_else(|| format!("`{written:.30}` is not a number"))
    }

    fn name(&mut self) -> Parsed {
        let name = self.take(self.rest.find(|part| !is_name_part(part)).unwrap_or(self.rest.len()));
        if !self.eat("(") {
            return Ok(name
                .parse()
                .map_or_else(|_| Node::Name(name.to_owned()), |flag| Node::Literal(Value::Bool(flag))));
        }
        let known = || FUNCTIONS.iter().cloned().chain(DType::VARIANTS.iter().map(|&cast| (cast, 1..=1)));
        let unknown = || format!("unknown function `{name}`: {}", suggest(name, known().map(|(name, _)| name)));
        let (_, arity) = known().find(|(known, _)| *known == name).ok_or_else(unknown)?;
        let mut args = vec![self.nested(Self::choice)?];
        while self.eat(",") {
            args.push(self.nested(Self::choice)?);
        }
        self.expect(")")?;
        if !arity.contains(&args.len()) {
            return Err(format!("`{name}` takes {} argument(s), not {}", arity.start(), args.len()));
        }
        Ok(Node::Call(name.to_owned(), args))
    }
}
