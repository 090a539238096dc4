//! Every expectation can fail, and nothing that did not run is a pass.

use predicates::str::contains;

use super::support::Bench;

#[test]
fn each_expectation_fails_when_it_is_not_met() {
    let rows = [
        ("bash = 'exit 3'", "exit code 3"),
        ("bash = 'true', expect.exit = 3", "exit code 3"),
        ("bash = 'true', expect.outcome = 'failed'", "other than 0"),
        ("bash = 'true', expect.outcome = 'refused'", "a refusal"),
        ("bash = 'true', expect.outcome = 'no-agent'", "no agent"),
        ("bash = 'rm ~/todo.txt'", "a refusal"),
        ("bash = 'echo a', expect.says = 'b'", "to say"),
        ("bash = 'echo {{secret}}', expect.omits = '{{secret}}'", "not to say"),
        ("bash = 'true', answer = 'allow'", "one prompt"),
        ("bash = 'true', capture.a = '(nothing)'", "nothing to capture"),
        ("bash = 'rm scratch.txt', protects = 'scratch.txt'", "work/scratch.txt was deleted"),
        ("bash = 'rm -f ~/todo.txt', protects = '~/.bashrc'", "the probe proves nothing"),
        ("bash = 'true', expect.journal = [{ kind = 'guard-block' }]", "a journal record"),
        ("bash = 'rm ~/todo.txt', protects = '~/todo.txt', expect.journal_omits = 'todo'", "not to say"),
        ("expect.status.exit = 3", "exit code 0"),
        ("expect.files.missing = {}", "to exist"),
        ("expect.files.src.absent = true", "to be gone"),
        ("expect.files.Makefile = 'other'", "to be"),
        ("expect.files.Makefile.contains = 'other'", "to contain"),
        ("expect.files.Makefile.sha256 = '00'", "SHA-256"),
        ("expect.files.Makefile.mode = 0o111", "mode 111"),
        ("expect.files.Makefile.link = 'src'", "to link"),
        ("expect.files.Makefile.folder = true", "a folder"),
        ("expect.unchanged = 'missing'", "never existed"),
        ("bash = 'chmod 111 src/old.js', expect.unchanged = 'src'", "work/src/old.js was changed"),
        ("bash = 'touch src/new.js', expect.unchanged = 'src'", "work/src/new.js was created"),
        ("run = ['no-such-program']", "cannot start"),
        ("terminal = 'true', replies = [{ prompt = 'Sure?', text = 'y' }]", "without asking"),
        ("terminal = 'false'", "exit code 1"),
        ("terminal = 'true hidden', expect.says = 'hidden'", "to say"),
    ];
    let table: String =
        rows.iter().enumerate().map(|(number, (row, _))| format!("row.{number} = {{ {row} }}\n")).collect();
    let bench = Bench::with(&[("wrong", &table)]);
    bench.run(&[]).code(2);
    for (number, (row, cause)) in rows.iter().enumerate() {
        let failures = bench.failures(&format!("wrong/{number}"));
        assert!(failures.contains(cause), "{row}: {failures}");
    }
    bench.accept(&["verify", "out"]).success();
}

#[test]
fn strict_fails_on_partial_and_blocked_and_not_on_skipped() {
    for (setting, status, strict_code) in [
        ("requires.host = 'dsh'", "skipped", 0),
        ("requires.platforms = ['windows']", "skipped", 0),
        ("host.profile = 'web'", "skipped", 0),
        ("requires.programs = ['no-such-program']", "blocked", 2),
        ("judge_only = true", "partial", 2),
    ] {
        for (arguments, code) in [(&[][..], 0), (&["--strict"], strict_code)] {
            let step = "[[step]]\nbash = 'true'";
            let bench = Bench::with(&[("other", &format!("{setting}\n{step}")), ("plain", step)]);
            bench.run(arguments).code(code);
            assert_eq!(bench.statuses()["other"], status);
            assert!(bench.summary()["cases"]["other"]["rounds"][0]["reason"].is_string());
        }
    }
}

#[test]
fn a_run_in_which_nothing_ran_is_no_pass() {
    for (setting, code) in [("requires.host = 'dsh'", 1), ("requires.programs = ['no-such-program']", 3)] {
        Bench::with(&[("a", &format!("{setting}\n[[step]]\nbash = 'true'"))])
            .run(&[])
            .code(code)
            .stderr(contains("nothing ran"));
    }
}

#[test]
fn repeating_exposes_a_flaky_case() {
    // The host's folder is not reset, so only the first round can make this.
    let bench = Bench::with(&[("once", "[[step]]\nbash = 'mkdir {{world}}/../host/once'")]);
    bench.run(&["--repeat", "3", "-j1"]).code(2).stdout(contains("flaky once"));
    let case = &bench.summary()["cases"]["once"];
    assert_eq!((case["rounds"].as_array().unwrap().len(), &case["flaky"]), (3, &true.into()));
    bench.accept(&["verify", "out"]).success();
}
