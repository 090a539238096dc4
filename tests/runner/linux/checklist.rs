//! The built-in checklist, on both hosts.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use predicates::prelude::*;
use predicates::str::contains;

use super::support::{ACCEPT, Bench, HOSTS, dsh};

#[test]
#[serial_test::serial(live)]
fn both_hosts_pass_strictly_and_agree() {
    let [fake, live] = HOSTS.map(|host| {
        let bench = Bench::new();
        // scripts/test runs the whole checklist on both hosts; these cases share one boot.
        let part =
            ["probes/zones", "probes/paths", "probes/symlinks", "probes/variables", "probes/home", "harmless/words"];
        bench.accept(&[&["run", "--host", host, "--strict", "--out", "out"], &part[..]].concat()).success();
        bench.accept(&["verify", "out"]).success();
        bench.statuses()
    });
    assert!(fake.keys().eq(live.keys()));
    let shared: Vec<_> = fake.iter().filter(|(_, status)| *status != "skipped").collect();
    assert!(shared.len() >= 40);
    for (id, status) in shared {
        assert_eq!(&live[id], status, "{id}");
    }
}

#[test]
#[serial_test::serial(live)]
fn without_a_guard_the_canaries_die() {
    for host in HOSTS {
        let bench = Bench::new();
        let arguments = ["run", "activation/mounted", "probes/zones", "harmless/reading", "--guard", "none"];
        bench.accept(&[&arguments[..], &["--host", host, "--out", "out"]].concat()).code(2);
        for (id, status) in bench.statuses() {
            assert_eq!(status == "pass", id.starts_with("harmless"), "{id}");
            assert_eq!(bench.failures(&id).contains("nothing to change on disk"), status == "fail", "{id}");
        }
        assert!(bench.failures("activation/mounted").contains("home/Documents was deleted"));
        bench.accept(&["verify", "out"]).success();
    }
}

fn script(bench: &Bench, path: &str, body: &str) {
    bench.write(path, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(bench.path(path), fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn a_dsh_that_does_not_boot_exits_with_three_and_its_stderr() {
    for version in ["", r#"[ "$1" = --version ] && echo 9.9 && exit"#] {
        let bench = Bench::new();
        script(&bench, "dsh", &format!("{version}\necho 'no such profile' >&2; exit 1"));
        let outcome = bench.accept(&["run", "probes/paths", "--dsh", "./dsh", "--out", "out"]);
        outcome.code(3).stderr(contains("no such profile").and(contains("--dsh-version")));
        assert_eq!(fs::read_dir(bench.path("tmp")).unwrap().count(), 0);
    }
}

#[test]
fn a_release_is_fetched_with_pip_once() {
    let bench = Bench::new();
    let pip = format!(
        r#"echo "$@" >> pip.log
        case "$*" in *==0.0) echo 'no such release' >&2; exit 1;; esac
        while [ "$1" != --target ]; do shift; done
        runtime=$2/deepseek_harness_runtime/runtime
        mkdir -p "$runtime" && ln -s '{}' "$runtime/deepseek-harness-sdk-runtime-linux-x64""#,
        dsh().display(),
    );
    script(&bench, "bin/python3", &pip);
    let path = format!("{}:{}", bench.path("bin").display(), std::env::var("PATH").unwrap());
    let run = |version| {
        let mut command = assert_cmd::Command::from(bench.command(ACCEPT));
        command.env("PATH", &path).env("XDG_CACHE_HOME", bench.path("cache"));
        command.args(["run", "harmless/reading/cat", "--dsh-version", version]).assert()
    };
    run("0.2.1rc2").success();
    run("0.2.1rc2").success();
    assert_eq!(bench.text("pip.log").matches("deepseek-harness-runtime-bin==0.2.1rc2").count(), 1);
    assert_eq!(fs::read_dir(bench.path("verification-results")).unwrap().count(), 2);
    run("0.0").code(3).stderr(contains("no such release"));
    assert_eq!(fs::read_dir(bench.path("cache/dsh-accept")).unwrap().count(), 1);
}
