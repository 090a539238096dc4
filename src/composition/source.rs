//! Reading boot files as DSH does, once each, and collecting what is wrong with them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::Value;

use super::report::{Duplicate, Finding, Report, Severity};
use super::yaml::{self, Fault, Patch};
use crate::{Home, secrets};

const LARGEST_FILE: u64 = 16 << 20;
/// What UTF-8 punctuation and common Chinese turn into when they are read as GBK.
const MISREAD_AS_GBK: &str = "\u{fffd}鈥鈹锟锘鎬鍒鐨涓閲璇杩鏄绉彁锛";
/// The same for Latin-1.
const MISREAD_AS_LATIN: [&str; 8] = ["â€", "Ã©", "Ã¨", "Ã¥", "Ã§", "Ã¼", "Â·", "Â\u{a0}"];

/// A `package.json`.
pub(super) struct Manifest {
    pub json: Value,
    text: String,
}

impl Manifest {
    /// The last line that holds `word` as a string: a bundle is named as a dependency first.
    pub fn line_of(&self, word: &str) -> usize {
        self.text.rfind(&Value::from(word).to_string()).map_or(1, |at| line_at(self.text.as_bytes(), at))
    }
}

pub(super) struct Sources<'a> {
    pub home: &'a Home,
    read: HashSet<PathBuf>,
    patches: HashMap<PathBuf, Option<Rc<Patch>>>,
    findings: BTreeSet<Finding>,
}

impl<'a> Sources<'a> {
    pub fn new(home: &'a Home) -> Self {
        Self { home, read: HashSet::new(), patches: HashMap::new(), findings: BTreeSet::new() }
    }

    /// `None` if the patch is missing or broken.
    pub fn patch(&mut self, file: &Path) -> Option<Rc<Patch>> {
        if let Some(known) = self.patches.get(file) {
            return known.clone();
        }
        let patch = self.text(file, Severity::Fail).and_then(|text| {
            Patch::parse(&text).map_err(|Fault { line, cause, .. }| self.fail(file, line, "yaml", cause)).ok()
        });
        if let Some(patch) = &patch {
            patch.root.walk(&mut |node| match &node.value {
                yaml::Value::Text(text) if text.contains('\u{fffd}') || garbled_line(text).is_some() => {
                    self.fail(file, node.line, "encoding", "this value was garbled by a wrong encoding; retype it");
                }
                _ => {}
            });
        }
        self.patches.entry(file.to_owned()).or_insert(patch.map(Rc::new)).clone()
    }

    /// `None` if the manifest is missing or broken.
    pub fn manifest(&mut self, file: &Path, severity: Severity) -> Option<Manifest> {
        let text = self.text(file, severity)?;
        let (line, cause) = match serde_json::from_str::<Value>(&text) {
            Ok(json) if json.is_object() => return Some(Manifest { json, text }),
            Ok(_) => (1, "it must hold a JSON object".to_owned()),
            Err(_) if text.starts_with('\u{feff}') => {
                (1, "it starts with a byte-order mark, which DSH rejects; save it as UTF-8 without one".to_owned())
            }
            Err(error) => (error.line().max(1), error.to_string()),
        };
        self.note(severity, file, line, "json", cause);
        None
    }

    /// Invalid bytes become U+FFFD, as they do for DSH. `severity` is that of a file that cannot be read at all.
    pub fn text(&mut self, file: &Path, severity: Severity) -> Option<String> {
        let bytes = match read_bounded(file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return None,
            bytes => bytes.map_err(|error| self.note(severity, file, 1, "read", error.to_string())).ok()?,
        };
        self.read.insert(file.to_owned());
        if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
            self.note(severity, file, 1, "utf8", "it is UTF-16, which DSH cannot read; save it as UTF-8");
            return None;
        }
        match std::str::from_utf8(&bytes).map(garbled_line) {
            Err(error) => {
                let line = line_at(&bytes, error.valid_up_to());
                self.note(Severity::Warn, file, line, "utf8", "this line is not UTF-8; save the file as UTF-8");
            }
            Ok(Some(line)) => self.note(Severity::Warn, file, line, "encoding", "text was garbled by a wrong encoding"),
            Ok(None) => {}
        }
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    pub fn has_read(&self, file: &Path) -> bool {
        self.read.contains(file)
    }

    pub fn fail(&mut self, file: &Path, line: usize, rule: &'static str, cause: impl AsRef<str>) {
        self.note(Severity::Fail, file, line, rule, cause);
    }

    pub fn note(&mut self, severity: Severity, file: &Path, line: usize, rule: &'static str, cause: impl AsRef<str>) {
        let cause = secrets::mask(cause.as_ref()).into_owned();
        self.findings.insert(Finding { severity, file: self.name(file), line, rule, cause, duplicate: None });
    }

    pub fn duplicate(&mut self, id: &str, first: (&Path, usize), (file, line): (&Path, usize)) {
        let first = format!("{}:{}", self.name(first.0), first.1);
        self.findings.insert(Finding {
            severity: Severity::Fail,
            file: self.name(file),
            line,
            rule: "duplicate-id",
            cause: format!("this row silently replaces the one at {first}; give it another id"),
            duplicate: Some(Duplicate { id: id.to_owned(), first }),
        });
    }

    pub fn name(&self, file: &Path) -> String {
        file.strip_prefix(self.home.path()).unwrap_or(file).display().to_string()
    }

    pub fn into_report(self) -> Report {
        let failed = |finding: &Finding| finding.severity == Severity::Fail;
        let places: HashSet<_> = self.findings.iter().filter(|f| failed(f)).map(|f| (&f.file, f.line)).collect();
        let worth_saying = |finding: &&Finding| failed(finding) || !places.contains(&(&finding.file, finding.line));
        Report::new(self.read.len(), self.findings.iter().filter(worth_saying).cloned().collect())
    }
}

fn read_bounded(file: &Path) -> io::Result<Vec<u8>> {
    match file.metadata()? {
        found if !found.is_file() => Err(io::Error::other("it is not a regular file")),
        found if found.len() > LARGEST_FILE => Err(io::Error::other("it is larger than 16 MiB")),
        _ => fs::read(file),
    }
}

fn line_at(bytes: &[u8], offset: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &bytes[..offset]).count()
}

/// The first line with a sign of text decoded in the wrong encoding, if there are too many signs for chance.
fn garbled_line(text: &str) -> Option<usize> {
    if text.is_ascii() {
        return None;
    }
    let is_sign = |character: char| MISREAD_AS_GBK.contains(character) || ('\u{80}'..='\u{9f}').contains(&character);
    let latin = MISREAD_AS_LATIN.iter().flat_map(|sign| text.match_indices(sign));
    let signs: Vec<usize> = text.match_indices(is_sign).chain(latin).map(|(at, _)| at).collect();
    let longest_run = text.split(|character| !"锟鈥鈹".contains(character)).map(|run| run.chars().count()).max();
    let first = signs.iter().min().filter(|_| signs.len() >= 4 || longest_run >= Some(3))?;
    Some(line_at(text.as_bytes(), *first))
}
