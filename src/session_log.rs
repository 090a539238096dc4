//! DSH's session logs, read as a stream: formats 3 and 4, plain or as concatenated zstd frames.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

pub use crate::canonical::parse_lossy;

/// The formats whose events this program understands.
pub const KNOWN_VERSIONS: [u64; 2] = [3, 4];

const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const READ_BUFFER: usize = 128 * 1024;
const MAX_LINE_MIB: u64 = 256;

/// The first line of a log.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Header {
    pub version: u64,
    pub id: String,
    /// Milliseconds since 1970.
    #[serde(default)]
    pub created_at: u64,
    /// Whether the log begins with events copied from another session, as a fork's does.
    #[serde(default)]
    pub is_seeded: bool,
    /// The folder in which the session began.
    pub cwd: Option<String>,
    /// For a subagent, the session that started it.
    pub parent_session: Option<String>,
}

/// One event, borrowed from the log until the next is read.
#[derive(Debug, Deserialize)]
pub struct Event<'a> {
    #[serde(rename = "type", borrow)]
    pub kind: Cow<'a, str>,
    pub seq: u64,
    /// Milliseconds since 1970.
    pub time: u64,
    #[serde(borrow)]
    data: Option<&'a RawValue>,
    /// The whole event as it was written.
    #[serde(skip)]
    pub line: &'a str,
}

impl<'a> Event<'a> {
    pub fn parse(line: &'a str) -> serde_json::Result<Self> {
        Ok(Self { line, ..serde_json::from_str(line)? })
    }

    /// The event's `data`, as a `serde_json::Value` or any type that picks fields from it.
    pub fn data<T: DeserializeOwned>(&self) -> serde_json::Result<T> {
        parse_lossy(self.data.map_or("null", RawValue::get))
    }
}

/// An open log. Its memory is that of its longest line.
pub struct Log {
    header: Header,
    header_line: String,
    reader: Box<dyn BufRead + Send>,
    line: Vec<u8>,
    line_number: u64,
    torn: bool,
}

impl Log {
    /// Opens a log and reads its header. The content, not the name, says whether it is compressed.
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut file = BufReader::with_capacity(READ_BUFFER, File::open(path)?);
        let reader: Box<dyn BufRead + Send> = if file.fill_buf()?.starts_with(&ZSTD_MAGIC) {
            Box::new(BufReader::with_capacity(READ_BUFFER, zstd::Decoder::with_buffer(file)?))
        } else {
            Box::new(file)
        };
        let mut log = Self {
            header: Header::default(),
            header_line: String::new(),
            reader,
            line: Vec::new(),
            line_number: 0,
            torn: false,
        };
        log.advance()?;
        log.header_line = log.text()?.to_owned();
        log.header =
            parse_lossy(&log.header_line).map_err(|_| invalid("not a DSH session log: it has no session header"))?;
        Ok(log)
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The header as it was written.
    pub fn header_line(&self) -> &str {
        &self.header_line
    }

    /// The next event, or `None` at the end. What a crash left half written at the end is left out.
    pub fn next_event(&mut self) -> io::Result<Option<Event<'_>>> {
        if !self.advance()? {
            return Ok(None);
        }
        let parsed = Event::parse(self.text()?);
        parsed.map(Some).map_err(|error| invalid(format!("line {} is not a session event: {error}", self.line_number)))
    }

    /// Whether reading ended in a half-written line or frame.
    pub fn is_torn(&self) -> bool {
        self.torn
    }

    fn text(&self) -> io::Result<&str> {
        let line = self.line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.line).trim_ascii();
        str::from_utf8(line).map_err(|_| invalid(format!("line {} is not UTF-8 text", self.line_number)))
    }

    /// Moves to the next whole line that is not blank.
    fn advance(&mut self) -> io::Result<bool> {
        while !self.torn {
            self.line.clear();
            self.line_number += 1;
            match self.reader.by_ref().take(MAX_LINE_MIB << 20).read_until(b'\n', &mut self.line) {
                Ok(0) => break,
                Ok(length) if length as u64 == MAX_LINE_MIB << 20 => {
                    return Err(invalid(format!("line {} is longer than {MAX_LINE_MIB} MiB", self.line_number)));
                }
                Ok(_) if self.line.trim_ascii().is_empty() => {}
                Ok(_) if self.line.ends_with(b"\n") || serde_json::from_slice::<&RawValue>(&self.line).is_ok() => {
                    return Ok(true);
                }
                Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => return Err(error),
                _ => self.torn = true,
            }
        }
        Ok(false)
    }
}

fn invalid(reason: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, reason.into())
}

/// `path` itself if it is a file, else the logs at any depth beneath it, in the order of their names.
pub fn find(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.metadata()?.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut logs = Vec::new();
    for entry in walkdir::WalkDir::new(path).sort_by_file_name() {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy();
        if entry.file_type().is_file()
            && name.starts_with("session")
            && name.trim_end_matches(".zstd").ends_with(".jsonl")
        {
            logs.push(entry.into_path());
        }
    }
    Ok(logs)
}
