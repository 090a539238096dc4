//! A request as a person sees it: the guard's verdict first, and the model's story apart from it.

use std::fmt::{self, Display, Formatter};
use std::path::Path;

use jiff::SignedDuration;
use walkdir::WalkDir;

use super::{Harm, Request, Scope};
use crate::path::to_native;
use crate::text::printable;

/// Counting stops here, so that a huge folder does not hold up the question.
const MOST_COUNTED: usize = 20_000;

/// Every line starts with the guard's own text, so nothing that the model wrote can pass for a heading.
impl Display for Request {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let verdict = &self.verdict;
        writeln!(f, "System verdict, worked out by dsh-guard:")?;
        if let Some(call) = &verdict.call {
            writeln!(f, "  {} in {}", printable(&verdict.tool), printable(verdict.folder.as_deref().unwrap_or("?")))?;
            call.split('\n').try_for_each(|line| writeln!(f, "    | {}", printable(line)))?;
        }
        verdict.harms.iter().try_for_each(|harm| write!(f, "{harm}"))?;
        if verdict.omitted > 0 {
            writeln!(f, "  and {} more", verdict.omitted)?;
        }
        match &verdict.permanent {
            Some(cause) => writeln!(f, "  PERMANENT: no copy can be kept, so there is no undo: {}", printable(cause))?,
            None if verdict.is_undoable() => {
                writeln!(f, "  What it removes or replaces goes to the trash first, so it can be undone.")?;
            }
            None => writeln!(f, "  PERMANENT: the trash cannot undo all of this.")?,
        }
        let covered = match &self.scope {
            Scope::Call(_) => "this exact call",
            Scope::Path(access) if access.recursive => "one call that deletes this folder or folders in it",
            Scope::Path(_) => "one call that does this",
        };
        let life = SignedDuration::from_millis(self.ttl_ms.try_into().unwrap_or(i64::MAX));
        writeln!(f, "  An approval covers {covered}, once, within {life:#}.")?;

        let story = self.story.parts();
        if !story.is_empty() {
            writeln!(f, "\nThe model's own words, not verified:")?;
        }
        story.iter().try_for_each(|(label, words)| writeln!(f, "  {label}: {}", printable(words)))
    }
}

impl Display for Harm {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "  {}", printable(&self.kind))?;
        if let Some(target) = &self.target {
            let zone = self.zone.as_deref().map(|zone| format!("{} zone, ", printable(zone))).unwrap_or_default();
            write!(f, " {} ({zone}{})", printable(target), size_of(&to_native(target)))?;
        }
        writeln!(f, "\n    {}", printable(&self.reason))
    }
}

/// Measured when the request is shown, which can be hours after it was filed.
fn size_of(path: &Path) -> String {
    match path.symlink_metadata() {
        Err(_) => "not there now".to_owned(),
        Ok(link) if link.is_symlink() => "a link".to_owned(),
        Ok(file) if !file.is_dir() => format!("{} bytes", file.len()),
        Ok(_) => {
            let entries: Vec<_> = WalkDir::new(path).into_iter().flatten().take(MOST_COUNTED).collect();
            let files = entries.iter().filter(|entry| !entry.file_type().is_dir());
            let sizes: Vec<u64> = files.map(|file| file.metadata().map_or(0, |file| file.len())).collect();
            let more = if entries.len() == MOST_COUNTED { "more than " } else { "" };
            format!("a folder of {more}{} file(s), {} bytes", sizes.len(), sizes.iter().sum::<u64>())
        }
    }
}
