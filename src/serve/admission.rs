//! From a verdict other than `allow` to an answer: spend an approval, save the targets, or refuse.

use std::io;

use super::guard::Guard;
use super::protocol::{Prompt, Reply};
use super::refusal::{self, Way};
use super::{requests, saving, tools};
use crate::Call;
use crate::policy::{Action, Judgement};
use crate::store::Store;
use crate::store::approvals::{Need, Request};
use crate::text::printable;

/// One call on its way through.
struct Admission<'a> {
    guard: &'a mut Guard,
    store: Store,
    call: &'a Call,
    judgement: &'a Judgement,
    prompt: Option<&'a Prompt>,
    /// Faults met on the way, which a refusal names.
    faults: Vec<String>,
}

/// Why a call does not run.
enum Stop {
    Denied,
    Rejected,
    /// It needs an approval. With a cause, one that accepts that nothing can be saved.
    Unapproved(Option<String>),
    Fault(io::Error),
}

impl Guard {
    /// `Ok` lets the call run, with a note for its result.
    pub fn admit(
        &mut self,
        call: &Call,
        judgement: &Judgement,
        prompt: Option<&Prompt>,
    ) -> Result<Option<String>, Reply> {
        let store = self.store.in_session(&call.session);
        let config_fault = self.settings.fault.iter().map(|fault| format!("{fault}; the last good config is in force"));
        let earlier = self.faults_at_prompt.take_if(|(id, _)| prompt.and_then(Prompt::request) == Some(id));
        let faults = earlier.map_or_else(|| config_fault.collect(), |(_, faults)| faults);
        let mut admission = Admission { guard: self, store, call, judgement, prompt, faults };
        admission.proceed().map_err(|stop| admission.reply(stop))
    }
}

impl Admission<'_> {
    fn proceed(&mut self) -> Result<Option<String>, Stop> {
        let action = self.judgement.action;
        if action == Action::Deny {
            return Err(Stop::Denied);
        }
        if let Some(Prompt::Rejected { request }) = self.prompt {
            // The person's no stands even if it cannot be recorded.
            self.faults.extend(self.store.approvals().reject(request).err().map(|error| error.to_string()));
            return Err(Stop::Rejected);
        }
        // Spent before saving, so that of several processes only the winner makes a copy.
        let mut spent = Vec::new();
        if action == Action::Ask {
            spent = self.spend(&requests::need(self.call, self.judgement))?;
            if spent.is_empty() {
                return Err(Stop::Unapproved(None));
            }
        }
        if tools::is_own(&self.call.tool) {
            return Ok(None);
        }
        let cause = match saving::save(self.guard, self.call, self.judgement) {
            Ok(note) => return Ok(note),
            Err(cause) => format!("{cause:#}"),
        };
        if action == Action::Save {
            spent = self.spend(&Need { digest: requests::digest(self.call, self.judgement), accesses: None })?;
        }
        if spent.iter().any(|request| request.verdict.permanent.is_some()) {
            return Ok(Some(format!("[dsh-guard] Approved as permanent. No copy was kept: {}", printable(&cause))));
        }
        Err(Stop::Unapproved(Some(cause)))
    }

    fn spend(&mut self, need: &Need) -> Result<Vec<Request>, Stop> {
        let prompted = if let Some(Prompt::Allowed { request }) = self.prompt { Some(request.as_str()) } else { None };
        let spending = self.store.approvals().spend(need, prompted).map_err(Stop::Fault)?;
        self.faults.extend(spending.mishap);
        if !spending.spent.is_empty() {
            self.guard.approvals_spent += spending.spent.len();
            self.guard.refusals.forgive(self.call, self.judgement);
        }
        Ok(spending.spent)
    }

    fn reply(mut self, stop: Stop) -> Reply {
        let way = match stop {
            Stop::Denied => Way::Closed,
            Stop::Rejected => Way::Rejected,
            Stop::Fault(error) => self.out_of_order(&error),
            Stop::Unapproved(permanent) => match self.file(permanent) {
                Err(error) => self.out_of_order(&error),
                Ok(request) if self.prompt == Some(&Prompt::Offered) => {
                    let question = question(&request, &self.faults);
                    self.guard.faults_at_prompt = Some((request.id, self.faults));
                    return question;
                }
                Ok(request) => Way::Approval(Box::new(request)),
            },
        };
        let Guard { refusals, recorder, .. } = self.guard;
        Reply::Refuse { reason: refusals.refuse(recorder, self.call, self.judgement, &way, self.faults) }
    }

    fn file(&self, permanent: Option<String>) -> io::Result<Request> {
        let ttl_ms = self.guard.settings.policy.config().approval_ttl_ms;
        self.store.approvals().file(requests::for_call(self.call, self.judgement, permanent, ttl_ms))
    }

    fn out_of_order(&mut self, error: &io::Error) -> Way {
        let fields =
            serde_json::json!({ "session": self.call.session, "tool": self.call.tool, "error": error.to_string() });
        self.guard.recorder.record("guard-error", fields);
        self.faults.push(error.to_string());
        Way::OutOfOrder
    }
}

fn question(request: &Request, faults: &[String]) -> Reply {
    let more = request.verdict.harms.len().saturating_sub(1) + request.verdict.omitted;
    let more = if more > 0 { format!(" and {more} more") } else { String::new() };
    let permanent = if request.verdict.is_undoable() { "" } else { " (PERMANENT)" };
    let title = format!("dsh-guard: {} {}{more}{permanent}", request.kind(), printable(request.target()));
    Reply::Prompt { request: request.id.clone(), title, verdict: format!("{request}{}", refusal::degraded(faults)) }
}
