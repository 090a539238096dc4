//! `accept proof inspect` and `accept proof verify`.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{accept, answer, copy_of, edit, files, project, read_json, vectors};

fn example() -> TempDir {
    let copy = copy_of(&project("examples/drill"));
    let _ = fs::remove_dir_all(copy.path().join("artifacts"));
    copy
}

fn verify_with(root: &Path, [manifest, events, artifacts]: [&str; 3]) -> (i32, Value) {
    let flags = ["--manifest", manifest, "--events", events, "--artifact-dir", artifacts];
    answer(accept().args(["proof", "verify", "--workspace-root"]).arg(root).args(flags).output().unwrap())
}

fn verify(root: &Path) -> (i32, Value) {
    verify_with(root, ["manifest.json", "events.jsonl", "artifacts"])
}

#[track_caller]
fn assert_refused(root: &Path, code: &str, beginning: &str) {
    let (status, error) = verify(root);
    assert_eq!((status, &error["ok"], &error["code"]), (1, &json!(false), &json!(code)), "{error}");
    assert!(error["error"].as_str().unwrap().starts_with(beginning), "{error}");
    assert!(!root.join("artifacts").exists());
}

#[test]
fn every_vector_matches_byte_for_byte() {
    for case in vectors("recovery-proof") {
        let (expected, root) = (read_json(&case.join("expected.json")), copy_of(&case));
        if let Some(code) = expected["errorCode"].as_str() {
            assert_refused(root.path(), code, "");
            continue;
        }
        let (status, mut printed) = verify(root.path());
        assert_eq!(json!(status), expected["exitCode"], "{}", case.display());
        let path = format!("artifacts/recovery-proof-{}.json", expected["reportSha256"].as_str().unwrap());
        assert_eq!(fs::read(root.path().join(&path)).unwrap(), fs::read(case.join("report.json")).unwrap());
        assert_eq!(
            printed.as_object_mut().unwrap().remove("artifact").unwrap(),
            json!({"path": path, "sha256": expected["reportSha256"], "bytes": expected["reportBytes"], "verifiedByReadBack": true})
        );
        assert_eq!(printed, read_json(&case.join("report.json")));
    }
}

#[test]
fn the_example_verifies_and_gains_only_its_report() {
    let root = example();
    let before = files(root.path());
    let (status, report) = verify(root.path());
    assert_eq!((status, &report["status"]), (0, &json!("verified")));
    assert_eq!(verify(root.path()).1, report);
    let added: Vec<_> = files(root.path()).into_iter().filter(|file| !before.contains(file)).collect();
    assert_eq!(added, [Path::new(report["artifact"]["path"].as_str().unwrap())]);
}

#[test]
fn inspect_prints_one_line_in_the_documented_order() {
    let mut inspect = accept();
    inspect.current_dir(project("fixtures/recovery-proof/pass-unicode-key-order"));
    let output = inspect.args(["proof", "inspect", "--manifest", "manifest.json"]).output().unwrap();
    let line = String::from_utf8(output.stdout).unwrap();
    let start = r#"{"schemaVersion":1,"operation":"inspect","readOnly":true,"system":{"9":"nine","10":"ten","name":"账本 café","#;
    assert!(line.starts_with(start) && line.contains(r#""big":1e+21,"whole":2,"#), "{line}");
    assert!(line.contains(r#""objects":[{"id":"before","role":"prestate","revision":"r1","expectedSha256":"026a"#));
    assert_eq!(line.lines().count(), 1);
}

/// The findings for one scenario whose manifest expects exactly the phases in `steps`.
fn findings(kind: &str, steps: &str, prestate_revision: &str) -> Value {
    let root = example();
    let steps: Vec<_> = steps.split(' ').map(|step| step.split_once(':').unwrap_or((step, "ok"))).collect();
    let mut manifest = read_json(&root.path().join("manifest.json"));
    manifest["objects"][0]["revision"] = prestate_revision.into();
    let phases: Vec<_> = steps.iter().map(|(phase, _)| phase).collect();
    manifest["scenarios"] =
        json!([{"id": "s", "kind": kind, "expectedPhases": phases, "requiredObjectIds": [], "maxRtoMs": 9}]);
    let events = steps.iter().zip(1..).map(|((phase, status), seq)| {
        let event = json!({
            "eventVersion": 1, "idempotencyKey": format!("rotate-token:{seq}"), "scenarioId": "s", "seq": seq,
            "phase": phase, "status": status, "durationMs": 1.0, "objectIds": ["before"],
        });
        event.to_string() + "\n"
    });
    fs::write(root.path().join("manifest.json"), manifest.to_string()).unwrap();
    fs::write(root.path().join("events.jsonl"), events.collect::<String>()).unwrap();
    let (status, report) = verify(root.path());
    let findings = report["scenarios"][0]["findings"].clone();
    assert_eq!(status, if findings == json!([]) { 0 } else { 2 }, "{report}");
    findings
}

#[test]
fn an_unsafe_drill_fails_even_if_its_manifest_expects_it() {
    for (kind, steps, code) in [
        ("recover", "apply rescue verify", "RESCUE_NOT_BEFORE_APPLY"),
        ("recover", "snapshot apply verify", "RESCUE_NOT_BEFORE_APPLY"),
        ("failed-apply-rollback", "rescue:failed apply:failed rollback", "RESCUE_NOT_BEFORE_APPLY"),
        ("failed-apply-rollback", "rescue rollback apply:failed", "ROLLBACK_NOT_AFTER_FAILED_APPLY"),
        ("failed-apply-rollback", "rescue apply:failed rollback apply:failed", "ROLLBACK_NOT_AFTER_FAILED_APPLY"),
        ("failed-apply-rollback", "rescue apply:failed rollback verify:failed", "VERIFY_NOT_SUCCESSFUL"),
        ("stale-plan-rejection", "plan reject-stale:rejected verify:rejected", "VERIFY_NOT_SUCCESSFUL"),
    ] {
        assert_eq!(findings(kind, steps, "r41"), json!([{"code": code}]), "{steps}");
    }
    assert_eq!(
        findings("failed-apply-rollback", "rescue:failed rescue apply:failed rollback verify", "r41"),
        json!([])
    );
    assert_eq!(
        findings("recover", "rescue apply", "r7"),
        json!([{"code": "PRESTATE_REVISION_MISMATCH", "expected": "r41", "objectIds": ["before"]}])
    );
}

#[test]
fn a_bad_manifest_is_refused_with_its_line() {
    for (old, new, code, beginning) in [
        (r#""r41""#, r#""r41","#, "INVALID_JSON", "line 6: not JSON: trailing comma"),
        (r#""role""#, r#""apiToken": 1, "role""#, "FORBIDDEN_FIELD", "line 10: objects[0].apiToken is forbidden"),
        (r#""role""#, r#""contextText": 1, "role""#, "FORBIDDEN_FIELD", "line 10: objects[0].contextText"),
        ("example-service", "db://sam:hunter2@db", "FORBIDDEN_FIELD", "line 4: system.name looks like a secret"),
        ("example-service", "password=hunter2", "FORBIDDEN_FIELD", "line 4: system.name looks like a secret"),
        ("objects/rescued.toml", "objects/../../x", "UNSAFE_PATH", "line 18: objects[1].path"),
        ("objects/rescued.toml", "/x", "UNSAFE_PATH", "line 18: objects[1].path"),
        ("objects/rescued.toml", "objects", "INVALID_INPUT", "line 18: objects[1].path"),
        (r#""id": "rescued""#, r#""id": "before""#, "INVALID_SCHEMA", "line 16: objects[1].id repeats"),
        ("prestate", "earlier", "INVALID_SCHEMA", "line 10: objects[0].role has an unknown variant `earlier`"),
        (r#""sha256": ""#, r#""sha256": "0"#, "INVALID_SCHEMA", "line 12: objects[0].sha256"),
        (r#""maxRtoMs""#, r#""maxRto""#, "INVALID_SCHEMA", "line 31: scenarios[0].maxRtoMs must be an integer"),
        (r#"["before", "#, r#"["ghost", "#, "INVALID_SCHEMA", "line 35: scenarios[0].requiredObjectIds[0] names no"),
        (r#""scenarios""#, r#""scenarios": [], "other""#, "INVALID_SCHEMA", "line 30: scenarios is empty"),
    ] {
        let root = example();
        edit(&root.path().join("manifest.json"), old, new);
        assert_refused(root.path(), code, &format!("manifest.json {beginning}"));
    }
}

#[test]
fn a_bad_event_is_refused_with_its_line_counting_blank_ones() {
    let good = r#"{"eventVersion":1,"idempotencyKey":"k","scenarioId":"restore","seq":5,"phase":"plan","status":"ok","durationMs":1,"objectIds":[]}"#;
    for (line, code) in [
        ("{".to_owned(), "INVALID_JSONL"),
        ("[".repeat(10_000), "INVALID_JSONL"),
        ("null".to_owned(), "INVALID_SCHEMA"),
        (r#"{"extra":[{"Chat":1}]}"#.to_owned(), "FORBIDDEN_FIELD"),
        (good.replace(r#""seq":5"#, r#""seq":0"#), "INVALID_EVENT"),
        (good.replace(r#""durationMs":1"#, r#""durationMs":1.5"#), "INVALID_EVENT"),
        (good.replace("restore", "ghost"), "INVALID_EVENT"),
        (good.replace(r#""k""#, r#""restore/1""#), "INVALID_EVENT"),
    ] {
        let root = example();
        edit(&root.path().join("events.jsonl"), "\n", &format!("\r\n\r\n  \n{line}\n"));
        assert_refused(root.path(), code, "events.jsonl line 4: ");
    }
}

#[test]
fn absent_and_oversize_inputs_are_refused() {
    let root = example();
    fs::write(root.path().join("events.jsonl"), "\n".repeat((1 << 20) + 1)).unwrap();
    assert_refused(root.path(), "INVALID_INPUT", "events.jsonl: is larger than 1048576 bytes");
    fs::File::create(root.path().join("manifest.json")).unwrap().set_len(9 << 20).unwrap();
    assert_refused(root.path(), "INVALID_INPUT", "manifest.json: is larger than");
    fs::remove_file(root.path().join("manifest.json")).unwrap();
    assert_refused(root.path(), "ENOENT", "manifest.json: ");
}

#[test]
fn files_as_windows_saves_them_get_the_same_verdict() {
    let (_, clean) = verify(example().path());
    let encodings: [fn(&str) -> Vec<u8>; 2] =
        [|text| text.into(), |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect()];
    for encode in encodings {
        let root = example();
        for file in ["manifest.json", "events.jsonl"].map(|name| root.path().join(name)) {
            let text = fs::read_to_string(&file).unwrap().replace('\n', "\r\n\r\n");
            fs::write(&file, encode(&format!("\u{feff}{text}"))).unwrap();
        }
        let (status, report) = verify(root.path());
        assert_eq!((status, &report["scenarios"], &report["objects"]), (0, &clean["scenarios"], &clean["objects"]));
    }
}

#[test]
fn names_that_only_look_unsafe_are_accepted() {
    let root = example();
    edit(&root.path().join("manifest.json"), r#""name""#, r#""context": "staging", "name""#);
    fs::rename(root.path().join("manifest.json"), root.path().join("..清单.json")).unwrap();
    let (status, report) = verify_with(root.path(), ["..清单.json", "objects/../events.jsonl", "./a/b/"]);
    assert_eq!(status, 0, "{report}");
    assert!(report["artifact"]["path"].as_str().unwrap().starts_with("a/b/recovery-proof-"));
}

#[cfg(unix)]
#[test]
fn links_lead_nowhere() {
    use std::os::unix::fs::symlink;

    for (name, beginning) in [
        ("events.jsonl", "events.jsonl: is a symbolic"),
        ("objects/before.toml", "manifest.json line 11"),
        ("objects", "manifest.json line 11"),
    ] {
        let (root, outside) = (example(), example());
        fs::rename(root.path().join(name), root.path().join("aside")).unwrap();
        symlink(outside.path().join(name), root.path().join(name)).unwrap();
        assert_refused(root.path(), "UNSAFE_PATH", beginning);
    }

    let (root, outside) = (example(), TempDir::new().unwrap());
    symlink(outside.path(), root.path().join("out")).unwrap();
    symlink("objects", root.path().join("in")).unwrap();
    for artifacts in ["out", "out/reports", "in", "../reports", "", outside.path().to_str().unwrap()] {
        let (status, error) = verify_with(root.path(), ["manifest.json", "events.jsonl", artifacts]);
        assert_eq!((status, &error["code"]), (1, &json!("UNSAFE_PATH")), "{artifacts}");
    }
    assert_eq!(fs::read_dir(outside.path()).unwrap().count(), 0);
}
