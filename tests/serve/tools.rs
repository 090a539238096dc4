//! The nine tools that the model is offered.

use std::fs;

use serde_json::json;

use crate::world::{World, assert_has, bash, field, put};

#[test]
fn safe_delete_needs_an_approval_at_home_and_force_is_none() {
    let world = World::new();
    let mut host = world.host();
    let arguments = json!({ "path": "build", "force": true });
    assert_has(&host.tool("safe_delete", json!({ "path": "build", "preview": true })).unwrap(), &["PREVIEW", "out.o"]);
    let refusal = host.tool("safe_delete", arguments.clone()).unwrap_err();
    // A host that skips the verdict gains nothing.
    assert_has(&host.run("safe_delete", arguments.clone()).unwrap_err(), &["blocked delete (recursive)"]);
    assert!(world.app.join("build/out.o").exists());

    world.grant(&refusal);
    let moved = host.tool("safe_delete", arguments.clone()).unwrap();
    assert!(!world.app.join("build").exists());
    let id = field(&moved, "trash id: ");
    assert_has(&host.tool("safety_trash", json!({})).unwrap(), &[id]);
    host.tool("safety_undo", json!({ "id": id })).unwrap();
    assert_eq!(fs::read(world.app.join("build/out.o")).unwrap(), b"object");
    host.run("safe_delete", arguments).unwrap_err();
}

#[test]
fn safe_delete_is_free_in_the_free_zone_and_never_takes_the_guard() {
    let world = World::new();
    put(world.temp.join("cache/a"), "a");
    let mut host = world.host();
    host.tool("safe_delete", json!({ "path": world.temp.join("cache") })).unwrap();
    assert!(!world.temp.join("cache").exists());
    for path in ["..", "../.dsh", "../.dsh/.dsh-safety/trash", "/"] {
        for tool in ["safe_delete", "safety_ask"] {
            let refusal = host.tool(tool, json!({ "path": path })).unwrap_err();
            assert!(refusal.contains("guard-files") && !refusal.contains("Request:"), "{refusal}");
        }
    }
}

#[cfg(unix)]
#[test]
fn safe_delete_is_judged_again_if_a_link_changes_after_the_verdict() {
    let world = World::new();
    put(world.temp.join("real/notes.txt"), "scratch");
    let link = world.temp.join("link");
    std::os::unix::fs::symlink("real", &link).unwrap();
    let mut host = world.host();
    let arguments = json!({ "path": link.join("notes.txt") });
    host.allowed(("safe_delete", arguments.clone()));
    fs::remove_file(&link).unwrap();
    std::os::unix::fs::symlink(&world.app, &link).unwrap();
    host.run("safe_delete", arguments).unwrap_err();
    assert!(world.app.join("notes.txt").exists());
}

#[test]
fn bad_arguments_are_named_and_nothing_moves() {
    let world = World::new();
    world.trust_app("");
    let mut host = world.host();
    for (tool, arguments, cause) in [
        ("safe_delete", json!({ "path": "build", "dry_run": true }), "unknown field `dry_run`"),
        ("safe_delete", json!({ "path": "build", "preview": "yes" }), "expected a boolean"),
        ("safe_delete", json!({ "path": "" }), "not-found"),
        ("safe_delete", json!({ "path": "absent" }), "not-found"),
        ("safety_ask", json!({ "path": "~/a" }), "not expanded"),
        ("safety_undo", json!({ "id": "../x" }), "invalid-id"),
        ("safety_ask", json!({ "path": "a", "kind": "write", "recursive": true }), "cannot be recursive"),
        ("safety_restore", json!({ "id": "x", "confirm": false }), "confirm: true"),
        ("safety_journal", json!({ "n": -1 }), "bad arguments"),
    ] {
        assert_has(&host.tool(tool, arguments).unwrap_err(), &[cause]);
    }
    assert!(world.app.join("build/out.o").exists());
}

#[test]
fn a_restore_and_an_undo_into_a_profile_need_a_person() {
    let world = World::new();
    let patch = world.dsh.profiles().join("web/cordis.patch.yml");
    put(&patch, "[]\n");
    let mut host = world.host();
    let taken = host.tool("safety_snapshot", json!({ "label": "good" })).unwrap();
    let restore = json!({ "id": field(&taken, "snapshot ").split(':').next(), "confirm": true });
    host.tool("safety_restore", restore.clone()).unwrap_err();

    let write = ("write", json!({ "file_path": patch, "content": "[" }));
    world.grant(&host.refused(write.clone()));
    let note = host.allowed(write).unwrap();
    put(&patch, "[");
    assert_has(&host.tool("safety_check", json!({})).unwrap(), &["FAIL"]);
    assert_has(&host.tool("safety_undo", json!({ "id": field(&note, "undo id: ") })).unwrap_err(), &["Request:"]);

    world.grant(&host.tool("safety_restore", restore.clone()).unwrap_err());
    assert_eq!(fs::read(&patch).unwrap(), b"[");
    host.tool("safety_restore", restore).unwrap();
    assert_eq!(fs::read(&patch).unwrap(), b"[]\n");
}

#[test]
fn status_and_journal_tell_what_has_happened() {
    let world = World::new();
    let mut host = world.host_with(json!({ "mode": "cooperative" }));
    for _ in 0..10 {
        host.refused(bash("API_TOKEN=hunter2hunter2 rm notes.txt"));
    }
    let status = host.tool("safety_status", json!(null)).unwrap();
    assert_has(&status, &["health=ok", "approvals: 1 pending", "guard-armed=true", r#"guard-blocks={"bash":10}"#]);
    assert_has(&status, &["mode=cooperative", "last-check=none", "confirm-delete roots:", "high-block-rate"]);
    assert_eq!(host.tool("safety_journal", json!({ "n": 3 })).unwrap().lines().count(), 3);
    for file in fs::read_dir(world.dsh.state()).unwrap().map(Result::unwrap) {
        assert!(!fs::read_to_string(file.path()).unwrap().contains("hunter2"), "{file:?}");
        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o077, 0, "{file:?}");
    }
}
