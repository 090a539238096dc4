//! Putting the targets of a call in the trash before it runs.

use super::guard::Guard;
use crate::Call;
use crate::policy::Judgement;

pub(super) fn save(_: &Guard, _: &Call, _: &Judgement) -> anyhow::Result<Option<String>> {
    anyhow::bail!("this build has no trash")
}
