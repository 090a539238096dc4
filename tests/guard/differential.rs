//! Generated commands are run for real, confined by bubblewrap. Whatever they change must have been predicted.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use dsh_accept::policy::Judgement;

use crate::world::{World, check_all};

const FILES: [&str; 22] = [
    "a.tmp",
    "b.tmp",
    "'my notes.txt'",
    "new",
    "../new",
    "~/todo.txt",
    "shared/notes.txt",
    "profile.yml",
    "*.tmp",
    "logs/*",
    "$f",
    "\"$f\"",
    "\"$d/x\"",
    "${f%.*}.tmp",
    "${u:-scratch.txt}",
    "{a,b}.tmp",
    "\"$(echo a.tmp)\"",
    "\"${list[@]}\"",
    "$(basename \"$f\")",
    "old.js",
    "\"$1\"",
    "shared/../todo.txt",
];
const FOLDERS: [&str; 14] = [
    "src",
    "logs",
    "empty",
    "made",
    "made/sub",
    "shared",
    "shared/",
    "~/Pictures",
    "$d",
    "\"$d\"",
    "..",
    "dist/*",
    "missing",
    "\"$(dirname \"$f\")\"",
];
const SIMPLE: [&str; 34] = [
    "rm -f F",
    "rm F F",
    "rm -r D",
    "rm -rf D F",
    "rmdir D",
    "mv F F",
    "mv F D",
    "mv D D",
    "cp F F",
    "cp F D",
    "cp -r D D",
    "ln -s D made",
    "ln -sf F F",
    "mkdir -p D",
    "touch F",
    "echo x > F",
    "echo x >> F",
    "echo x | tee F",
    "truncate -s 0 F",
    "sed -i s/a/b/ F",
    "cd D",
    "cd D",
    "f=F",
    "d=D",
    "list=(F F)",
    "list+=(F)",
    "set -- F",
    "set -e",
    "export f d",
    "find D -type f -delete",
    "find D -name '*.js' | xargs rm -f",
    "ls D | while read -r f; do C; done",
    "gzip -f F",
    "echo 'rm -f F' > run.sh; sh run.sh",
];
const CONDITIONS: [&str; 7] =
    ["[ -f F ]", "[ -d D ]", "[[ $f == *.tmp ]]", "cmp -s F F", "cd D", "[ -z \"$d\" ]", "! test -e F"];
const COMPOUND: [&str; 14] = [
    "C; C",
    "C; C; C",
    "C && C",
    "T && C",
    "T || C",
    "T && C || C",
    "if T; then C; else C; fi",
    "( C ); C",
    "{ C; } > F",
    "for f in F F; do C; done",
    "for d in D D; do T && continue; C; done",
    "g() { local f=$1; T || return; C; }; g F; C",
    "case $f in *.tmp) C;; *) C;; esac",
    "T || exit; C",
];

/// Fills the capitals that stand alone in `template`: File, Directory, Test and Command.
fn fill(template: &str, depth: usize, random: &mut fastrand::Rng) -> String {
    let piece = |text: &str| {
        let (word, end) = text.split_at(text.trim_end_matches(|c: char| !c.is_alphanumeric()).len());
        let choices: &[&str] = match word {
            "F" => &FILES,
            "D" => &FOLDERS,
            "T" => &CONDITIONS,
            "C" if depth > 0 && random.u8(..3) > 0 => {
                return format!("{{ {}; }}{end}", fill(random.choice(COMPOUND).unwrap(), depth - 1, random));
            }
            "C" => return format!("{{ {}; }}{end}", fill(random.choice(SIMPLE).unwrap(), 0, random)),
            _ => return text.to_owned(),
        };
        let chosen = random.choice(choices).unwrap();
        if word == "T" { fill(chosen, 0, random) + end } else { format!("{chosen}{end}") }
    };
    template.split_inclusive(|c: char| !c.is_alphanumeric()).map(piece).collect()
}

/// Each file and link under `root`, with its content or target.
fn files(root: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = walkdir::WalkDir::new(root).into_iter().flatten().filter(|entry| !entry.file_type().is_dir());
    let content = |path: &Path| {
        fs::read_link(path).map(|to| to.into_os_string().into_encoded_bytes()).or_else(|_| fs::read(path))
    };
    entries.map(|entry| (entry.path().to_owned(), content(entry.path()).unwrap_or_default())).collect()
}

fn run_confined(world: &World, command: &str) {
    let mut bwrap = Command::new("bwrap");
    bwrap.args([
        "--unshare-all",
        "--die-with-parent",
        "--cap-drop",
        "ALL",
        "--ro-bind",
        "/",
        "/",
        "--dev",
        "/dev",
        "--bind",
    ]);
    bwrap
        .args([world.root(), world.root()])
        .arg("--chdir")
        .arg(world.path("ws"))
        .args(["timeout", "20", "bash", "-c", command]);
    let output =
        bwrap.env_clear().envs(world.variables()).stdin(Stdio::null()).output().expect("bubblewrap is installed");
    assert!(!output.stderr.starts_with(b"bwrap:"), "{}", String::from_utf8_lossy(&output.stderr));
}

/// Whether an effect names `path` or a folder above it. One with holes counts for all that its known part holds.
fn covers(judgement: &Judgement, path: &Path, exactly: bool) -> bool {
    judgement.findings.iter().any(|finding| match finding.effect.path() {
        Some(place) if place.is_known() => path.starts_with(place.as_path()),
        Some(place) => !exactly && place.known_part().is_none_or(|part| path.starts_with(part.as_path())),
        None => !exactly,
    })
}

#[test]
fn every_real_change_was_predicted() {
    let (mut changes, mut exact) = (0, 0);
    check_all(0..crate::fuzz::cases(200), |seed| {
        // The variables start out set, so that no command is aimed at the real root.
        let command = "f=b.tmp d=drafts; ".to_owned() + &fill("C; C; C", 2, &mut fastrand::Rng::with_seed(seed));
        let world = World::new();
        let (before, judgement) = (files(world.root()), world.bash(&command));
        run_confined(&world, &command);
        let after = files(world.root());
        let changed: Vec<&PathBuf> =
            before.keys().chain(after.keys()).filter(|path| before.get(*path) != after.get(*path)).collect();
        changes += changed.len();
        exact += changed.iter().filter(|path| covers(&judgement, path, true)).count();
        let missed = changed.iter().find(|path| !covers(&judgement, path, false))?;
        Some(format!("seed {seed}: {} after {command}", world.short(&missed.display().to_string())))
    });
    assert!(changes > 500 && exact * 100 > changes * 95, "{exact} of {changes} changes were predicted by name");
}
