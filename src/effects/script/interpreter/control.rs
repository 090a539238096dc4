//! Branches, blocks and jumps.

use super::{Flow, Interpreter};
use crate::effects::Truth;
use crate::effects::script::heap::Changes;
use crate::effects::script::tree::{Labels, Logic, Node, label};
use crate::effects::script::value::{Shape, Value};

/// How many possible jumps in one block each start a branch of their own.
const BRANCHES_PER_BLOCK: usize = 8;

impl Interpreter<'_, '_> {
    pub(super) fn begin_branch(&mut self, repeated: bool) {
        self.heap.begin_branch(repeated);
        self.machine.begin_branch();
    }

    pub(super) fn end_branch(&mut self) -> Changes {
        self.machine.end_branch();
        self.heap.end_branch()
    }

    /// Runs `work`, and returns the jumps that it may have made instead of noting them.
    pub(super) fn watching(&mut self, work: impl FnOnce(&mut Self) -> Flow) -> (Flow, Labels) {
        let earlier = std::mem::take(&mut self.jumps);
        let flow = work(self);
        (flow, std::mem::replace(&mut self.jumps, earlier))
    }

    /// Runs `work`, after which the jumps to `labels` land.
    pub fn absorbing(&mut self, labels: Labels, work: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let (flow, jumps) = self.watching(work);
        self.jumps |= jumps & !labels;
        flow.or((jumps & labels != 0).then_some(Value::Nil))
    }

    pub fn jump(&mut self, labels: Labels) -> Flow {
        self.jumps |= labels;
        None
    }

    /// Takes each of `count` ways, of which exactly one is really taken.
    pub fn fork(&mut self, count: usize, mut way: impl FnMut(&mut Self, usize) -> Flow) -> Flow {
        if count == 1 {
            return way(self, 0);
        }
        let (mut results, mut ways) = (Vec::new(), Vec::new());
        for index in 0..count {
            self.begin_branch(false);
            let (flow, jumps) = self.watching(|this| way(this, index));
            let changes = self.end_branch();
            self.spend_on_items(changes.len() * count);
            self.jumps |= jumps;
            if flow.is_some() || jumps & !label::EXIT != 0 {
                ways.push(changes);
            }
            results.extend(flow);
        }
        self.heap.merge(&ways);
        (!results.is_empty()).then(|| self.heap.join(&results))
    }

    /// Runs `work` for each value that `value` may be.
    pub fn for_any(&mut self, value: &Value, mut work: impl FnMut(&mut Self, &Value) -> Flow) -> Flow {
        let alternatives = value.alternatives();
        self.fork(alternatives.len(), |this, index| work(this, &alternatives[index]))
    }

    /// Runs `work` as a branch that may not be taken.
    pub fn perhaps(&mut self, work: impl FnOnce(&mut Self) -> Flow) -> Flow {
        self.begin_branch(false);
        let flow = work(self);
        self.end_optional_branch();
        flow
    }

    fn end_optional_branch(&mut self) {
        let changes = self.end_branch();
        self.spend_on_items(changes.len());
        self.heap.merge(&[changes, Changes::default()]);
    }

    pub(super) fn block(&mut self, nodes: &[Node]) -> Flow {
        let (mut flow, mut branches) = (Some(Value::Nil), 0);
        for (index, node) in nodes.iter().enumerate() {
            let jumps;
            (flow, jumps) = self.watching(|this| this.evaluate(node));
            self.jumps |= jumps;
            if flow.is_none() {
                break;
            }
            if jumps & !label::FATAL != 0 && branches < BRANCHES_PER_BLOCK && index + 1 < nodes.len() {
                self.begin_branch(false);
                branches += 1;
            }
        }
        (0..branches).for_each(|_| self.end_optional_branch());
        flow
    }

    pub(super) fn conditional(&mut self, test: &Node, then: &Node, otherwise: &Node) -> Flow {
        let value = self.evaluate(test)?;
        match self.truth(&value) {
            Truth::Yes => self.evaluate(then),
            Truth::No => self.evaluate(otherwise),
            Truth::Maybe => self.fork(2, |this, way| this.evaluate(if way == 0 { then } else { otherwise })),
        }
    }

    pub(super) fn logical(&mut self, logic: Logic, left: &Node, right: &Node) -> Flow {
        let left = self.evaluate(left)?;
        let goes_on = |value: &Value| match (logic, value) {
            (Logic::And, _) => self.truth(value),
            (Logic::Or, _) => !self.truth(value),
            (Logic::IfNil, Value::Unknown) => Truth::Maybe,
            (Logic::IfNil, _) => value.is_nil().into(),
        };
        let may_go_on = left.alternatives().iter().any(|value| goes_on(value).is_possible());
        let kept = left.alternatives().iter().filter(|value| goes_on(value) != Truth::Yes);
        // What stops an `and` is false, whatever else it is.
        let kept: Vec<Value> = kept
            .map(|value| if logic == Logic::And && !value.is_definite() { Value::Bool(false) } else { value.clone() })
            .collect();
        match (may_go_on, kept.is_empty()) {
            (false, _) => Some(left),
            (true, true) => self.evaluate(right),
            (true, false) => {
                self.fork(2, |this, way| if way == 0 { Some(this.heap.join(&kept)) } else { this.evaluate(right) })
            }
        }
    }

    /// Almost anything can throw, so a handler always may run.
    pub(super) fn attempt(&mut self, body: &Node, handler: Option<&Node>, cleanup: &Node) -> Flow {
        let (mut flow, mut jumps) = self.watching(|this| this.evaluate(body));
        if let Some(handler) = handler {
            let is_certain = flow.is_none() && jumps == label::THROW;
            let (handled, more) = self.watching(|this| match is_certain {
                true => this.evaluate(handler),
                false => this.perhaps(|this| this.evaluate(handler)),
            });
            jumps = jumps & !label::THROW | more;
            let results: Vec<Value> = flow.into_iter().chain(handled).collect();
            flow = (!results.is_empty()).then(|| self.heap.join(&results));
        }
        let cleaned = self.evaluate(cleanup);
        self.jumps |= jumps;
        cleaned.and(flow)
    }

    pub(super) fn give_back(&mut self, value: Value) -> Flow {
        let frame = self.frame();
        self.heap[frame].items.push(value.into());
        self.jump(label::RETURN)
    }

    /// The scope of the innermost function or module.
    pub(super) fn frame(&self) -> usize {
        self.heap.chain(self.scope).find(|id| self.heap[*id].shape == Shape::Frame).unwrap_or(self.scope)
    }
}
