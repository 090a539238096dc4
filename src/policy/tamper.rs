//! Changes to DSH's patch files that would unload the guard. No approval covers them.

use crate::effects::{Effect, WriteMode};
use crate::path::Platform;
use crate::{hole, home, text};

/// Whether `effect`, which is in the protected zone, adds, changes or drops a row that names the guard.
pub(super) fn touches_guard_rows(effect: &Effect) -> bool {
    let Some(path) = effect.path().filter(|path| home::is_boot_file_name(path.name())) else { return false };
    let readable = path.platform() == Platform::CURRENT && effect.existed();
    let old = readable.then(|| text::read(&path.as_path()).ok()).flatten().unwrap_or_default();
    match effect {
        Effect::Write { mode: WriteMode::Replace, text, .. } => {
            guard_rows(&old) != guard_rows(text.as_deref().unwrap_or(hole::UNKNOWN))
        }
        Effect::Write { mode, text, .. } => {
            let text = text.as_deref().unwrap_or(hole::UNKNOWN);
            let rows = guard_rows(&old);
            let in_a_row = |line: &str| line.trim().len() > 3 && rows.iter().any(|row| row.contains(line.trim()));
            // Appended text that is indented goes on with the file's last row.
            let extends_a_row = *mode == WriteMode::Append
                && text.starts_with(' ')
                && rows.last().is_some_and(|row| old.trim_end().ends_with(row.as_str()));
            home::names_guard(text)
                || extends_a_row
                || *mode == WriteMode::Edit && text.lines().next().is_some_and(in_a_row)
        }
        _ => home::names_guard(&old),
    }
}

/// The top-level items of a patch that name the guard, without comments and blank lines.
fn guard_rows(patch: &str) -> Vec<String> {
    let mut rows: Vec<String> = Vec::new();
    for line in patch.lines().filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#')) {
        match rows.last_mut() {
            Some(row) if line.starts_with(' ') => *row = format!("{row}\n{}", line.trim_end()),
            _ => rows.push(line.trim_end().to_owned()),
        }
    }
    rows.retain(|row| home::names_guard(row));
    rows
}
