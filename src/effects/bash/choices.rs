//! Running one command once for each combination of the values that it may see.

use super::shell::{Jump, Shell};
use super::state::{Flow, Folder, State};
use super::variables::{Value, Variable};
use crate::effects::Truth;

/// Combinations tried for one command. Past it, what is still open becomes unknown.
const MAX_COMBINATIONS: usize = 32;

/// The choices made so far for the current command, as an odometer.
#[derive(Default)]
pub(super) struct Choices {
    /// For each choice, the option taken and how many there are.
    wheels: Vec<(usize, usize)>,
    next: usize,
    /// The state at the first choice, from which the other combinations start.
    start: Option<State>,
}

impl Shell<'_, '_> {
    pub fn for_each_choice(&mut self, state: State, run: impl Fn(&mut Self, State) -> Flow) -> Flow {
        let outer = std::mem::take(&mut self.choices);
        let mut flow = run(self, state);
        if let Some(start) = self.choices.start.clone() {
            self.machine.end_branch();
            while self.choices.advance() {
                self.machine.begin_branch();
                let next = run(self, start.clone());
                self.machine.end_branch();
                flow = self.join_flows(flow, next);
            }
        }
        self.choices = outer;
        flow
    }

    /// Which of `count` options this run takes. `None` if there is no time to try each.
    pub fn choose(&mut self, state: &State, count: usize) -> Option<usize> {
        if count == 1 {
            return Some(0);
        }
        let choices = &mut self.choices;
        if choices.next == choices.wheels.len() {
            let combinations = choices.wheels.iter().fold(count, |product, (_, options)| product * options);
            if combinations > MAX_COMBINATIONS || !self.machine.has_time() {
                return None;
            }
            choices.wheels.push((0, count));
        }
        if choices.start.is_none() {
            choices.start = Some(state.clone());
            self.machine.begin_branch();
        }
        choices.next += 1;
        Some(choices.wheels[choices.next - 1].0 % count)
    }

    /// One value of the variable. The state keeps the choice, so the rest of the command sees the same.
    pub fn choose_value(&mut self, state: &mut State, name: &str) -> Value {
        let Some(variable) = state.own(name) else { return state.env.get(name).map_or(Value::Unset, Value::text) };
        if let [only] = variable.values.as_slice() {
            return only.clone();
        }
        let Some(chosen) = self.choose(state, variable.values.len()) else { return variable.summary() };
        let (value, attributes) = (variable.values[chosen].clone(), variable.attributes);
        state.put(name, Variable { values: vec![value.clone()], attributes });
        value
    }

    pub fn choose_folder<'s>(&mut self, state: &'s mut State) -> &'s Folder {
        match self.choose(state, state.folders.len()) {
            _ if state.folders.len() == 1 => {}
            Some(chosen) => state.folders = vec![state.folders[chosen].clone()],
            None => state.widen_folders(),
        }
        &state.folders[0]
    }

    /// Ends a command whose expansion has failed.
    pub fn abort(&mut self, state: State) -> Flow {
        self.aborted = false;
        if self.interactive { Flow::of(state, Truth::No) } else { self.jump(Jump::Exit(Truth::No), state) }
    }
}

impl Choices {
    /// Moves on to the next combination, if there is one.
    fn advance(&mut self) -> bool {
        self.next = 0;
        while let Some((taken, count)) = self.wheels.pop() {
            if taken + 1 < count {
                self.wheels.push((taken + 1, count));
                return true;
            }
        }
        false
    }
}
