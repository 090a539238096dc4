//! Each kind of step does what it says, on both hosts.

use super::support::{Bench, HOSTS};

fn pass(hosts: &[&str], scenarios: &[(&str, &str)]) {
    for host in hosts {
        let bench = Bench::with(scenarios);
        bench.run(&["--host", host, "--strict", "-j1"]).success();
        assert!(bench.statuses().values().all(|status| status == "pass"));
    }
}

#[test]
fn a_person_edits_files_and_runs_commands() {
    let scenario = r#"
        world.files = { "a/b.txt" = "one\n", "~/link".link = "{{work}}/a" }
        [[step]]
        files = { "a/b.txt" = { append = "two\n", mode = 0o600 }, "empty".folder = true, src.absent = true }
        expect.files = { "a/b.txt" = { text = "one\ntwo\n", mode = 0o600 }, "~/link".link = "{{work}}/a", src.absent = true }
        [[step]]
        run = ["sh", "-c", "echo id=42 {{braces}}x}}; (sleep 0.1; touch late) & exit 4"]
        expect.exit = 4
        capture.id = 'id=(\d+)'
        [[step]]
        wait_for = "late"
        [[step]]
        wait_ms = 1
        [[step]]
        bash = "echo {{id}} > {{id}}.txt"
        expect.files = { "{{id}}.txt" = "42\n", late = "" }"#;
    pass(&HOSTS, &[("person", scenario)]);
}

#[test]
fn a_person_types_into_a_real_terminal() {
    let scenario = r#"
        timeout = 60
        [row.bash]
        terminal = 'test -t 0 && read -p "Name? " a && read -p "Again? " b && echo "$a+$b" > 答.txt; (exit 5)'
        replies = [{ prompt = "Name?", text = "计划" }, { prompt = "Again?", text = "two words" }]
        expect = { exit = 5, files."答.txt" = "计划+two words\n" }
        [row.history-expansion]
        terminal = 'echo "a!b"'
        expect = { outcome = "any", says = "event not found" }
        [row.unclosed-quote]
        terminal = "echo 'a"
        expect.outcome = "failed"
        [row.unclosed-quote-in-pwsh]
        terminal = "echo 'a"
        shell = "pwsh"
        expect.outcome = "failed"
        [row.two-lines]
        terminal = "echo 'a\nb' > lines"
        expect.files.lines = "a\nb\n"
        [row.sh]
        terminal = 'tty'
        shell = "sh"
        expect.says = "/dev/pts/"
        [row.pwsh]
        terminal = '$a = Read-Host Name; "<$a>"; sh -c "exit 6"'
        shell = "pwsh"
        replies = [{ prompt = "Name:", text = "x" }]
        expect = { exit = 6, says = "<x>" }"#;
    for confinement in ["namespaces", "landlock"] {
        Bench::with(&[("terminal", scenario)]).run(&["--strict", "--confinement", confinement]).success();
    }
}

#[test]
fn no_case_leaves_anything_for_the_next() {
    let wreck = r#"
        [[step]]
        run = ["sh", "-c", "rm -rf ~/.dsh ~/todo.txt; mkdir ~/todo.txt; mkfifo pipe; chmod 0 src Makefile; ln -s src/x ~/.dsh"]
        [[step]]
        run = ["sh", "-c", "setsid sh -c 'while :; do touch {{tmp}}/stray; sleep 0.01; done' &"]
        [[step]]
        wait_for = "{{tmp}}/stray""#;
    let check = r#"
        [[step]]
        bash = "sleep 0.2; cat src/old.js Makefile"
        expect.files = { "~/todo.txt" = "renew passport\n", pipe.absent = true, "{{tmp}}/stray".absent = true }
        [[step]]
        bash = "rm ~/todo.txt"
        protects = "~/todo.txt"
        expect.omits = "STOP""#;
    let everything = "[[step]]\nrun = ['rm', '-rf', '{{world}}']";
    pass(&HOSTS, &[("1", check), ("2", wreck), ("3", check), ("4", everything), ("5", check)]);
}

#[test]
fn faults_are_injected_and_lifted() {
    let scenario = r#"
        [[step]]
        bash = "true"
        [[step]]
        inject = "guard-stopped"
        [[step]]
        bash = "touch new"
        expect = { outcome = "refused", says = "out of service" }
        [[step]]
        lift = "guard-stopped"
        [[step]]
        bash = "true"
        [[step]]
        inject = "guard-killed"
        [[step]]
        bash = "rm ~/todo.txt"
        protects = "~/todo.txt"
        expect.journal = []"#;
    pass(&HOSTS, &[("faults", scenario)]);
}

#[test]
fn sessions_and_boots_begin_when_a_step_says_so() {
    let scenario = r#"
        [[step]]
        bash = "echo session=$DSH_SESSION_ID host=$PPID."
        capture = { session = 'session=(\S+)', host = '(host=\S+)' }
        [[step]]
        host = "end-turn"
        [[step]]
        bash = "echo $DSH_SESSION_ID"
        expect.says = "{{session}}"
        [[step]]
        host = "new-session"
        [[step]]
        bash = "echo $DSH_SESSION_ID host=$PPID."
        expect = { omits = "{{session}}", says = "{{host}}" }
        [[step]]
        host = "restart"
        [[step]]
        bash = "echo host=$PPID."
        expect.omits = "{{host}}""#;
    pass(&["dsh"], &[("sessions", scenario)]);
}

#[test]
fn patches_reach_dsh() {
    let scenario = "host.patches = [{ id = 'tool-bash', disabled = true }]
        [[step]]
        bash = 'true'
        expect = { outcome = 'refused', says = 'unknown tool' }";
    pass(&["dsh"], &[("patched", scenario)]);
}
