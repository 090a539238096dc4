//! Session logs as DSH leaves them.

use std::fs;

use dsh_accept::session_log::Log;

use crate::support::project;

/// The `seq` of each event in a log with this content, and whether it ended torn.
fn read(content: &[u8]) -> std::io::Result<(Vec<u64>, bool)> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, content).unwrap();
    let mut log = Log::open(file.path())?;
    let mut seqs = Vec::new();
    while let Some(event) = log.next_event()? {
        seqs.push(event.seq);
    }
    Ok((seqs, log.is_torn()))
}

fn sample() -> String {
    fs::read_to_string(project("fixtures/session-logs/headless-completed.v4.jsonl")).unwrap()
}

fn frames(text: &str) -> Vec<Vec<u8>> {
    text.split_inclusive('\n').map(|line| zstd::encode_all(line.as_bytes(), 1).unwrap()).collect()
}

#[test]
fn plain_compressed_and_resaved_logs_read_alike() {
    let whole = ((0..40).collect(), false);
    let resaved = format!("\u{feff}{}", sample().replace('\n', "\r\n\r\n").trim_end());
    for content in [sample().into_bytes(), frames(&sample()).concat(), resaved.into_bytes()] {
        assert_eq!(read(&content).unwrap(), whole);
    }
}

#[test]
fn a_torn_end_loses_only_the_last_event() {
    let (plain, frames) = (sample().into_bytes(), frames(&sample()));
    let (compressed, last) = (frames.concat(), frames.last().unwrap().len());
    assert_eq!(read(&plain[..plain.len() - 9]).unwrap(), ((0..39).collect(), true));
    for cut in 1..last {
        let (seqs, is_torn) = read(&compressed[..compressed.len() - cut]).unwrap();
        assert!(is_torn && seqs.starts_with(&(0..39).collect::<Vec<_>>()), "cut by {cut}");
    }
}

#[test]
fn damage_elsewhere_is_an_error_with_its_line() {
    let error = read(sample().replacen(r#""seq":2,"#, "", 1).as_bytes()).unwrap_err();
    assert!(error.to_string().starts_with("line 4 is not a session event"), "{error}");
    assert!(read(b"{}\n").unwrap_err().to_string().starts_with("not a DSH session log"));
}
