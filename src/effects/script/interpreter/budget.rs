//! When to stop following code round by round.

use super::{Flow, Interpreter};
use crate::effects::limits;
use crate::effects::script::value::{Item, Value};
use crate::hole;

/// Steps that a loop or a recursion may take without touching a file or starting a program: in the first pass over
/// a call, and in the detailed one.
const IDLE_STEPS: usize = 1_000;
const IDLE_STEPS_IN_DETAIL: usize = 40_000;
/// Steps in which short loops and calls are still followed after the machine's time is up.
const GRACE_STEPS: usize = 60_000;
/// Bytes of text, and items of a list, that cost one step to make.
const BYTES_PER_STEP: usize = 256;
const ITEMS_PER_STEP: usize = 8;
/// The longest text and list that are kept after the time is up.
const LATE_BYTES: usize = 4096;
const LATE_ITEMS: usize = 64;

#[derive(Default)]
pub(super) struct Budget {
    pub steps: usize,
    /// How many loops of unknown length are running.
    pub repeats: usize,
    last_contact: usize,
    late_steps: usize,
}

impl Interpreter<'_, '_> {
    /// Pays for work. `None` means that the analysis has stopped.
    pub fn spend(&mut self, steps: usize) -> Option<()> {
        self.budget.steps += steps;
        if !self.machine.has_time() {
            self.budget.late_steps += steps;
        }
        self.machine.spend(steps).then_some(())
    }

    /// Pays for looking at so many items.
    pub fn spend_on_items(&mut self, count: usize) -> Option<()> {
        self.spend_lightly(count / ITEMS_PER_STEP)
    }

    /// Pays for looking at so many bytes.
    pub fn spend_on_bytes(&mut self, count: usize) -> Option<()> {
        self.spend_lightly(count / BYTES_PER_STEP)
    }

    /// Large values use up the time, but do not by themselves get a call denied.
    fn spend_lightly(&mut self, steps: usize) -> Option<()> {
        if self.machine.has_time() {
            return self.spend(steps);
        }
        self.budget.late_steps += steps;
        self.spend(steps / 64)
    }

    /// Notes that the code has touched the world outside, so that it is worth following further.
    pub fn note_contact(&mut self) {
        self.budget.last_contact = self.budget.steps;
    }

    /// Whether a loop or a recursion that began at the step `start` should be summed up now.
    pub(super) fn is_tired(&mut self, start: usize) -> bool {
        let idle = self.budget.steps - start.max(self.budget.last_contact);
        !self.machine.has_time() || idle > IDLE_STEPS && (!self.machine.wants_detail() || idle > IDLE_STEPS_IN_DETAIL)
    }

    /// Whether even short loops and plain calls must be summed up.
    pub(super) fn is_exhausted(&self) -> bool {
        self.budget.late_steps > GRACE_STEPS
    }

    pub fn make_text(&mut self, text: String) -> Flow {
        let limit = if self.machine.has_time() { limits::VALUE_BYTES } else { LATE_BYTES };
        self.spend_on_bytes(text.len())?;
        Some(if text.len() > limit { hole::UNKNOWN.into() } else { text.into() })
    }

    pub fn make_list(&mut self, mut items: Vec<Item>) -> Flow {
        let limit = if self.machine.has_time() { limits::ENTRIES } else { LATE_ITEMS };
        self.spend_on_items(items.len())?;
        if items.len() > limit {
            items = vec![Item::many(self.any_of(&items))];
        }
        Some(self.heap.list(items))
    }

    pub fn list_of<T: Into<Value>>(&mut self, values: impl IntoIterator<Item = T>) -> Flow {
        self.make_list(values.into_iter().map(|value| value.into().into()).collect())
    }

    /// A value that is any one of `items`.
    pub fn any_of(&mut self, items: &[Item]) -> Value {
        self.heap.join(&items.iter().map(|item| item.value.clone()).collect::<Vec<_>>())
    }
}
