//! `declare`, `local`, `export`, `readonly` and `unset`.

use std::sync::Arc;

use super::super::program::EXPORTED_FUNCTIONS;
use super::super::shell::Shell;
use super::super::state::{Flow, State};
use super::super::syntax::{Assigned, Assignment, Part, Word, name_len};
use super::super::variables::{Array, Value, Variable};
use super::letters;
use crate::effects::Truth;
use crate::hole;

/// A declaring builtin with the option letters seen so far.
struct Declarer {
    name: String,
    flags: String,
}

impl Declarer {
    fn has(&self, letter: char, builtin: &str) -> bool {
        self.flags.contains(letter) || self.name == builtin
    }
}

impl Shell<'_, '_> {
    /// A declaration whose arguments the parser has read as assignments.
    pub fn declare_words(&mut self, mut state: State, words: &[Word]) -> Flow {
        let mut declarer = Declarer { name: self.text(&mut state, &words[0]), flags: String::new() };
        for word in &words[1..] {
            match &**word {
                [Part::Declaration(assignment)] => {
                    self.declare(&mut state, &declarer, &assignment.name, Some(assignment))
                }
                _ => {
                    for argument in self.fields(&mut state, std::slice::from_ref(word)) {
                        self.declare_argument(&mut state, &mut declarer, &argument);
                    }
                }
            }
        }
        if self.aborted { self.abort(state) } else { Flow::of(state, Truth::Yes) }
    }

    pub(super) fn declare_arguments(&mut self, state: &mut State, argv: &[String]) -> Truth {
        let mut declarer = Declarer { name: argv[0].clone(), flags: String::new() };
        argv[1..].iter().for_each(|argument| self.declare_argument(state, &mut declarer, argument));
        if declarer.flags.contains(['p', 'F']) { Truth::Maybe } else { Truth::Yes }
    }

    fn declare_argument(&mut self, state: &mut State, declarer: &mut Declarer, argument: &str) {
        let (name, rest) = argument.split_at(name_len(argument));
        if argument.starts_with('-') {
            declarer.flags.push_str(argument);
        } else if declarer.flags.contains('f') {
            let source = state.functions.get(argument).map_or(String::new(), |function| function.source.clone() + "\n");
            if declarer.has('x', "export") {
                let earlier = state.env.get(EXPORTED_FUNCTIONS).unwrap_or_default().to_owned();
                let attributes = super::super::variables::Attributes { exported: true, ..Default::default() };
                state.put(EXPORTED_FUNCTIONS, Variable { values: vec![Value::text(&(earlier + &source))], attributes });
            } else {
                state.print(&source);
            }
        } else if rest.starts_with(hole::is_hole) {
            state.open();
        } else if !name.is_empty() && !declarer.flags.contains(['p', 'F']) {
            let assignment = rest.strip_prefix('=').map(|text| Assignment {
                name: name.to_owned(),
                index: None,
                append: false,
                value: Assigned::Word([Part::Quoted(text.into())].into()),
            });
            self.declare(state, declarer, name, assignment.as_ref());
        }
    }

    fn declare(&mut self, state: &mut State, declarer: &Declarer, name: &str, assignment: Option<&Assignment>) {
        let is_scoped =
            matches!(declarer.name.as_str(), "local" | "declare" | "typeset") && !declarer.flags.contains('g');
        let mut variable = state.variable(name);
        if let Some(frame) = self.frames.last_mut().filter(|_| is_scoped)
            && frame.hidden.iter().all(|(hidden, _)| hidden != name)
        {
            frame.hidden.push((name.to_owned(), variable.clone()));
            // `local x=$x` still sees the outer value.
            variable.values = if assignment.is_some() { variable.values } else { vec![Value::Unset] };
            variable.attributes =
                super::super::variables::Attributes { exported: variable.attributes.exported, ..Default::default() };
        }
        if declarer.flags.contains('A') && !matches!(variable.values[0], Value::Array(_)) {
            variable.values = vec![Value::Array(Arc::new(Array { associative: true, ..Array::default() }))];
        }
        variable.attributes.integer |= declarer.flags.contains('i');
        variable.attributes.reference &= !declarer.flags.contains('n');
        state.put(name, variable);
        if let Some(assignment) = assignment {
            self.assign(state, assignment);
        }
        let mut variable = state.take(name);
        let (attributes, has_n) = (&mut variable.attributes, declarer.flags.contains('n'));
        attributes.exported =
            if declarer.name == "export" { !has_n } else { attributes.exported || declarer.flags.contains('x') };
        attributes.readonly |= declarer.has('r', "readonly");
        attributes.reference |= has_n && declarer.name != "export";
        state.put(name, variable);
    }

    pub(super) fn unset(&mut self, state: &mut State, arguments: &[String]) -> Truth {
        let (flags, names) = letters(arguments);
        for name in names {
            if let Some((name, index)) = name.strip_suffix(']').and_then(|name| name.split_once('[')) {
                let key = self.key(state, name, &[Part::Quoted(index.into())]);
                self.change_array(state, name, |array| array.remove(&key));
            } else if flags.contains('f') || state.own(name).is_none() && state.functions.contains_key(name) {
                Arc::make_mut(&mut state.functions).remove(name);
            } else if !state.variable(name).attributes.readonly {
                state.put(name, Variable::of(Value::Unset));
            }
        }
        Truth::Yes
    }
}
