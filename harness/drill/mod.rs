//! Recovery drills on the guard's own restore. Each runs for real in a scratch DSH home, and leaves a [`Logbook`] of
//! what it measured for `accept proof verify` to judge.

mod logbook;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use dsh_accept::store::snapshots::{self, Rescue, Snapshots};
use dsh_accept::store::trash::By;
use dsh_accept::{Config, Home};

use logbook::{Logbook, Status};

const PROFILE: &str = "profiles/drill";
/// A profile's files, in the order in which a restore replaces them.
type Files = [(&'static str, &'static str); 2];
const GOOD: Files =
    [("cordis.patch.yml", "- id: llm-retry\n  disabled: true\n"), ("package.json", "{\"name\": \"drill\"}\n")];
const BROKEN: Files = [("cordis.patch.yml", "- id: [llm-retry\n"), ("package.json", "{\"name\":\n")];
const EDITED: Files = [BROKEN[0], ("package.json", "{\"name\": \"edited after the plan\"}\n")];

type Procedure = fn(&mut Drill) -> Result<()>;

/// The id and kind of each drill, and the phases that it must go through.
const DRILLS: [(&str, &str, &[&str], Procedure); 3] = [
    ("recover", "recover", &["snapshot", "mutate", "plan", "rescue", "apply", "verify"], recover),
    (
        "roll-back",
        "failed-apply-rollback",
        &["snapshot", "mutate", "plan", "rescue", "mutate", "apply", "rollback"],
        roll_back,
    ),
    ("stale-plan", "stale-plan-rejection", &["snapshot", "mutate", "plan", "mutate", "reject-stale"], stale_plan),
];

/// Runs every drill, and writes `manifest.json`, `events.jsonl` and `objects/` to `folder`, which is new or empty.
pub fn run(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    ensure!(fs::read_dir(folder)?.next().is_none(), "it is not empty; name a new folder");
    let mut logbook = Logbook::create(folder)?;
    for (id, kind, phases, procedure) in DRILLS {
        // Beside the evidence, so that the durations are those of the file system that the user chose.
        let scratch = tempfile::tempdir_in(folder)?;
        let home = Home::at(scratch.path())?;
        logbook.begin(id, kind, phases);
        procedure(&mut Drill { snapshots: Snapshots::at(&home), home, logbook: &mut logbook })
            .with_context(|| format!("the drill `{id}` could not go on"))?;
    }
    logbook.close()
}

struct Drill<'a> {
    home: Home,
    snapshots: Snapshots,
    logbook: &'a mut Logbook,
}

fn recover(drill: &mut Drill) -> Result<()> {
    let snapshot = drill.break_a_good_profile()?;
    let mut rescue = drill.rescue(&snapshot)?;
    drill.logbook.time("apply", || rescue.apply())?;
    drill.logbook.time("verify", || rescue.commit())?;
    drill.logbook.cite("restored", &drill.home.path().join(PROFILE), &GOOD)
}

/// The snapshot's last file goes missing, so that the apply fails with the first one already replaced.
fn roll_back(drill: &mut Drill) -> Result<()> {
    let snapshot = drill.break_a_good_profile()?;
    let mut rescue = drill.rescue(&snapshot)?;
    let (profile, stored) = (drill.home.path().join(PROFILE), drill.snapshots.folder().join(snapshot).join(PROFILE));
    drill.logbook.time("mutate", || fs::remove_file(stored.join(GOOD[1].0)))?;
    // The event says whether it failed, and the verifier insists that it did.
    let _ = drill.logbook.time("apply", || rescue.apply());
    drill.logbook.cite("checkpoint", &profile, &[GOOD[0], BROKEN[1]])?;
    drill.logbook.time("rollback", || rescue.roll_back())?;
    drill.logbook.cite("rollback", &profile, &BROKEN)
}

fn stale_plan(drill: &mut Drill) -> Result<()> {
    let snapshot = drill.break_a_good_profile()?;
    let profile = drill.home.path().join(PROFILE);
    let plan = drill.logbook.time("plan", || drill.snapshots.plan(&snapshot))?;
    drill.logbook.time("mutate", || write(&profile, &EDITED))?;
    if let Err(snapshots::Error::Stale(_)) = drill.logbook.time("reject-stale", || plan.carry_out()) {
        drill.logbook.amend(Status::Rejected);
    }
    drill.logbook.cite("checkpoint", &profile, &EDITED)
}

impl Drill<'_> {
    /// Returns the id of a snapshot from before the damage.
    fn break_a_good_profile(&mut self) -> Result<String> {
        let (profile, config) = (self.home.path().join(PROFILE), Config::load(&self.home)?);
        write(&profile, &GOOD)?;
        let snapshot = self.logbook.time("snapshot", || self.snapshots.take("drill", By::User, &config))?;
        self.logbook.cite("prestate", &self.snapshots.folder().join(&snapshot.id).join(PROFILE), &GOOD)?;
        self.logbook.time("mutate", || write(&profile, &BROKEN))?;
        Ok(snapshot.id)
    }

    fn rescue(&mut self, snapshot: &str) -> Result<Rescue> {
        let plan = self.logbook.time("plan", || self.snapshots.plan(snapshot))?;
        let rescue = self.logbook.time("rescue", || plan.rescue())?;
        self.logbook.cite("rescue", &rescue.folder().join(PROFILE), &BROKEN)?;
        Ok(rescue)
    }
}

fn write(profile: &Path, files: &Files) -> std::io::Result<()> {
    fs::create_dir_all(profile)?;
    files.iter().try_for_each(|(name, text)| fs::write(profile.join(name), text))
}
