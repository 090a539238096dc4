//! Receipts under the bundled policy, in process and as `accept receipt validate`.

use std::fs;

use dsh_accept::digest;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::observer::{Observer, one_turn, only_receipt, receipt_files, turns};
use crate::support::{accept, answer, files, project, read_json, vectors};

const PASS: &str = "pass validator_pass";

fn validate(request: impl Into<Vec<u8>>) -> std::process::Output {
    accept().args(["receipt", "validate"]).write_stdin(request).output().unwrap()
}

#[test]
fn the_validator_answers_every_vector_byte_for_byte() {
    for case in vectors("route-certificate") {
        let output = validate(fs::read(case.join("request.json")).unwrap());
        assert_eq!((output.status.code(), output.stdout), (Some(0), fs::read(case.join("response.json")).unwrap()));
    }
}

#[test]
fn the_observer_writes_every_vector_byte_for_byte() {
    for case in vectors("route-certificate") {
        let (request, folder) = (read_json(&case.join("request.json")), TempDir::new().unwrap());
        let config = json!({
            "allowUnsupportedHarness": true,
            "actualHarnessCommit": request["harness"]["commit"],
            "actualHarnessPackageVersion": request["harness"]["packageVersion"],
        });
        let mut observer = Observer::start(folder.path(), config);
        observer.session["session"] = request["subject"]["sessionId"].clone();
        observer.session["format"] = 0.into();
        observer.observe(&request["evidence"]["events"]);

        let (expected, made) = (case.join("receipt.json"), receipt_files(folder.path()).pop().unwrap());
        let undated =
            |path| fs::read_to_string(path).unwrap().replace(read_json(path)["createdAt"].as_str().unwrap(), "");
        assert_eq!(undated(&made), undated(&expected));
        assert_eq!(format!("sha256:{}", made.file_stem().unwrap().display()), read_json(&expected)["idempotencyKey"]);
    }
}

#[test]
fn the_validator_fails_a_request_that_was_changed() {
    let request = fs::read_to_string(project("fixtures/route-certificate/completed/request.json")).unwrap();
    for (old, new, failing) in [
        ("0.1.0-rc.7", "9", &[0, 4][..]),
        ("nine", "none", &[0, 1, 2, 4]),
        (r#""turnEndSeq":4"#, r#""turnEndSeq":3"#, &[0, 2, 4]),
        (r#""artifacts":[]"#, r#""artifacts":[{}]"#, &[0, 3, 4]),
        (r#""evidence""#, r#""other""#, &[0, 1, 2, 3, 4]),
    ] {
        let (status, response) = answer(validate(request.replacen(old, new, 1)));
        let failed: Vec<_> = (0..5).filter(|&check| response["checks"][check]["outcome"] == "fail").collect();
        assert_eq!((status, &response["outcome"], &failed[..]), (0, &json!("fail"), failing), "{new}");
    }
    for unanswerable in
        ["", "{", "[]", &request.replace("request/v1", "request/v2"), &request.replace("requestId", "id")]
    {
        let output = validate(unanswerable);
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
    }
    assert_eq!(answer(validate(format!("\u{feff}{request}\r\n"))).1["outcome"], "pass");
}

#[test]
fn a_long_session_still_gets_real_outcomes() {
    let folder = TempDir::new().unwrap();
    let chunks: String = (0..100_000).map(|seq| format!(r#"{{"type":"chunk","seq":{seq},"time":1}},"#)).collect();
    let end = json!({"type": "turn/end", "seq": 100_000, "time": 2, "data": {"reason": {"kind": "completed"}}});
    assert_eq!(Observer::start(folder.path(), json!({})).observe(format!("[{chunks}{end}]")), [PASS]);
    assert_eq!(only_receipt(folder.path())["checks"][1]["evidence"]["eventCount"], 100_001);
}

#[test]
fn two_instances_and_a_catch_up_leave_one_receipt_a_turn() {
    let (folder, events) = (TempDir::new().unwrap(), turns(&vec![json!({}); 5]));
    let mut observers = [(); 2].map(|()| Observer::start(folder.path(), json!({})));
    observers.iter_mut().for_each(|observer| observer.send(&events));
    observers.iter_mut().for_each(|observer| assert_eq!(observer.outcomes(), [PASS; 5]));
    assert_eq!(Observer::start(folder.path(), json!({})).catching_up().observe(turns(&vec![json!({}); 6])), [PASS; 6]);
    let sources: Vec<_> = receipt_files(folder.path()).iter().map(|path| read_json(path)["source"].clone()).collect();
    assert_eq!(sources, [["session/event"; 5].as_slice(), &["session/created"]].concat());
}

#[test]
fn an_unknown_harness_is_indeterminate_until_it_is_allowed() {
    let (folder, refused) = (TempDir::new().unwrap(), ["indeterminate preflight_unsupported_harness"]);
    let observe = |format: u64, config| {
        let mut observer = Observer::start(folder.path(), config);
        observer.session["format"] = format.into();
        observer.observe(one_turn())
    };
    assert_eq!(observe(5, json!({})), refused);
    assert_eq!(observe(4, json!({"expectedHarnessPackageVersion": "0.1.0-rc.7"})), refused);
    assert_eq!(only_receipt(folder.path())["subject"]["turn"], Value::Null);
    assert_eq!(observe(5, json!({"allowUnsupportedHarness": true})), [PASS]);
    assert_eq!(only_receipt(folder.path())["harness"]["sessionFormatVersion"], 5);
}

#[test]
fn a_log_with_a_piece_missing_or_out_of_order_is_indeterminate() {
    let events = one_turn();
    for broken in [json!([events[1]]), json!([events[0], events[0], events[1]]), json!([events[0], null, events[1]])] {
        let folder = TempDir::new().unwrap();
        let outcomes = Observer::start(folder.path(), json!({})).observe(broken);
        assert_eq!(outcomes, ["indeterminate preflight_event_sequence_invalid"]);
    }
}

#[test]
fn an_error_code_is_kept_unless_it_is_a_secret() {
    for (code, kept) in
        [("MAX_TOKENS", json!("max_tokens")), ("sk-0123456789abcdef", Value::Null), ("two words", Value::Null)]
    {
        let (folder, mut events) = (TempDir::new().unwrap(), one_turn());
        events[1]["data"]["reason"] = json!({"kind": "error", "error": {"code": code, "message": "private"}});
        assert_eq!(Observer::start(folder.path(), json!({})).observe(events), ["fail validator_fail"]);
        assert_eq!(only_receipt(folder.path())["subject"]["harnessReason"]["code"], kept);
    }
}

#[test]
fn an_artifact_is_hashed_once_and_an_omission_spoils_only_its_turn() {
    let (folder, root) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let file = root.path().join("报告.txt");
    let events =
        turns(&[json!({"artifact": root.path().join("absent")}), json!({"path": file}), json!({"path": "notes.txt"})]);
    for content in ["first", "changed"] {
        fs::write(&file, content).unwrap();
        let outcomes =
            Observer::start(folder.path(), json!({"artifactRoots": [root.path()]})).catching_up().observe(&events);
        assert_eq!(outcomes, ["indeterminate validator_indeterminate", PASS, PASS]);
        let receipts = receipt_files(folder.path());
        assert_eq!(receipts.len(), 3);
        fs::remove_file(&receipts[1]).unwrap();
    }
    let pins =
        files(&folder.path().join("turns")).into_iter().map(|name| read_json(&folder.path().join("turns").join(name)));
    let digests: Vec<_> = pins.filter_map(|pin| pin["artifacts"][0].get("sha256").cloned()).collect();
    assert_eq!(digests, [format!("sha256:{}", digest::of_bytes(b"first"))]);
}

#[test]
fn each_artifact_that_is_not_read_says_why() {
    let (folder, world) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let root = world.path().join("root");
    fs::create_dir_all(root.join("folder")).unwrap();
    fs::write(root.join("large"), "12345").unwrap();
    fs::write(world.path().join("private"), "1").unwrap();
    let mut cases = vec![
        ("relative".into(), "path_not_absolute"),
        (root.join("absent"), "missing"),
        (world.path().join("private"), "outside_allowlist"),
        (root.join("../private"), "outside_allowlist"),
        (root.join("folder"), "not_regular_file"),
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("..", root.join("up")).unwrap();
        std::os::unix::fs::symlink("large", root.join("link")).unwrap();
        cases.extend([(root.join("up/private"), "outside_allowlist"), (root.join("link"), "symlink_or_unopenable")]);
    }
    cases.push((root.join("large"), "oversize"));
    let events =
        turns(&[json!({"artifacts": cases.iter().map(|(path, _)| json!({"path": path})).collect::<Vec<_>>()})]);

    let outcomes = Observer::start(folder.path(), json!({"maxArtifacts": 2})).observe(&events);
    assert_eq!(outcomes, ["indeterminate preflight_artifact_count_oversize"]);
    Observer::start(folder.path(), json!({"artifactRoots": [root], "maxArtifactBytes": 4})).observe(&events);
    let omission = |&(_, reason): &(_, &str)| json!({"eventSeq": 0, "reason": format!("artifact_{reason}"), "size": (reason == "oversize").then_some(5)});
    assert_eq!(only_receipt(folder.path())["evidenceOmissions"], cases.iter().map(omission).collect::<Value>());
}

#[test]
fn a_wrong_config_is_named_and_creates_nothing() {
    let (folder, digest) = (TempDir::new().unwrap(), format!("sha256:{}", "0".repeat(64)));
    for (config, cause) in [
        (json!({"timeoutMs": 0}), "timeoutMs: invalid value"),
        (json!({"requireCertificate": "yes"}), "requireCertificate: invalid type"),
        (json!({"timeout": 5}), "unknown field `timeout`"),
        (json!({"outputDir": "receipts"}), "outputDir must be an absolute path"),
        (json!({"artifactRoots": ["."]}), "artifactRoots must be absolute"),
        (json!({"timeoutMs": 60000}), "receiptClaimStaleMs must exceed"),
        (json!({"command": "check"}), "a command needs its own policyDigest"),
        (json!({"command": "check", "policyDigest": "abc"}), "policyDigest must be sha256:"),
        (json!({"command": "check; true", "policyDigest": digest}), "without a shell"),
        (json!({"policyDigest": digest}), "needs a command"),
    ] {
        let greeting = Observer::start(folder.path(), config).greeting.clone();
        assert!(greeting["error"].as_str().unwrap().contains(cause), "{greeting}");
    }
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}
