//! Random operations, each killed at a random step, so that recovery itself is killed too. No byte may be lost.
//!
//! `KILLS` sets how many (default 40), and `KILL_SEED` the seed.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use fastrand::Rng;

use super::{Run, strace};
use crate::world::{World, contents, write};

const KILLS_PER_WORLD: usize = 20;
/// Each call, and about how often the longer operations make it.
const CALLS: [(&str, usize); 9] = [
    ("rename", 4),
    ("renameat2", 5),
    ("fsync", 12),
    ("write", 4),
    ("mkdir", 4),
    ("linkat", 2),
    ("unlink", 3),
    ("unlinkat", 3),
    ("utimensat", 3),
];

struct Play {
    world: World,
    folders: [PathBuf; 2],
    /// Each was written once, and must stay to be found.
    tokens: Vec<String>,
}

impl Play {
    fn new() -> Self {
        let mut world = World::new();
        write(world.dsh.join("cordis.patch.yml"), "- id: timer\n");
        world.add_profile("web", "[]\n");
        world.snapshot();
        Self { folders: [world.work.clone(), world.far_folder()], world, tokens: Vec::new() }
    }

    fn token(&mut self) -> String {
        self.tokens.push(format!("# <token {}>\n", self.tokens.len()));
        self.tokens.last().unwrap().clone()
    }

    /// Adds to a file by replacing it, as an editor does.
    fn edit(&mut self, file: PathBuf) {
        let text = fs::read_to_string(&file).unwrap_or_default() + &self.token();
        let _ = fs::remove_file(&file);
        write(file, text);
    }

    fn next(&mut self, random: &mut Rng) -> Run {
        let folder = self.folders[random.usize(..2)].clone();
        let name = format!("tree{}", random.u8(..3));
        let any_in = |folder: &Path, random: &mut Rng| {
            let names = fs::read_dir(folder)
                .into_iter()
                .flatten()
                .map(|entry| entry.unwrap().file_name().display().to_string());
            random.choice(names.collect::<Vec<_>>()).unwrap_or_default()
        };
        let choice = random.u8(..10);
        if choice < 6 {
            ["a", "sub/b"].into_iter().for_each(|file| self.edit(folder.join(&name).join(file)));
        } else {
            for patch in ["cordis.patch.yml", "profiles/web/cordis.patch.yml"] {
                let mut patch = OpenOptions::new().append(true).open(self.world.dsh.join(patch)).unwrap();
                patch.write_all(self.token().as_bytes()).unwrap();
            }
        }
        match choice {
            0 | 1 => Run::of(&["delete", folder.join(name).to_str().unwrap()]),
            2 => Run::saving(&self.world, &folder, &format!("rm -rf {name}")),
            3..=5 => Run::of(&["undo", &any_in(&self.world.trash().folder(), random)]),
            6 => Run::of(&["snapshot", "--keep-snapshots=2"]),
            7 => Run::of(&["restore", &any_in(&self.world.snapshots().folder(), random), "--confirm"]),
            8 => Run::of(&["install", "--in-place"]),
            _ => Run::of(&["uninstall"]),
        }
    }

    /// Looks only where a user would: in place, in the trash, and among the files that a restore displaced.
    fn assert_nothing_is_lost(&self) {
        assert_eq!(self.world.ok(&["check"]), "safety_check: PASS\n");
        let places =
            [&self.folders[..], &[self.world.trash().folder(), self.world.state().join("restored-from")]].concat();
        let found: Vec<_> = places.iter().flat_map(|place| contents(place)).chain(self.world.boot_files()).collect();
        for (path, _) in &found {
            assert!(!path.to_string_lossy().contains(".dsh-guard-"), "{} was left behind", path.display());
        }
        for token in &self.tokens {
            assert!(found.iter().any(|(_, held)| held.contains(token)), "lost {token}");
        }
        assert!(self.world.trash().list(usize::MAX).unwrap().entries.iter().all(|entry| !entry.items.is_empty()));
    }
}

#[test]
fn random_kills_lose_no_byte() {
    let setting = |name, default| std::env::var(name).map_or(default, |value| value.parse::<usize>().unwrap());
    let (wanted, mut random) = (setting("KILLS", 40), Rng::with_seed(setting("KILL_SEED", 1) as u64));
    let (mut kills, mut runs) = (0, 0);
    while kills < wanted {
        let (mut play, goal) = (Play::new(), wanted.min(kills + KILLS_PER_WORLD));
        while kills < goal {
            let run = play.next(&mut random);
            let (call, often) = CALLS[random.usize(..CALLS.len())];
            kills += usize::from(strace::disturb(
                &play.world,
                &run,
                &format!("?{call}"),
                random.usize(1..=often),
                "signal=KILL",
            ));
            runs += 1;
            assert!(runs < 50 * wanted, "the kills are not landing");
        }
        play.assert_nothing_is_lost();
    }
    println!("{kills} kills in {runs} runs");
}
