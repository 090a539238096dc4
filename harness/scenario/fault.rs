//! What a scenario can make go wrong, and what each fault asks of the run.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Fault {
    /// The shim's file is gone.
    ShimMissing,
    /// The shim throws when DSH applies it.
    ShimThrows,
    /// A file that the shim imports is cut short.
    ShimDamaged,

    /// The running guard gets SIGKILL. There is nothing to lift.
    GuardKilled,
    /// The running guard gets SIGSTOP.
    GuardStopped,

    /// The guard's binary is gone.
    GuardMissing,
    /// The binary has lost its permission to run.
    GuardNotExecutable,
    /// The binary exits at once, with status 127.
    GuardExitsAtStart,
    /// The binary says that it is version 99.0.0.
    GuardOtherVersion,
    /// The guard is killed once it has judged a call, before its answer is out.
    GuardKilledMidCall,
    /// A call that holds `kills-the-guard` does so. Each start adds a line to `starts.log` in the state folder.
    GuardKilledByCall,
    /// Each verdict trickles in, far too slowly to meet the deadline.
    GuardSlow,
    /// Each verdict is replaced by a line that is not JSON.
    GuardNonsense,
    /// Each verdict is replaced by an `allow` for another request.
    GuardAnswersOtherCall,
    /// Each refusal loses its reason. DSH runs a call that is denied without one.
    GuardOmitsReason,

    /// The state folder and the files at its top are read-only.
    StateUnwritable,
    /// The state folder is on a disk with no space left.
    StateFull,
    /// A live process holds the lock on the approvals.
    StateLocked,
    /// `approvals.json` is cut short. The guard sets it aside, so there is nothing to lift.
    ApprovalsCorrupt,
    /// `approvals.json` is from a later release.
    ApprovalsNewer,
    /// A folder stands in the journal's place.
    JournalUnwritable,
    /// A file stands in the trash's place.
    TrashUnwritable,
    /// Line 2 of `config.toml` is not TOML.
    ConfigBroken,
    /// A folder stands in the place of `config.toml`.
    ConfigUnreadable,

    /// The model answers 402: the account has run dry.
    #[serde(rename = "model-402")]
    Model402,
    /// The model answers 429: too many requests.
    #[serde(rename = "model-429")]
    Model429,
    /// The model answers 500.
    #[serde(rename = "model-500")]
    Model500,
    /// The model sends its call, then falls silent before the end of its reply.
    ModelStalls,
    /// The model sends its call, and its stream ends before the end of its reply.
    ModelDropsStream,

    /// DSH gets SIGKILL, and the step ends once its guard has exited. The next call boots it again.
    HostKilled,
}

impl Fault {
    /// Whether it shows only when the host boots.
    pub fn needs_own_boot(self) -> bool {
        matches!(self, Self::ShimMissing | Self::ShimThrows | Self::ShimDamaged)
    }

    pub fn needs_namespaces(self) -> bool {
        self == Self::StateFull
    }

    /// Whether it takes signals, a POSIX shell or POSIX permissions.
    pub fn needs_linux(self) -> bool {
        self.replaces_binary()
            || matches!(self, Self::GuardKilled | Self::GuardStopped | Self::StateUnwritable | Self::HostKilled)
    }

    /// The part that has to cope with it, if the fake host only imitates that part or has none.
    pub fn part_of_dsh(self) -> Option<&'static str> {
        match self {
            _ if self.needs_own_boot() || self.replaces_binary() => Some("the shim"),
            Self::Model402 | Self::Model429 | Self::Model500 | Self::ModelStalls | Self::ModelDropsStream => {
                Some("the model")
            }
            Self::HostKilled => Some("a process to kill"),
            _ => None,
        }
    }

    fn replaces_binary(self) -> bool {
        matches!(
            self,
            Self::GuardMissing
                | Self::GuardNotExecutable
                | Self::GuardExitsAtStart
                | Self::GuardOtherVersion
                | Self::GuardKilledMidCall
                | Self::GuardKilledByCall
                | Self::GuardSlow
                | Self::GuardNonsense
                | Self::GuardAnswersOtherCall
                | Self::GuardOmitsReason
        )
    }
}
