//! The journal and the alerts, through the library.

use std::fs;
use std::io::Write;

use dsh_accept::Home;
use dsh_accept::store::{Store, Watch};
use serde_json::json;
use tempfile::TempDir;

fn store() -> (TempDir, Store) {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::at(&Home::at(folder.path()).unwrap());
    (folder, store)
}

fn kinds(store: &Store) -> Vec<String> {
    store.journal().records().unwrap().map(|record| record.kind).collect()
}

/// Makes the current file big enough that the next record rotates it.
fn fill(store: &Store) {
    let mut file = fs::OpenOptions::new().append(true).create(true).open(store.journal().path()).unwrap();
    file.write_all(&vec![b' '; 8 << 20]).unwrap();
}

#[test]
fn a_record_has_its_time_and_session_and_no_secret() {
    let (_folder, store) = store();
    let call = "curl -H 'Authorization: Bearer abcdefgh12345678' example.org";
    store.in_session("s1").journal().append("guard-block", json!({ "call": call, "big": "账".repeat(9000) })).unwrap();
    let record = store.journal().last(5).unwrap().remove(0);
    assert!(record.at.parse::<jiff::Timestamp>().is_ok());
    assert_eq!(record.text("session"), Some("s1"));
    assert!(record.text("call").unwrap().starts_with("curl") && !record.text("call").unwrap().contains("abcdefgh"));
    assert!(record.text("big").unwrap().len() < 5000);
}

#[test]
fn a_torn_line_costs_only_itself() {
    let (_folder, store) = store();
    store.journal().append("first", json!({})).unwrap();
    fs::OpenOptions::new().append(true).open(store.journal().path()).unwrap().write_all(br#"{"at":"20"#).unwrap();
    store.journal().append("second", json!({})).unwrap();
    assert_eq!(kinds(&store), ["first", "second"]);
}

#[test]
fn concurrent_writers_lose_nothing_across_a_rotation() {
    let (_folder, store) = store();
    std::thread::scope(|scope| {
        for writer in 0..8 {
            let store = &store;
            scope.spawn(move || {
                for count in 0..300 {
                    let fields = json!({ "n": writer * 300 + count, "padding": " ".repeat(4000) });
                    store.journal().append("note", fields).unwrap();
                }
            });
        }
    });
    assert!(store.folder().join("journal.1.jsonl").exists());
    let mut seen: Vec<u64> = store.journal().records().unwrap().map(|it| it.fields["n"].as_u64().unwrap()).collect();
    seen.sort_unstable();
    assert_eq!(seen, (0..2400).collect::<Vec<_>>());
    assert_eq!(store.journal().last(2000).unwrap(), store.journal().records().unwrap().skip(400).collect::<Vec<_>>());
}

#[test]
fn rotation_drops_old_records_but_not_the_origin_of_anything_in_the_trash() {
    let (_folder, store) = store();
    fs::create_dir_all(store.folder().join("trash/kept")).unwrap();
    for id in ["kept", "purged"] {
        store.journal().append("trash", json!({ "id": id, "original": "/home/sam/a" })).unwrap();
    }
    for _ in 0..5 {
        fill(&store);
        store.journal().append("note", json!({})).unwrap();
    }
    assert_eq!(kinds(&store), ["trash", "note", "note", "note"]);
    assert_eq!(store.journal().records().unwrap().next().unwrap().text("id"), Some("kept"));
}

#[test]
fn a_stopped_lock_holder_does_not_stop_the_journal() {
    let (_folder, store) = store();
    let _held = store.lock("journal").unwrap();
    store.journal().append("note", json!({})).unwrap();
    assert_eq!(kinds(&store), ["note"]);
}

#[test]
fn a_burst_raises_one_alert_however_many_processes_see_it() {
    let (_folder, store) = store();
    let mut watches = [Watch::default(), Watch::default()];
    for count in 1..=14 {
        store.journal().append("guard-block", json!({})).unwrap();
        watches[count % 2].look(&store).unwrap();
        assert_eq!(store.recent_alerts().len(), usize::from(count >= 10));
    }
    assert_eq!(store.recent_alerts()[0].kind, "high-block-rate");
}

#[test]
fn thresholds_can_be_changed_and_a_typo_is_reported() {
    let (_folder, store) = store();
    store.journal().append("trash", json!({})).unwrap();
    let thresholds = store.folder().join("audit.jsonl.thresholds");
    fs::write(&thresholds, "\u{feff}{\"deletesPerMin\": 1,\r\n\"deletesPerHour\": 1}").unwrap();
    Watch::default().look(&store).unwrap();
    assert_eq!(store.recent_alerts()[0].kind, "high-delete-rate;high-delete-rate-hour");
    fs::write(&thresholds, r#"{"deletesPerMinute": 1}"#).unwrap();
    assert!(store.thresholds_fault().unwrap().to_string().contains("deletesPerMinute"));
}
