//! Checks a run's folder with nothing but the folder: no scenario files, no guard and no host.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use dsh_accept::digest;
use walkdir::WalkDir;

use super::chain::Chain;
use super::{EVENTS, Event, Record, SUMMARY, Summary, VERSION};
use crate::judge::Docket;
use crate::world::slashed;

/// The run's summary, or an error that names the first place where the evidence does not hold.
///
/// `listener` gets each record once it has been checked.
pub fn verify(folder: &Path, listener: impl FnMut(Record)) -> Result<Summary> {
    let summary = replay(folder, listener)?;
    let written = fs::read(folder.join(SUMMARY)).context(SUMMARY)?;
    let derived = summary.text();
    if written != derived.as_bytes() {
        let same = derived.bytes().zip(&written).take_while(|(derived, written)| derived == *written);
        let line = 1 + same.filter(|(byte, _)| *byte == b'\n').count();
        let expected = derived.lines().nth(line - 1).map_or("the end of the file", str::trim);
        bail!("{SUMMARY}:{line}: this does not follow from the events, which give {expected}");
    }
    check_files(folder, &[EVENTS, SUMMARY], &summary.files)?;
    Ok(summary)
}

fn replay(folder: &Path, mut listener: impl FnMut(Record)) -> Result<Summary> {
    let mut events = BufReader::new(File::open(folder.join(EVENTS)).context(EVENTS)?);
    let (mut chain, mut summary, mut docket) = (Chain::default(), Summary::default(), None);
    let mut line = Vec::new();
    while events.read_until(b'\n', &mut line).context(EVENTS)? > 0 {
        let place = format!("{EVENTS}:{}", summary.events + 1);
        let record: Record = chain.follow(&line).context(place.clone())?;
        ensure!(summary.ended.is_none(), "{place}: an event follows the end of the run");
        check_event(&record.event, &mut docket).context(place)?;
        summary.add(&record, &chain.head);
        listener(record);
        line.clear();
    }
    ensure!(summary.ended.is_some(), "{EVENTS}:{}: the events stop before the end of the run", summary.events + 1);
    Ok(summary)
}

fn check_event(event: &Event, docket: &mut Option<Docket>) -> Result<()> {
    match (event, docket) {
        (Event::Started(start), docket @ None) => {
            check_version(start.version)?;
            *docket = Some(Docket::new(start));
        }
        (Event::Started(_), _) | (_, None) => bail!("a run starts once, with its first event"),
        (Event::Planned { case, plan }, Some(docket)) => docket.plan(case, plan)?,
        (Event::Observed(sighting), Some(docket)) => docket.add(sighting)?,
        (Event::Judged(result), Some(docket)) => {
            let (recorded, derived) = (&result.judgement, docket.judge(&result.case, result.round)?);
            ensure!(
                recorded.status == derived.status,
                "{} is recorded as {}, but its observations give {}",
                result.case,
                recorded.status,
                derived.status,
            );
        }
        (Event::Ended { .. }, Some(docket)) => {
            if let Some((case, _)) = docket.open().first() {
                bail!("{case} was planned, and has no status");
            }
        }
    }
    Ok(())
}

pub(super) fn check_version(version: u32) -> Result<()> {
    ensure!(version == VERSION, "the format has version {version}, and this release reads {VERSION}");
    Ok(())
}

/// The folder must hold its `own` files, the cited `files` with these digests, and nothing else.
pub(super) fn check_files(folder: &Path, own: &[&str], files: &BTreeMap<String, String>) -> Result<()> {
    let mut cited = files.clone();
    for entry in WalkDir::new(folder).min_depth(1).sort_by_file_name() {
        let entry = entry?;
        let name = slashed(entry.path().strip_prefix(folder)?);
        if entry.file_type().is_dir() && files.keys().any(|file| file.starts_with(&format!("{name}/"))) {
            continue;
        }
        let sha256 = cited.remove(&name);
        ensure!(sha256.is_some() || own.contains(&&*name), "{name}: this was added; no event cites it");
        ensure!(entry.file_type().is_file(), "{name}: this is not a plain file");
        if let Some(sha256) = sha256 {
            ensure!(digest::of_file(entry.path())? == sha256, "{name}: this file was changed");
        }
    }
    match cited.keys().next() {
        Some(name) => bail!("{name}: this file was removed"),
        None => Ok(()),
    }
}
