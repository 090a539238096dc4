//! Expression mode: operators, literals, casts and member access.

use super::cursor::{Parser, ends_word, is_dash, is_name, is_quote};
use super::{Access, Binary, Error, Expr, Operator, Parsed, Unary};

/// Whether a comma builds a list here, or separates arguments.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Commas {
    Join,
    Separate,
}

/// Reads a numeric literal such as `12`, `0x1f`, `1.5GB` or `10L`.
pub fn number(text: &str) -> Option<f64> {
    let text = text.trim().to_ascii_lowercase();
    let (sign, text) = text.strip_prefix('-').map_or((1.0, text.as_str()), |rest| (-1.0, rest));
    let scaled =
        ["kb", "mb", "gb", "tb", "pb"].iter().zip(1..).find_map(|(unit, n)| Some((text.strip_suffix(unit)?, n)));
    let (digits, power) = scaled.unwrap_or((text, 0));
    let digits = digits.trim_end_matches(['l', 'u', 'n', 'y', 's']);
    let value = match digits.split_at_checked(2) {
        Some(("0x", hex)) => u64::from_str_radix(hex, 16).ok()? as f64,
        Some(("0b", binary)) => u64::from_str_radix(binary, 2).ok()? as f64,
        _ if digits.starts_with(|c: char| c.is_ascii_digit() || c == '.') => {
            digits.strip_suffix('d').unwrap_or(digits).parse().ok()?
        }
        _ => return None,
    };
    Some(sign * value * 1024f64.powi(power))
}

/// A type's name in lower case, without the namespace `System`.
pub(super) fn type_name(written: &str) -> String {
    let name = written.trim().to_lowercase();
    name.strip_prefix("system.").map(str::to_owned).unwrap_or(name)
}

impl Parser<'_> {
    /// Whether the statement ahead is an expression rather than a command.
    pub(super) fn sees_expression(&mut self) -> bool {
        let start = self.at;
        let found = match self.peek() {
            Some('$') => self.sees_variable() || self.second() == Some('('),
            Some('(' | '@' | '[' | '{' | '!' | ',' | '+') => true,
            Some(c) if is_quote(c) => true,
            Some(c) if is_dash(c) => self.unary_operator().is_some(),
            _ => self.number_literal().is_some(),
        };
        self.at = start;
        found
    }

    pub(super) fn expression(&mut self, commas: Commas) -> Parsed<Expr> {
        self.nested(|parser| {
            let condition = parser.binary(0, commas)?;
            if parser.rest().starts_with("??") || !parser.eat("?") {
                return Ok(condition);
            }
            let yes = parser.expression(commas)?;
            parser.expect(":")?;
            Ok(Expr::Ternary(Box::new([condition, yes, parser.expression(commas)?])))
        })
    }

    fn binary(&mut self, weakest: u8, commas: Commas) -> Parsed<Expr> {
        let first = self.list(commas)?;
        let mut rest = Vec::new();
        loop {
            self.skip_blanks();
            let start = self.at;
            match self.binary_operator().filter(|operator| operator.precedence() >= weakest) {
                Some(operator) => rest.push((operator, self.binary(operator.precedence() + 1, commas)?)),
                None => {
                    self.at = start;
                    return Ok(if rest.is_empty() { first } else { Expr::Binary(Box::new(first), rest) });
                }
            }
        }
    }

    fn binary_operator(&mut self) -> Option<Operator> {
        if self.sees(is_dash) && self.second().is_some_and(|c| c.is_ascii_alphabetic()) {
            self.bump().ok()?;
            return Operator::named(&self.take_while(|c| c.is_ascii_alphabetic()).to_ascii_lowercase());
        }
        if self.eat("..") {
            return Some(Binary::Range.into());
        }
        if self.rest().starts_with("*>") {
            return None;
        }
        self.symbol().filter(|_| self.peek() != Some('='))
    }

    /// An operator that can also come before `=`.
    pub(super) fn symbol(&mut self) -> Option<Operator> {
        let kind = match self.bump().ok()? {
            '+' => Binary::Add,
            '*' => Binary::Multiply,
            '/' => Binary::Divide,
            '%' => Binary::Remainder,
            '?' if self.eat("?") => Binary::Coalesce,
            c if is_dash(c) => Binary::Subtract,
            _ => return None,
        };
        Some(kind.into())
    }

    fn list(&mut self, commas: Commas) -> Parsed<Expr> {
        let mut items = vec![self.unary()?];
        self.skip_blanks();
        while commas == Commas::Join && self.eat(",") {
            items.push(self.unary()?);
            self.skip_blanks();
        }
        Ok(if items.len() == 1 { items.remove(0) } else { Expr::List(items) })
    }

    fn unary_operator(&mut self) -> Option<Unary> {
        match self.bump().ok()? {
            '!' => Some(Unary::Not),
            '+' => Some(Unary::Plus),
            c if is_dash(c) => match self.take_while(|c| c.is_ascii_alphabetic()).to_ascii_lowercase().as_str() {
                "" => Some(Unary::Negate),
                "not" => Some(Unary::Not),
                "bnot" => Some(Unary::Complement),
                "join" => Some(Unary::Join),
                "split" | "csplit" | "isplit" => Some(Unary::Split),
                _ => None,
            },
            _ => None,
        }
    }

    fn step(&mut self) -> Option<f64> {
        [("++", 1.0), ("--", -1.0)].into_iter().find(|(text, _)| self.eat(text)).map(|(_, by)| by)
    }

    pub(super) fn unary(&mut self) -> Parsed<Expr> {
        self.nested(|parser| {
            parser.skip_lines();
            if let Some(by) = parser.step() {
                return Ok(Expr::Step { target: Box::new(parser.unary()?), by, yields_old: false });
            }
            if parser.eat(",") {
                return Ok(Expr::List(vec![parser.unary()?]));
            }
            if parser.sees(|c| is_dash(c) || c == '!' || c == '+') {
                let operator = parser.unary_operator().ok_or(Error::Syntax)?;
                return Ok(Expr::Unary(operator, Box::new(parser.unary()?)));
            }
            if parser.peek() == Some('[') {
                return parser.type_or_cast();
            }
            let operand = parser.primary()?;
            let operand = parser.accesses(operand, true)?;
            parser.skip_blanks();
            match operand {
                Expr::Variable(_) | Expr::Access(..) if let Some(by) = parser.step() => {
                    Ok(Expr::Step { target: Box::new(operand), by, yields_old: true })
                }
                _ => Ok(operand),
            }
        })
    }

    fn type_or_cast(&mut self) -> Parsed<Expr> {
        let bracket = self.bracket()?;
        if bracket.arguments.is_some() {
            return self.unary();
        }
        if self.sees(|c| c == ':' || c == '.') {
            return self.accesses(Expr::Type(bracket.name), true);
        }
        self.skip_blanks();
        if self.peek() != Some(',') && self.sees_expression() {
            return Ok(Expr::Cast(bracket.name, Box::new(self.unary()?)));
        }
        Ok(Expr::Type(bracket.name))
    }

    fn number_literal(&mut self) -> Option<f64> {
        let start = self.rest();
        if !start.strip_prefix('.').unwrap_or(start).starts_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        self.take_while(|c| c.is_ascii_digit());
        if !self.rest().starts_with("..") {
            self.eat(".");
        }
        let suffix = self.take_while(|c| c.is_ascii_alphanumeric());
        if suffix.ends_with(['e', 'E']) && !suffix.starts_with(['x', 'X']) && (self.eat("-") || self.eat("+")) {
            self.take_while(|c| c.is_ascii_digit());
        }
        let ended = self.peek().is_none_or(|c| ends_word(c) || is_dash(c) || "!#%*+./<=>]?:".contains(c));
        number(&start[..start.len() - self.rest().len()]).filter(|_| ended)
    }

    pub(super) fn primary(&mut self) -> Parsed<Expr> {
        if self.eat("$(") {
            Ok(Expr::Output(self.statements_until(")")?))
        } else if self.eat("@(") {
            Ok(Expr::Array(self.statements_until(")")?))
        } else if self.eat("@{") {
            self.table()
        } else if self.peek() == Some('(') {
            Ok(Expr::Group(Box::new(self.parenthesized()?)))
        } else if self.peek() == Some('{') {
            Ok(Expr::Block(self.block()?.into()))
        } else if self.sees_variable() {
            Ok(Expr::Variable(self.variable()?))
        } else if self.sees(is_quote) {
            self.quoted()
        } else if self.peek() == Some('@') && self.second().is_some_and(is_quote) {
            self.here_string()
        } else {
            self.number_literal().map(Expr::Number).ok_or(Error::Syntax)
        }
    }

    fn table(&mut self) -> Parsed<Expr> {
        let mut entries = Vec::new();
        loop {
            self.skip_separators();
            if self.eat("}") {
                return Ok(Expr::Table(entries));
            }
            let key = match self.sees(|c| is_name(c) && !c.is_ascii_digit()) {
                true => Expr::Text(self.take_while(is_name).to_owned()),
                false => self.unary()?,
            };
            self.expect("=")?;
            entries.push((key, self.statement()?));
        }
    }

    /// Members, calls and indexes after a value. Among a command's arguments, no blank may follow the dot.
    pub(super) fn accesses(&mut self, target: Expr, blanks_allowed: bool) -> Parsed<Expr> {
        let mut accesses = Vec::new();
        loop {
            let dot = |parser: &mut Self| {
                (parser.eat(".") || parser.eat("?."))
                    && parser.peek().is_some_and(|c| c != '.' && (blanks_allowed || !c.is_whitespace()))
            };
            if self.eat("[") || self.eat("?[") {
                accesses.push(Access::Index(self.expression(Commas::Join)?));
                self.expect("]")?;
            } else if self.eat("::") {
                accesses.push(self.member(true)?);
            } else if self.attempt(dot) {
                accesses.push(self.member(false)?);
            } else {
                return Ok(if accesses.is_empty() { target } else { Expr::Access(Box::new(target), accesses) });
            }
        }
    }

    fn member(&mut self, is_static: bool) -> Parsed<Access> {
        self.skip_lines();
        let name = match self.take_while(is_name) {
            "" => self.primary()?,
            name => Expr::Text(name.to_owned()),
        };
        // Type arguments, as in `.Cast[string]()`.
        self.attempt(|parser| {
            parser.eat("[")
                && parser.sees(char::is_alphabetic)
                && !parser.take_while(|c| is_name(c) || ".,[] ".contains(c)).is_empty()
                && parser.peek() == Some('(')
        });
        let arguments = if self.eat("(") {
            Some(self.comma_separated(|parser| parser.expression(Commas::Separate))?)
        } else if self.peek() == Some('{') {
            Some(vec![self.primary()?])
        } else {
            None
        };
        Ok(Access::Member { name, is_static, arguments })
    }
}
