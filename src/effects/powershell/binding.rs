//! Matching arguments to parameters, by name, by abbreviation and by position.

use super::shell::{Flow, Stop};
use super::syntax::Block;
use super::value::Value;

/// An evaluated argument.
#[derive(Clone, Debug)]
pub enum Given {
    Named(String, Option<Value>),
    /// The flag says that a native program on Unix gets it with `~` and wildcards expanded.
    Value(Value, bool),
    Verbatim(String),
}

/// What every cmdlet and advanced function takes.
const COMMON: &str = "whatif|wi confirm|cf verbose|vb debug|db erroraction|ea= warningaction|wa= \
    informationaction|infa= progressaction|proga= errorvariable|ev= warningvariable|wv= informationvariable|iv= \
    outvariable|ov= outbuffer|ob= pipelinevariable|pv= usetransaction|usetx";

/// An abbreviation that fits parameters of several tiers means the one in the first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tier {
    Own,
    Provider,
    Common,
}

struct Parameter<'a> {
    /// Its name, then its aliases.
    names: Vec<&'a str>,
    takes_value: bool,
    position: Option<usize>,
    tier: Tier,
}

pub struct Signature<'a> {
    parameters: Vec<Parameter<'a>>,
    /// Arguments that fit no parameter are kept, rather than failing the command.
    is_open: bool,
}

/// Arguments under the full names of their parameters, in lower case.
#[derive(Clone, Debug, Default)]
pub struct Bound {
    pub named: Vec<(String, Value)>,
    pub rest: Vec<Value>,
}

/// Reads `name|alias` for a switch, `name=` for a value and `name=0` for a positional one. `~` marks a provider's.
fn declared(text: &str, tier: Tier) -> impl Iterator<Item = Parameter<'_>> {
    text.split(' ').filter(|word| !matches!(*word, "" | "...")).map(move |word| {
        let (word, tier) = word.strip_prefix('~').map_or((word, tier), |word| (word, Tier::Provider));
        let (names, position) = word.split_once('=').map_or((word, None), |(names, at)| (names, Some(at)));
        let (takes_value, position) = (position.is_some(), position.and_then(|at| at.parse().ok()));
        Parameter { names: names.split('|').collect(), takes_value, position, tier }
    })
}

impl<'a> Signature<'a> {
    /// `...` among the parameters says that there are more.
    pub fn of_cmdlet(parts: &[&'a str]) -> Self {
        let own = parts.iter().flat_map(|part| declared(part, Tier::Own));
        let parameters = own.chain(declared(COMMON, Tier::Common)).collect();
        Self { parameters, is_open: parts.iter().any(|part| part.ends_with("...")) }
    }

    pub fn of_block(block: &'a Block) -> Self {
        let has_positions = block.parameters.iter().any(|parameter| parameter.position.is_some());
        let own = block.parameters.iter().enumerate().map(|(index, parameter)| {
            let takes_value = !parameter.kind.as_ref().is_some_and(|kind| kind.contains("switch"));
            let position = if has_positions { parameter.position } else { Some(index) };
            Parameter {
                names: std::iter::once(&parameter.name).chain(&parameter.aliases).map(String::as_str).collect(),
                takes_value,
                position: position.filter(|_| takes_value && !parameter.takes_rest),
                tier: Tier::Own,
            }
        });
        let common = declared(if block.advanced { COMMON } else { "" }, Tier::Common);
        Self { parameters: own.chain(common).collect(), is_open: true }
    }

    fn find(&self, written: &str) -> Flow<Option<&Parameter<'a>>> {
        if let Some(exact) = self.parameters.iter().find(|parameter| parameter.names.contains(&written)) {
            return Ok(Some(exact));
        }
        let by_name = |parameter: &&Parameter<'a>| parameter.names[0].starts_with(written);
        let by_alias = |parameter: &&Parameter<'a>| parameter.names.iter().any(|name| name.starts_with(written));
        let Some(best) = self.parameters.iter().filter(by_name).min_by_key(|parameter| parameter.tier) else {
            return Ok(self.parameters.iter().find(by_alias));
        };
        let rivals = self.parameters.iter().filter(by_name).filter(|parameter| parameter.tier == best.tier).count();
        if rivals > 1 && !self.is_open { Err(Stop::Error) } else { Ok(Some(best)) }
    }

    /// Fails as PowerShell does, before the command runs: `Remove-Item -rf x` and `rd /s /q x` delete nothing.
    pub fn bind(&self, given: &[Given]) -> Flow<Bound> {
        let mut bound = Bound::default();
        // Each with whether it can fill a position, which a stray `-Name` cannot.
        let mut loose: Vec<(Value, bool)> = Vec::new();
        let mut given = given.iter();
        while let Some(argument) = given.next() {
            match argument {
                Given::Value(value, _) => loose.push((value.clone(), true)),
                Given::Verbatim(text) => loose.push((text.as_str().into(), true)),
                Given::Named(name, _) if name == "-" => {}
                Given::Named(name, value) => match (self.find(&name.to_lowercase())?, value) {
                    (Some(parameter), Some(value)) => bound.set(parameter.names[0], value.clone()),
                    (Some(parameter), None) if !parameter.takes_value => {
                        bound.set(parameter.names[0], Value::Bool(true))
                    }
                    (Some(parameter), None) => match given.next().ok_or(Stop::Error)? {
                        Given::Value(value, _) => bound.set(parameter.names[0], value.clone()),
                        Given::Named(text, _) | Given::Verbatim(text) => {
                            bound.set(parameter.names[0], format!("-{text}").into())
                        }
                    },
                    (None, _) if !self.is_open => return Err(Stop::Error),
                    (None, value) => {
                        loose.push((format!("-{name}{}", if value.is_some() { ":" } else { "" }).into(), false));
                        loose.extend(value.clone().map(|value| (value, false)));
                    }
                },
            }
        }
        let is_taken = |name: &str| bound.has(name) || name == "path" && bound.has("literalpath");
        let mut free: Vec<_> =
            self.parameters.iter().filter(|p| p.position.is_some() && !is_taken(p.names[0])).collect();
        free.sort_by_key(|parameter| parameter.position);
        let mut free = free.into_iter();
        for (value, is_positional) in loose {
            match is_positional.then(|| free.next()).flatten() {
                Some(parameter) => bound.set(parameter.names[0], value),
                // An unknown word may be a parameter's name, or no argument at all.
                None if self.is_open || value.is_unknown() => bound.rest.push(value),
                None => return Err(Stop::Error),
            }
        }
        Ok(bound)
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.parameters.iter().map(|parameter| parameter.names[0])
    }
}

impl Bound {
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.named.iter().find(|(bound, _)| bound == name).map(|(_, value)| value)
    }

    pub fn set(&mut self, name: &str, value: Value) {
        self.named.retain(|(bound, _)| bound != name);
        self.named.push((name.to_owned(), value));
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// Whether the switch may be on.
    pub fn on(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| value.truth().is_possible())
    }

    pub fn value(&self, name: &str) -> Value {
        self.get(name).cloned().unwrap_or(Value::Nothing)
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.get(name).filter(|value| !value.is_null()).map(Value::text)
    }

    pub fn texts(&self, name: &str) -> Vec<String> {
        self.value(name).leaves().iter().filter(|leaf| !leaf.is_null()).map(Value::text).collect()
    }

    /// A mandatory parameter, for which `$null` and empty text are errors.
    pub fn required(&self, name: &str) -> Flow<String> {
        self.text(name).filter(|text| !text.is_empty()).ok_or(Stop::Error)
    }
}
