//! The commands in the guides do what they show.

use crate::guide::follow;

#[test]
fn the_proofs_guide_runs() {
    follow("docs/proofs.md", &["examples"]);
}

#[test]
fn the_receipts_guide_runs() {
    follow("docs/receipts.md", &["fixtures"]);
}

#[test]
fn the_replay_guide_runs() {
    follow("docs/replay.md", &["fixtures/session-logs"]);
}
