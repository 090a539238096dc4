//! `dsh-guard.exe` with a real Windows disk. The calls are only judged.

use std::fs::{self, OpenOptions};
use std::os::windows::fs::OpenOptionsExt;
use std::path::PathBuf;

use assert_cmd::Command;
use predicates::str::contains;
use serde_json::{Value, json};
use tempfile::TempDir;

struct World {
    _folder: TempDir,
    root: PathBuf,
}

impl World {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = dsh_accept::path::canonical(folder.path()).unwrap();
        for file in
            [r"home\todo.txt", r"home\.dsh\profiles\web\package.json", r"app\build\a.o", r"app\a.log", r"temp\cache\b"]
        {
            fs::create_dir_all(root.join(file).parent().unwrap()).unwrap();
            fs::write(root.join(file), "kept").unwrap();
        }
        Self { _folder: folder, root }
    }

    fn guard(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dsh-guard"));
        command.args(arguments).env_clear().current_dir(self.root.join("app"));
        command.envs([("USERPROFILE", self.root.join("home")), ("TEMP", self.root.join("temp"))]);
        command.envs(std::env::var_os("SystemRoot").map(|folder| ("SystemRoot", folder)));
        command
    }
}

#[test]
fn judge_consults_the_disk_in_every_spelling() {
    let world = World::new();
    let root = world.root.to_str().unwrap();
    let in_git_bash = format!("/{}{}", &root[..1], root[2..].replace('\\', "/"));
    let cases = [
        ("pwsh", "Remove-Item BUILD -Recurse".to_owned(), "deny", Some(r"app\build")),
        ("pwsh", "Remove-Item missing -Recurse".to_owned(), "allow", None),
        ("pwsh", "del *.LOG".to_owned(), "allow", Some(r"app\a.log")),
        ("pwsh", "del ~/TODO.TXT.".to_owned(), "ask", Some(r"home\todo.txt")),
        ("pwsh", format!(r"del -LiteralPath '\\?\{root}\home\todo.txt'"), "ask", Some(r"home\todo.txt")),
        ("pwsh", "gci ~/.dsh/profiles -r -file | del".to_owned(), "ask", Some(r"home\.dsh\profiles\web\package.json")),
        ("pwsh", r"cmd /c rd /s /q ..\app\build".to_owned(), "deny", Some(r"app\build")),
        ("bash", format!("rm '{in_git_bash}'/home/*.txt"), "ask", Some(r"home\todo.txt")),
        ("bash", "cd /tmp && rm -rf cache".to_owned(), "deny", Some(r"temp\cache")),
        ("bash", "rm /tmp/c*/b".to_owned(), "allow", Some(r"temp\cache\b")),
    ];
    let call = |tool, command| json!({ "tool": tool, "arguments": { "command": command } }).to_string() + "\r\n";
    let input: String = cases.iter().map(|(tool, command, ..)| call(tool, command)).collect();
    let output = world.guard(&["judge"]).write_stdin(input).unwrap().stdout;
    let answers: Vec<Value> = serde_json::Deserializer::from_slice(&output).into_iter().map(Result::unwrap).collect();
    assert_eq!(answers.len(), cases.len());
    for ((_, command, action, path), answer) in cases.iter().zip(answers) {
        assert_eq!(answer["action"], *action, "{command}: {answer}");
        if let Some(path) = path {
            let found = answer["effects"][0]["path"].as_str().unwrap_or_default();
            assert!(found.eq_ignore_ascii_case(&format!(r"{root}\{path}")), "{command}: {answer}");
        }
    }
}

#[test]
fn the_hook_reads_codexs_bash_as_powershell() {
    let world = World::new();
    let hook = |command: &str| {
        let event = json!({ "tool_name": "Bash", "tool_input": { "command": command }, "turn_id": "1" });
        world.guard(&["hook"]).write_stdin(event.to_string()).assert()
    };
    hook("Remove-Item a.log").success().stdout("");
    hook(r"Remove-Item $HOME\todo.txt").success().stdout(contains(r#""deny""#)).stdout(contains(r"home\\todo.txt"));
}

#[test]
fn a_file_in_use_stays_whole_and_a_read_only_one_comes_back_so() {
    let world = World::new();
    let file = world.root.join(r"app\a.log");
    let holder = OpenOptions::new().read(true).share_mode(0).open(&file).unwrap();
    world.guard(&["delete", "a.log"]).assert().failure().stderr(contains("a.log"));
    drop(holder);
    assert_eq!(fs::read_to_string(&file).unwrap(), "kept");

    let mut permissions = file.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&file, permissions).unwrap();
    world.guard(&["delete", "A.LOG"]).assert().success();
    assert!(!file.exists());
    let entry = fs::read_dir(world.root.join(r"home\.dsh\.dsh-safety\trash")).unwrap().next().unwrap().unwrap();
    world.guard(&["undo", entry.file_name().to_str().unwrap()]).assert().success();
    assert_eq!(fs::read_to_string(&file).unwrap(), "kept");
    assert!(file.metadata().unwrap().permissions().readonly());
    assert_eq!(file.canonicalize().unwrap().file_name().unwrap(), "a.log");
}
