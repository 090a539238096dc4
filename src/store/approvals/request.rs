//! A request for approval, and which calls it covers.

use std::collections::BTreeSet;
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// How long a request waits for a person.
const WAITING_MS: i64 = 24 * 60 * 60 * 1000;
/// A clock set back further than this voids a grant, which would otherwise outlive its time.
const CLOCK_SLACK_MS: i64 = 60_000;

/// Only `grant` ever changes, so what a person was shown is what they approve.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    pub id: String,
    /// Milliseconds since the epoch, like every time here.
    pub created_at: i64,
    pub session: Option<String>,
    pub scope: Scope,
    pub verdict: Verdict,
    pub story: Story,
    /// How long a grant of it lasts.
    pub ttl_ms: u64,
    pub grant: Option<Grant>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Scope {
    /// One exact call: the digest of its tool, arguments, folder and computed effects.
    Call(String),
    /// One kind of access to one path, by any call.
    Path(Access),
}

/// A delete or a write of a real path.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Access {
    pub kind: Kind,
    /// As [`Location::key`](crate::path::Location::key) spells it.
    pub target: String,
    pub recursive: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    Delete,
    Write,
}

/// What the guard worked out. A person can rely on it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub tool: String,
    /// The command, code or arguments, with secrets masked.
    pub call: Option<String>,
    pub folder: Option<String>,
    pub harms: Vec<Harm>,
    /// How many more there are than `harms` lists.
    pub omitted: usize,
    /// Why the targets cannot be saved first. If set, a grant lets the call run without an undo.
    pub permanent: Option<String>,
}

/// One thing that a call would do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Harm {
    /// `delete`, `delete-tree`, `write`, `move`, `hazard` or `unknown`.
    pub kind: String,
    pub target: Option<String>,
    pub zone: Option<String>,
    pub reason: String,
    /// Whether a copy goes to the trash first.
    pub undoable: bool,
}

/// What the model says. Nothing has checked it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Story {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub what: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub consequence: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub alternative: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grant {
    /// `terminal` or `prompt`.
    pub by: String,
    pub at: i64,
}

/// What a call needs approved.
#[derive(Clone, Debug)]
pub struct Need {
    /// As in [`Scope::Call`].
    pub digest: String,
    /// Every access that needs approval, or `None` if something else does too, which no grant of a path can cover.
    pub accesses: Option<Vec<Access>>,
}

impl Request {
    /// A request that has no id until it is filed.
    pub fn new(scope: Scope, verdict: Verdict, story: Story, ttl_ms: u64) -> Self {
        let created_at = Timestamp::now().as_millisecond();
        Self { id: String::new(), created_at, session: None, scope, verdict, story, ttl_ms, grant: None }
    }

    /// When it stops waiting, or its grant runs out, as RFC 3339.
    pub fn expiry(&self) -> String {
        format!("{:.0}", Timestamp::from_millisecond(self.expires_at()).unwrap_or(Timestamp::MAX))
    }

    /// `delete`, `delete/recursive`, `write`, `hazard` and so on.
    pub fn kind(&self) -> &str {
        match self.verdict.harms.first().map(|harm| harm.kind.as_str()) {
            Some("delete-tree") => "delete/recursive",
            kind => kind.unwrap_or("call"),
        }
    }

    /// The first target, or the call if it has none.
    pub fn target(&self) -> &str {
        let first = self.verdict.harms.first().and_then(|harm| harm.target.as_deref());
        first.or(self.verdict.call.as_deref()).unwrap_or(&self.verdict.tool)
    }

    pub(super) fn is_expired(&self, now: i64) -> bool {
        now >= self.expires_at()
            || self.grant.as_ref().is_some_and(|grant| now.saturating_add(CLOCK_SLACK_MS) < grant.at)
    }

    /// Whether approving this request would do for `other` too.
    pub(super) fn stands_for(&self, other: &Self) -> bool {
        let same_story = matches!(self.scope, Scope::Call(_)) || self.story == other.story;
        let as_grave = self.verdict.permanent.is_some() || other.verdict.permanent.is_none();
        self.scope == other.scope && self.ttl_ms == other.ttl_ms && same_story && as_grave
    }

    pub(super) fn is_for(&self, need: &Need) -> bool {
        matches!(&self.scope, Scope::Call(digest) if *digest == need.digest)
    }

    fn expires_at(&self) -> i64 {
        match &self.grant {
            Some(grant) => grant.at.saturating_add_unsigned(self.ttl_ms),
            None => self.created_at.saturating_add(WAITING_MS),
        }
    }
}

impl Verdict {
    /// Whether the trash will hold all that the call removes or replaces.
    pub fn is_undoable(&self) -> bool {
        self.permanent.is_none() && self.harms.iter().all(|harm| harm.undoable)
    }
}

impl Story {
    /// Each part that was given, with its name.
    pub fn parts(&self) -> Vec<(&'static str, &str)> {
        let Self { what, why, consequence, alternative } = self;
        let all = [("what", what), ("why", why), ("consequence", consequence), ("alternative", alternative)];
        all.into_iter().filter_map(|(label, words)| Some((label, words.as_deref()?))).collect()
    }
}

impl Need {
    /// The indexes of the granted requests that together cover all of this, or none.
    pub(super) fn covered_by(&self, open: &[Request]) -> BTreeSet<usize> {
        let granted = |fits: &dyn Fn(&Request) -> bool| open.iter().rposition(|it| it.grant.is_some() && fits(it));
        if let Some(exact) = granted(&|request| request.is_for(self)) {
            return BTreeSet::from([exact]);
        }
        let by_path = |access| granted(&|request| matches!(&request.scope, Scope::Path(scope) if scope.covers(access)));
        self.accesses.iter().flatten().map(by_path).collect::<Option<_>>().unwrap_or_default()
    }
}

impl Access {
    fn covers(&self, other: &Self) -> bool {
        let within = if self.recursive {
            Path::new(&other.target).starts_with(&self.target)
        } else {
            other.target == self.target
        };
        self.kind == other.kind && self.recursive == other.recursive && within
    }
}
