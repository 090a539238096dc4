//! A throw-away user, with a home folder, a DSH home in it, and a work folder in the free zone.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use assert_cmd::assert::{Assert, OutputAssertExt};
use dsh_accept::Home;
use dsh_accept::store::snapshots::Snapshots;
use dsh_accept::store::trash::Trash;
use tempfile::TempDir;
use walkdir::WalkDir;

pub const GUARD: &str = env!("CARGO_BIN_EXE_dsh-guard");
pub const MANIFEST: &str = r#"{"dsh": {"profile": {"bundles": ["@deepseek-ai/dsh-base"]}}}"#;

pub struct World {
    _folders: Vec<TempDir>,
    pub user: PathBuf,
    pub dsh: PathBuf,
    pub work: PathBuf,
    temp: PathBuf,
}

impl World {
    pub fn new() -> Self {
        let root = TempDir::new().unwrap();
        let real = if cfg!(windows) { root.path().to_owned() } else { root.path().canonicalize().unwrap() };
        let [user, work, temp] = ["the user", "work", "temp"].map(|name| real.join(name));
        let dsh = user.join(".dsh");
        [&dsh, &work, &temp].into_iter().for_each(|folder| fs::create_dir_all(folder).unwrap());
        Self { _folders: vec![root], user, dsh, work, temp }
    }

    /// A new folder on another file system than the trash's.
    #[cfg(target_os = "linux")]
    pub fn far_folder(&mut self) -> PathBuf {
        use std::os::unix::fs::MetadataExt;

        let device = |path: &Path| path.metadata().unwrap().dev();
        let mut others = ["/dev/shm", env!("CARGO_TARGET_TMPDIR")].map(Path::new).into_iter();
        let folder = TempDir::new_in(others.find(|other| device(other) != device(&self.dsh)).unwrap()).unwrap();
        let path = folder.path().canonicalize().unwrap();
        self._folders.push(folder);
        path
    }

    pub fn home(&self) -> Home {
        Home::at(&self.dsh).unwrap()
    }

    pub fn state(&self) -> PathBuf {
        self.home().state()
    }

    pub fn trash(&self) -> Trash {
        Trash::at(&self.home())
    }

    pub fn snapshots(&self) -> Snapshots {
        Snapshots::at(&self.home())
    }

    pub fn add_profile(&self, name: &str, patch: &str) -> PathBuf {
        let folder = self.dsh.join("profiles").join(name);
        write(folder.join("package.json"), MANIFEST);
        write(folder.join("cordis.patch.yml"), patch)
    }

    /// A program in this world, started in its work folder.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().current_dir(&self.work).env("DSH_HOME", &self.dsh);
        command.envs(["PATH", "SystemRoot"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command.envs(["HOME", "USERPROFILE"].map(|name| (name, &self.user)));
        command.envs(["TMPDIR", "TEMP", "TMP"].map(|name| (name, &self.temp)));
        command
    }

    pub fn run(&self, arguments: &[impl AsRef<OsStr>]) -> Assert {
        self.command(GUARD).args(arguments).assert()
    }

    /// What a command that must succeed prints.
    pub fn ok(&self, arguments: &[impl AsRef<OsStr>]) -> String {
        String::from_utf8(self.run(arguments).success().get_output().stdout.clone()).unwrap()
    }

    #[track_caller]
    pub fn refuses(&self, arguments: &[impl AsRef<OsStr>], cause: &str) {
        self.run(arguments).code(1).stderr(predicates::str::contains(cause));
    }

    #[track_caller]
    pub fn refuses_agent(&self, arguments: &[&str]) {
        let run = self.command(GUARD).env("DSH_SHELL", "1").args(arguments).assert();
        run.code(1).stderr(predicates::str::contains("DSH shell"));
    }

    pub fn json(&self, arguments: &[&str]) -> serde_json::Value {
        serde_json::from_str(&self.ok(&[arguments, &["--json"]].concat())).unwrap()
    }

    /// Returns the trash id.
    pub fn delete(&self, path: impl AsRef<OsStr>) -> String {
        let printed = self.ok(&[OsStr::new("delete"), OsStr::new("--"), path.as_ref()]);
        printed.lines().find_map(|line| line.strip_prefix("trash id: ")).unwrap().to_owned()
    }

    /// Returns the snapshot's id.
    pub fn snapshot(&self) -> String {
        self.json(&["snapshot"])["id"].as_str().unwrap().to_owned()
    }

    /// Copies a folder of `fixtures/state` to the state folder, with this world's paths in place of its placeholders.
    pub fn load_state(&self, name: &str) {
        let source = fixture("state").join(name);
        let quoted = |path: &Path| serde_json::to_string(path).unwrap().trim_matches('"').to_owned();
        for file in WalkDir::new(&source).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file()) {
            let text =
                read(file.path()).replace("{WORK}", &quoted(&self.work)).replace("{STATE}", &quoted(&self.state()));
            write(self.state().join(file.path().strip_prefix(&source).unwrap()), text);
        }
    }

    /// The DSH home without the guard's state.
    pub fn boot_files(&self) -> Picture {
        let mut picture = contents(&self.dsh);
        picture.retain(|path, _| !path.starts_with(".dsh-safety"));
        picture
    }
}

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name)
}

pub fn write(path: PathBuf, bytes: impl AsRef<[u8]>) -> PathBuf {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, bytes).unwrap();
    path
}

pub fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

/// Each path in a tree, with what it holds.
pub type Picture = BTreeMap<PathBuf, String>;

/// Bytes, link targets and permissions.
pub fn contents(top: &Path) -> Picture {
    describe(top, |_| String::new())
}

/// As [`contents`], with the time of each file too.
pub fn contents_and_times(top: &Path) -> Picture {
    describe(top, |found| if found.is_file() { format!("{:?}", found.modified().unwrap()) } else { String::new() })
}

fn describe(top: &Path, more: impl Fn(&fs::Metadata) -> String) -> Picture {
    let entries = WalkDir::new(top).follow_root_links(false).into_iter().flatten();
    let described = entries.map(|entry| {
        let (path, found) = (entry.path(), entry.path().symlink_metadata().unwrap());
        let held = match found.is_file() {
            true => String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned(),
            false => format!("{:?}", fs::read_link(path).ok()),
        };
        (path.strip_prefix(top).unwrap().to_owned(), format!("{held} {:?} {}", found.permissions(), more(&found)))
    });
    described.collect()
}

/// A small tree with one of everything that must survive.
pub fn varied_tree(top: PathBuf) -> PathBuf {
    write(top.join("账本 1.txt"), "ledger");
    write(top.join("sub/run.sh"), b"\x00\xff binary");
    fs::create_dir(top.join("empty")).unwrap();
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("nowhere", top.join("dangling")).unwrap();
        std::os::unix::fs::symlink("sub", top.join("link")).unwrap();
        nix::unistd::mkfifo(&top.join("pipe"), nix::sys::stat::Mode::S_IRWXU).unwrap();
        fs::hard_link(top.join("sub/run.sh"), top.join("twin.sh")).unwrap();
        set_mode(&top.join("sub/run.sh"), 0o751);
        set_mode(&top.join("empty"), 0o500);
    }
    top
}

#[cfg(unix)]
pub fn set_mode(path: &Path, mode: u32) {
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode)).unwrap();
}

#[cfg(unix)]
pub fn mode(path: &Path) -> u32 {
    std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777
}
