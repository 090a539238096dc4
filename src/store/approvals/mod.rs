//! Requests that wait for a person, and the one-shot grants that they become. [`Approvals`] is the way in.
//!
//! Every change is made under one lock and committed by one rename, so a grant is spent at most once.

mod card;
mod ledger;
mod request;

use std::io;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::json;

use self::ledger::{Ending, Ledger};
pub use self::request::{Access, Grant, Harm, Kind, Need, Request, Scope, Story, Verdict};
use super::Store;

/// Beyond this many, the oldest waiting requests are dropped.
const MOST_WAITING: usize = 200;

#[derive(Debug, thiserror::Error)]
pub enum ApprovalError {
    #[error("invalid-id: {0:?} is not a request id, which is 8 hexadecimal digits")]
    InvalidId(String),
    #[error("not-found: there is no request {0}; `dsh-guard approvals` lists the open ones")]
    NotFound(String),
    #[error("{ending}: request {id} is no longer open; the agent has to ask again")]
    Ended { id: String, ending: &'static str },
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// What came of trying to spend grants on a call.
#[derive(Debug)]
pub struct Spending {
    /// The requests that were spent. None is, unless together they cover the whole call.
    pub spent: Vec<Request>,
    /// Set if the file was corrupt, and has been set aside with whatever grants it held.
    pub mishap: Option<String>,
}

pub struct Approvals<'a> {
    store: &'a Store,
}

impl<'a> Approvals<'a> {
    pub(super) fn of(store: &'a Store) -> Self {
        Self { store }
    }

    /// The requests that are waiting or granted, oldest first. Changes nothing, so a corrupt file is an error here.
    pub fn open(&self) -> io::Result<Vec<Request>> {
        Ok(Ledger::peek(self.store)?.open)
    }

    /// The open request with this id.
    pub fn get(&self, id: &str) -> Result<Request, ApprovalError> {
        let mut ledger = Ledger::peek(self.store)?;
        let index = position(&ledger, id)?;
        Ok(ledger.open.swap_remove(index))
    }

    /// Files a request, or returns the one that already waits for the same thing.
    pub fn file(&self, request: Request) -> io::Result<Request> {
        Ledger::change(self.store, |ledger| {
            if let Some(waiting) = ledger.open.iter().find(|open| open.grant.is_none() && open.stands_for(&request)) {
                return Ok(waiting.clone());
            }
            Ok(add(ledger, request).clone())
        })
    }

    /// Grants an open request. Granting it again changes nothing.
    pub fn grant(&self, id: &str, by: &str) -> Result<Request, ApprovalError> {
        Ledger::change(self.store, |ledger| {
            let index = position(ledger, id)?;
            grant(ledger, index, by);
            Ok(ledger.open[index].clone())
        })
    }

    /// Files a request and grants it in one step.
    pub fn file_granted(&self, request: Request, by: &str) -> io::Result<Request> {
        Ledger::change(self.store, |ledger| {
            add(ledger, request);
            let index = ledger.open.len() - 1;
            grant(ledger, index, by);
            Ok(ledger.open[index].clone())
        })
    }

    pub fn revoke(&self, id: &str) -> Result<(), ApprovalError> {
        self.end(id, Ending::Revoked, "approval-revoke")
    }

    /// Records that a person said no.
    pub fn reject(&self, id: &str) -> Result<(), ApprovalError> {
        self.end(id, Ending::Rejected, "approval-reject")
    }

    /// Spends the grants that cover `need`. `prompted` is a request that a person has just allowed in DSH's own prompt;
    /// it counts only if the call would still do what they were shown.
    pub fn spend(&self, need: &Need, prompted: Option<&str>) -> io::Result<Spending> {
        Ledger::change(self.store, |ledger| {
            let shown = |request: &Request| Some(request.id.as_str()) == prompted && request.is_for(need);
            if let Some(index) = ledger.open.iter().position(shown) {
                grant(ledger, index, "prompt");
            }
            let mut spent = Vec::new();
            for index in need.covered_by(&ledger.open).into_iter().rev() {
                let request = ledger.end(index, Ending::Spent);
                ledger.record("approval-consume", &request, json!({}));
                spent.push(request);
            }
            Ok(Spending { spent, mishap: ledger.mishap.take() })
        })
    }

    /// Fails if a change would, for a reason other than a full disk. Waits for the lock no longer than `patience`.
    pub fn probe(&self, patience: Duration) -> io::Result<()> {
        Ledger::lock(self.store, patience)?;
        Ledger::peek(self.store).map(drop)
    }

    fn end(&self, id: &str, ending: Ending, kind: &str) -> Result<(), ApprovalError> {
        Ledger::change(self.store, |ledger| {
            let request = ledger.end(position(ledger, id)?, ending);
            ledger.record(kind, &request, json!({}));
            Ok(())
        })
    }
}

fn position(ledger: &Ledger, id: &str) -> Result<usize, ApprovalError> {
    if id.len() != 8 || !id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Err(ApprovalError::InvalidId(id.to_owned()));
    }
    let id = id.to_ascii_lowercase();
    ledger.open.iter().position(|request| request.id == id).ok_or_else(|| match ledger.ending_of(&id) {
        Some(ending) => ApprovalError::Ended { id, ending: ending.name() },
        None => ApprovalError::NotFound(id),
    })
}

fn add(ledger: &mut Ledger, mut request: Request) -> &Request {
    let waiting = |request: &Request| request.grant.is_none();
    if ledger.open.iter().filter(|request| waiting(request)).count() >= MOST_WAITING
        && let Some(oldest) = ledger.open.iter().position(waiting)
    {
        ledger.end(oldest, Ending::Expired);
    }
    request.id = ledger.unused_id();
    let kind = if request.verdict.tool == "safety_ask" { "safety-ask" } else { "approval-request" };
    ledger.record(kind, &request, json!(request.story));
    ledger.open.push_mut(request)
}

fn grant(ledger: &mut Ledger, index: usize, by: &str) {
    let request = &mut ledger.open[index];
    if request.grant.is_none() {
        request.grant = Some(Grant { by: by.to_owned(), at: Timestamp::now().as_millisecond() });
        let request = request.clone();
        ledger.record("approval-grant", &request, json!({ "by": by, "expires": request.expiry() }));
    }
}
