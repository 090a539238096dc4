//! The token loop: refused with a request id, approved, run once.

use std::fs;

use dsh_accept::serve::protocol::{Prompt, Reply, Request};
use serde_json::json;

use crate::world::{World, assert_has, bash, field, put, request_in};

const RM: &str = "rm notes.txt";

#[test]
fn an_approval_works_once_and_every_step_is_journalled() {
    let world = World::new();
    let mut host = world.host();
    let refusal = host.refused(bash(RM));
    assert!(!refusal.contains("STOP:"));
    world.grant(&refusal);
    // Models reword the description when they try again.
    let note = host.allowed(("bash", json!({ "command": RM, "description": "as approved" }))).unwrap();
    let again = host.refused(bash(RM));
    assert_ne!(request_in(&again), request_in(&refusal));
    assert!(!again.contains("STOP:"));

    let records: Vec<_> = world.store().journal().records().unwrap().collect();
    let kinds: Vec<_> = records.iter().map(|record| record.kind.as_str()).collect();
    assert_eq!(kinds[..5], ["approval-request", "guard-block", "approval-grant", "approval-consume", "save"]);
    assert!(records.iter().all(|record| record.text("session") == Some("s1")));

    fs::remove_file(world.app.join("notes.txt")).unwrap();
    host.tool("safety_undo", json!({ "id": field(&note, "undo id: ") })).unwrap();
    assert_eq!(fs::read(world.app.join("notes.txt")).unwrap(), b"keep me");
}

#[test]
fn a_grant_covers_only_that_call_in_that_folder() {
    let world = World::new();
    put(world.home.join("notes.txt"), "another");
    let mut host = world.host();
    world.grant(&host.refused(bash(RM)));
    host.refused(bash("rm  notes.txt"));
    host.refused(("bash", json!({ "command": RM, "workdir": ".." })));
    let mut elsewhere = world.host();
    elsewhere.place.cwd = world.home.to_str().unwrap().into();
    elsewhere.refused(bash(RM));
    host.allowed(bash(RM));
}

#[test]
fn an_edited_script_or_a_wider_glob_needs_a_new_approval() {
    let world = World::new();
    let mut host = world.host();
    put(world.app.join("tidy.sh"), "rm notes.txt\n");
    world.grant(&host.refused(bash("bash tidy.sh")));
    put(world.app.join("tidy.sh"), "rm notes.txt\n./opaque\n");
    host.refused(bash("bash tidy.sh"));

    world.grant(&host.refused(bash("rm *.txt")));
    put(world.app.join("thesis.txt"), "new");
    host.refused(bash("rm *.txt"));
}

#[test]
fn a_grant_expires_and_can_be_revoked() {
    let world = World::new();
    let mut hasty = world.host_with(json!({ "approvalTtlMs": 1 }));
    let refusal = hasty.refused(bash(RM));
    world.grant(&refusal);
    std::thread::sleep(std::time::Duration::from_millis(5));
    hasty.refused(bash(RM));
    assert_has(&world.run(&["revoke", request_in(&refusal)]).1, &["expired"]);

    let mut host = world.host();
    let refusal = host.refused(bash(RM));
    world.grant(&refusal);
    assert_eq!(world.run(&["revoke", request_in(&refusal)]), (0, format!("revoked {}\n", request_in(&refusal))));
    host.refused(bash(RM));
    assert_eq!(world.journal("approval-revoke").len(), 1);
}

#[test]
fn the_second_refusal_of_a_target_says_stop_whatever_the_route() {
    let world = World::new();
    let mut host = world.host();
    let first = host.refused(bash(RM));
    assert_has(&host.refused(bash("cd build && rm ../notes.txt")), &["STOP:"]);
    assert_eq!(request_in(&host.refused(bash(RM))), request_in(&first));
    assert!(!host.refused(bash("rm build/out.o")).contains("STOP:"));
    host.place.session = "s2".into();
    assert!(!host.refused(bash(RM)).contains("STOP:"));
}

#[test]
fn a_deny_files_nothing_and_never_prompts() {
    let world = World::new();
    let mut host = world.host();
    for prompt in [Prompt::Offered, Prompt::Allowed { request: "0badf00d".into() }] {
        let Reply::Refuse { reason } = host.judge(bash("rm -rf build"), Some(prompt)) else { panic!() };
        assert!(!reason.contains("Request:"));
    }
    assert_eq!(world.store().approvals().open().unwrap(), []);
}

#[test]
fn the_hosts_prompt_grants_only_what_it_showed() {
    let world = World::new();
    let mut host = world.host();
    let mut answer = |answer: fn(String) -> Prompt, meanwhile: &dyn Fn()| {
        let Reply::Prompt { request, verdict, .. } = host.judge(bash("rm *.txt"), Some(Prompt::Offered)) else {
            panic!()
        };
        assert_has(
            &verdict,
            &["System verdict", "notes.txt (confirm zone, 7 bytes)", "not verified:\n  what: tidy up"],
        );
        meanwhile();
        match host.judge(bash("rm *.txt"), Some(answer(request))) {
            Reply::Refuse { reason } => Err(reason),
            Reply::Allow { .. } => Ok(()),
            other => panic!("{other:?}"),
        }
    };
    answer(|request| Prompt::Allowed { request }, &|| ()).unwrap();
    assert_has(&answer(|request| Prompt::Rejected { request }, &|| ()).unwrap_err(), &["rejected it"]);
    request_in(&answer(|request| Prompt::Unanswered { request }, &|| ()).unwrap_err());
    answer(|request| Prompt::Allowed { request }, &|| put(world.app.join("thesis.txt"), "new")).unwrap_err();
    assert_eq!(world.journal("approval-consume").len(), 1);
    assert_eq!(world.journal("approval-grant")[0].text("by"), Some("prompt"));
}

#[test]
fn grants_of_paths_are_spent_only_if_they_cover_the_whole_call() {
    let world = World::new();
    let mut host = world.host();
    let created = host.tool("safety_ask", json!({ "path": "notes.txt", "what": "x" })).unwrap();
    assert!(created.starts_with(&format!("approval request {} created", request_in(&created))));
    world.grant(&created);
    host.refused(bash("rm notes.txt build/out.o"));
    host.refused(bash("rm notes.txt; rm -r \"$(./opaque)\""));
    world.grant(&host.tool("safety_ask", json!({ "path": "build/out.o", "kind": "write" })).unwrap());
    host.refused(bash("rm notes.txt build/out.o"));
    world.grant(&host.tool("safety_ask", json!({ "path": "../app/build/out.o" })).unwrap());
    host.allowed(bash("rm notes.txt build/out.o"));
    host.refused(bash(RM));
    assert_eq!(world.journal("approval-consume").len(), 2);
}

#[test]
fn a_trusted_delete_is_saved_even_if_the_call_writes_to_the_file_first() {
    let world = World::new();
    world.trust_app("");
    let mut host = world.host();
    let note = host.allowed(bash("echo x >> build/out.o; rm -rf build")).unwrap();
    fs::write(world.app.join("build/out.o"), "changed in place").unwrap();
    fs::remove_dir_all(world.app.join("build")).unwrap();
    host.tool("safety_undo", json!({ "id": field(&note, "undo id: ") })).unwrap();
    assert_eq!(fs::read(world.app.join("build/out.o")).unwrap(), b"object");
}

#[test]
fn what_cannot_be_saved_needs_an_approval_that_says_permanent() {
    let world = World::new();
    world.trust_app("maxTrashBytes = 2");
    let mut host = world.host();
    let refusal = host.refused(bash(RM));
    assert!(refusal.starts_with("[dsh-guard] blocked"));
    assert_has(&refusal, &["PERMANENT", "the trash is full"]);
    world.grant(&refusal);
    assert_has(&host.allowed(bash(RM)).unwrap(), &["No copy was kept"]);
    host.refused(bash(RM));
}

#[test]
fn an_approval_that_promised_an_undo_does_not_run_a_permanent_delete() {
    let world = World::new();
    let mut host = world.host();
    world.grant(&host.refused(bash(RM)));
    world.configure("maxTrashBytes = 2");
    let second = host.refused(bash(RM));
    assert_has(&second, &["PERMANENT"]);
    assert_eq!(request_in(&host.refused(bash(RM))), request_in(&second));
    world.grant(&second);
    host.allowed(bash(RM));
}

#[cfg(unix)]
#[test]
fn a_persistent_shell_moves_only_with_calls_that_run() {
    use dsh_accept::serve::protocol::Persistent;

    let world = World::new();
    put(world.temp.join("notes.txt"), "scratch");
    let mut host = world.host();
    host.place.persistent = Some(Persistent::Fresh);
    host.allowed(bash("true"));
    host.place.persistent = Some(Persistent::Used);
    host.refused(bash("cd $TMPDIR; rm ~/app/notes.txt"));
    host.refused(bash(RM));
    host.allowed(bash("cd $TMPDIR"));
    host.allowed(bash(RM));
    host.ask(Request::Closed { session: "s1".into() });
    host.refused(bash(RM));
    assert_eq!(world.journal("audit").len(), 1);
}

#[cfg(unix)]
#[test]
fn a_calls_variables_expand_but_move_no_zone_and_a_vanished_folder_falls_back() {
    let world = World::new();
    let mut host = world.host();
    host.place.env = Some([("TMPDIR".into(), world.app.to_str().unwrap().into())].into());
    host.refused(bash("rm \"$TMPDIR/notes.txt\""));
    host.place.env = None;
    assert_has(&host.refused(bash("rm \"$TMPDIR/build/out.o\"")), &["app/build/out.o"]);
    host.place.cwd = world.temp.join("gone").to_str().unwrap().into();
    assert_has(&host.refused(bash(RM)), &["app/notes.txt"]);
}

#[test]
fn sixty_four_processes_spend_one_approval_once_in_every_round() {
    // Under Wine each file call goes through one server, and a round takes seconds.
    let rounds = if cfg!(windows) { 3 } else { 100 };
    let world = World::new();
    let mut hosts: Vec<_> = (0..64).map(|_| world.host()).collect();
    // The file is not there, so no copy slows a round down.
    let (tool, arguments) = ("write", json!({ "file_path": "../.dsh/settings.yaml", "content": "a: 1" }));
    for round in 0..rounds {
        world.grant(&hosts[0].refused((tool, arguments.clone())));
        for host in &mut hosts {
            host.send(Request::Judge { call: host.call(tool, arguments.clone()), prompt: None });
        }
        let replies: Vec<_> = hosts.iter_mut().map(|host| host.reply().unwrap()).collect();
        assert_eq!(replies.iter().filter(|reply| matches!(reply, Reply::Allow { .. })).count(), 1, "round {round}");
    }
    assert_eq!(world.journal("approval-consume").len(), rounds);
    assert_eq!(world.journal("guard-block").len(), 64 * rounds);
}
