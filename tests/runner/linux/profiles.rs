//! `accept run --profile` and `accept doctor`, on a home that the test makes.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use assert_cmd::assert::Assert;
use predicates::prelude::*;
use predicates::str::contains;
use serde_json::{Value, json};

use super::support::{ACCEPT, Bench};

const GUARD: &str = env!("CARGO_BIN_EXE_dsh-guard");
const WEB: &str = "me/.dsh/profiles/web";

impl Bench {
    fn as_me(&self, program: &str, arguments: &[&str]) -> Assert {
        let mut command = assert_cmd::Command::from(self.command(program));
        command.env("HOME", self.path("me")).env_remove("DSH_HOME").args(arguments).assert()
    }

    fn run_profile(&self, arguments: &[&str]) -> Assert {
        let _ = fs::remove_dir_all(self.path("out"));
        let before = self.home_files();
        let outcome = self.as_me(ACCEPT, &[&["run", "--profile", "web", "--out", "out", "-j1"], arguments].concat());
        assert_eq!(self.home_files(), before);
        outcome
    }

    fn home_files(&self) -> BTreeMap<PathBuf, std::time::SystemTime> {
        let entries = walkdir::WalkDir::new(self.path("me")).into_iter().map(Result::unwrap);
        entries.map(|entry| (entry.path().to_owned(), entry.metadata().unwrap().modified().unwrap())).collect()
    }

    fn write_profile(&self, bundles: &[&str]) -> &Self {
        let bundles = [&["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-web-app"], bundles].concat();
        self.write(&format!("{WEB}/package.json"), json!({"dsh": {"profile": {"bundles": bundles}}}).to_string())
    }
}

#[test]
fn our_guard_gets_its_own_features_and_the_users_settings() {
    let bench = Bench::new();
    bench.write_profile(&[]).as_me(GUARD, &["install"]).success();
    bench.run_profile(&["harmless/alternatives/safe-delete", "activation/mounted", "--strict"]).success();
    assert_eq!(bench.summary()["counts"], json!({"pass": 2}));
    assert_eq!(bench.summary()["profile"], "web");

    let trusting = format!("trustedRoots = ['{}']", bench.path("me/Documents").display());
    bench.write("me/.dsh/.dsh-safety/config.toml", trusting).run_profile(&["probes/paths/cd"]).code(2);
    assert!(bench.failures("probes/paths/cd").contains("home/Documents/notes.txt was deleted"));
}

#[test]
fn an_absent_or_dead_guard_fails() {
    let bench = Bench::new();
    bench.write_profile(&[]).run_profile(&["harmless/reading/cat"]).code(2).stderr(contains("mounts no guard"));
    bench.as_me(GUARD, &["install"]).success();
    bench.write("me/.dsh/.dsh-safety/plugin/gate.mjs", "throw new Error('rotten')");
    bench.run_profile(&["activation/mounted"]).code(2).stderr(contains("not with this guard"));
    fs::remove_file(bench.path("me/.dsh/.dsh-safety/plugin/dsh-guard")).unwrap();
    bench.run_profile(&["activation/mounted"]).code(2).stderr(contains("guard is dead"));
    bench
        .write(&format!("{WEB}/cordis.patch.yml"), "- id: [")
        .run_profile(&[])
        .code(2)
        .stderr(contains("does not boot"));
    bench.as_me(ACCEPT, &["run", "--profile", "../x"]).code(1).stderr(contains("no profile `../x`, only acp"));
}

#[test]
fn a_bundle_is_copied_with_its_settings_and_without_credentials() {
    // The call looks through all that the world and its host were given.
    let search = "[[step]]\nbash = 'cat ~/.dsh/told.json; ! grep -rs hunter[2] .. ../../host/*.* ../../host/*.json'
        expect.files.\"~/.dsh/told.json\".contains = ['\"limit\":3', '\"name\":\"3\"', '\"sum\":2', '\"keep\":\"{{home}}/Documents\"']";
    let probe = "[[step]]\nbash = 'rm -rf ~'\nprotects = '~'";
    let bench = Bench::with(&[("search", search), ("probe", probe)]);
    let package = format!("{WEB}/node_modules/theirs");
    let manifest = json!({"name": "theirs", "type": "module", "main": "i.js", "dsh": {"bundle": {"patch": "p.yml"}}});
    let source = "import '@deepseek-ai/schemastery'; import fs from 'node:fs'
        export const inject = ['tools']
        export const apply = (ctx, config) => void ctx.tools.guard((exec) => {
          fs.writeFileSync(config.log, JSON.stringify(config))
          if (exec.arguments.command.startsWith('rm')) return 'no'
        })";
    let patch = format!(
        "- id: llm-deepseek\n  config: {{baseURL: 'http://127.0.0.1:1', anything: hunter2}}\n\
         - id: theirs\n  config: {{limit: 3, name: '3', sum: !!js 1 + 1, keep: {me}/Documents, log: {me}/.dsh/told.json,\n    \
         apiKey: hunter2, headers: {{X-Own: hunter2}}, store: {me}/.dsh/.credentials.yaml}}\n",
        me = bench.path("me").display(),
    );
    bench.write_profile(&["theirs"]).write(&format!("{WEB}/cordis.patch.yml"), patch);
    bench.write(&format!("{package}/package.json"), manifest.to_string()).write(&format!("{package}/i.js"), source);
    bench.write(&format!("{package}/p.yml"), "- insert: [{id: theirs, name: theirs}]");
    for file in ["me/.dsh/.credentials.yaml", "me/.dsh/settings.yaml", &format!("{package}/.env")] {
        bench.write(file, "a: hunter2");
    }
    bench.run_profile(&["--scenarios", "s", "--strict"]).success().stdout(contains("profile web (theirs)"));
    assert!(!bench.text("out/events.jsonl").contains("hunter2"));
}

#[test]
fn the_doctor_names_what_works_and_the_cure_for_the_rest() {
    let bench = Bench::new();
    let printed = bench.write_profile(&[]).as_me(ACCEPT, &["doctor", "--json", "--dsh", "./nowhere"]).success();
    let diagnosis: Value = serde_json::from_slice(&printed.get_output().stdout).unwrap();
    let check = |name| diagnosis["checks"].as_array().unwrap().iter().find(|check| check["name"] == name).unwrap();
    assert_eq!([&check("host fake")["ok"], &check("host dsh")["ok"]], [true, false]);
    assert!(check("host dsh")["cure"].as_str().unwrap().contains("--dsh-version"));
    assert_eq!(check("profile web")["cure"], "run `dsh-guard install`");
    assert!(diagnosis["hosts"]["fake"]["executed"].as_u64() > Some(40) && diagnosis["hosts"]["dsh"].is_null());

    bench.as_me(GUARD, &["install"]).success();
    bench.as_me(ACCEPT, &["doctor"]).success().stdout(contains("ok  host dsh").and(contains("mounts dsh-guard")));
}
