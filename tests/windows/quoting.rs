//! Each line from `quote::line` is run by the real shell, and the program must receive the very same words.
//!
//! The program only prints its arguments, and the words hold no command, so a wrongly quoted line harms nothing.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use dsh_accept::quote::{self, Shell};

use crate::wine;

const PIECES: &[&str] = &[
    "q", "Z", "7", "1kb", "0x1", " ", "  ", "\t", "'", "\"", "`", "$", "$HOME", "%", "%PATH%", "!", "!PATH!", "&", "|",
    "^", "<", ">", "(", ")", "{", "}", "[", "]", "*", "?", "~", "#", ";", ",", "=", "@", "-", "--", "-q.z", ":", ".",
    "/", "\\", "\\\\", "工作", "é", "‘", "’", "“", "”", "–", "",
];
const FOLDERS: &[&str] = &["plain", "my tools", "it's $HOME `x`", "50% & more!", "%PATH%", "工作 ’文档 (1)"];

/// Seeded command lines: the index of the program's folder, and its arguments.
fn samples(count: usize) -> Vec<(usize, Vec<String>)> {
    let mut random = fastrand::Rng::with_seed(11);
    let mut word = move || (0..random.usize(1..5)).map(|_| *random.choice(PIECES).unwrap()).collect::<String>();
    (0..count).map(|index| (index % FOLDERS.len(), (0..4).map(|_| word()).collect())).collect()
}

fn line(shell: Shell, program: &str, arguments: &[String]) -> String {
    quote::line(shell, &[&[program.to_owned()], arguments].concat())
}

/// The program prints one line, with each argument in hexadecimal UTF-8 and followed by a dot.
fn assert_received(output: &Output, samples: &[(usize, Vec<String>)], lines: &[String]) {
    let stdout = String::from_utf8_lossy(&output.stdout);
    let mut received = stdout.lines().filter_map(|line| Some(line.split_once("received ")?.1));
    for ((_, arguments), line) in samples.iter().zip(lines) {
        let expected: String = arguments.iter().map(|argument| hex::encode(argument) + ".").collect();
        assert_eq!(received.next(), Some(&*expected), "{line}\n{}", String::from_utf8_lossy(&output.stderr));
    }
}

fn compile(compiler: &str, flags: &[&str], program: &Path) {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/print-arguments.c");
    assert!(Command::new(compiler).args(flags).arg(source).arg("-o").arg(program).status().unwrap().success());
    fs::set_permissions(program, fs::Permissions::from_mode(0o755)).unwrap();
}

fn place_in_folders(root: &Path, name: &str) {
    for folder in FOLDERS {
        fs::create_dir(root.join(folder)).unwrap();
        fs::hard_link(root.join(name), root.join(folder).join(name)).unwrap();
    }
}

fn round_trip(shell: Shell, interpreter: &[&str]) {
    let root = tempfile::tempdir().unwrap();
    compile("cc", &[], &root.path().join("show"));
    place_in_folders(root.path(), "show");
    let samples = samples(300);
    let program = |folder: usize| format!("{}/{}/show", root.path().display(), FOLDERS[folder]);
    let lines: Vec<_> = samples.iter().map(|(folder, arguments)| line(shell, &program(*folder), arguments)).collect();
    fs::write(root.path().join("lines.ps1"), lines.join("\n")).unwrap();
    let output = Command::new(interpreter[0])
        .args(&interpreter[1..])
        .arg("lines.ps1")
        .current_dir(root.path())
        .env("HOME", root.path())
        .envs([("POWERSHELL_TELEMETRY_OPTOUT", "1"), ("POWERSHELL_UPDATECHECK", "Off")])
        .output()
        .expect("the shell is on PATH; scripts/test installs it");
    assert_received(&output, &samples, &lines);
}

#[test]
fn bash_passes_the_words_on() {
    round_trip(Shell::Posix, &["bash"]);
}

#[test]
fn dash_passes_the_words_on() {
    round_trip(Shell::Posix, &["dash"]);
}

#[test]
fn pwsh_passes_the_words_on() {
    round_trip(Shell::PowerShell, &["pwsh", "-NoProfile", "-NonInteractive", "-File"]);
}

#[test]
fn cmd_under_wine_passes_the_words_on() {
    let mut wine = wine::command();
    let root = tempfile::tempdir().unwrap();
    compile("x86_64-w64-mingw32-gcc", &["-municode"], &root.path().join("show.exe"));
    place_in_folders(root.path(), "show.exe");
    let samples = samples(60);
    let program =
        |folder: usize| format!("Z:{}/{}/show.exe", root.path().display(), FOLDERS[folder]).replace('/', "\\");
    let lines: Vec<_> = samples.iter().map(|(folder, words)| line(Shell::Cmd, &program(*folder), words)).collect();
    let mut child = wine.arg(wine::typist(root.path())).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all((lines.join("\n") + "\n").as_bytes()).unwrap();
    assert_received(&child.wait_with_output().unwrap(), &samples, &lines);
}
