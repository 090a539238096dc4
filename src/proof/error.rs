use std::io;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::confined;

/// The kind of an [`Error`], as scripts see it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    UnsafePath,
    InvalidJson,
    InvalidSchema,
    ForbiddenField,
    InvalidInput,
    InvalidJsonl,
    InvalidEvent,
    WriteVerifyFailed,
    System(io::ErrorKind),
}

impl Code {
    pub fn name(self) -> &'static str {
        match self {
            Self::UnsafePath => "UNSAFE_PATH",
            Self::InvalidJson => "INVALID_JSON",
            Self::InvalidSchema => "INVALID_SCHEMA",
            Self::ForbiddenField => "FORBIDDEN_FIELD",
            Self::InvalidInput => "INVALID_INPUT",
            Self::InvalidJsonl => "INVALID_JSONL",
            Self::InvalidEvent => "INVALID_EVENT",
            Self::WriteVerifyFailed => "WRITE_VERIFY_FAILED",
            Self::System(io::ErrorKind::NotFound) => "ENOENT",
            Self::System(io::ErrorKind::PermissionDenied) => "EACCES",
            Self::System(io::ErrorKind::AlreadyExists) => "EEXIST",
            Self::System(io::ErrorKind::NotADirectory) => "ENOTDIR",
            Self::System(io::ErrorKind::IsADirectory) => "EISDIR",
            Self::System(io::ErrorKind::ReadOnlyFilesystem) => "EROFS",
            Self::System(io::ErrorKind::StorageFull) => "ENOSPC",
            Self::System(_) => "ERROR",
        }
    }
}

impl Serialize for Code {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl From<&confined::Error> for Code {
    fn from(error: &confined::Error) -> Self {
        match error {
            confined::Error::Escapes | confined::Error::Symlink => Self::UnsafePath,
            confined::Error::NotAFile | confined::Error::Oversize(_) => Self::InvalidInput,
            confined::Error::Io(error) => Self::System(error.kind()),
        }
    }
}

/// Input that could not be judged. Evidence that fails is no error: it gets a report.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub code: Code,
    message: String,
}

impl Error {
    pub(super) fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    pub(super) fn of_path(path: &str, error: impl Into<confined::Error>) -> Self {
        let error = error.into();
        Self::new(Code::from(&error), format!("{path}: {error}"))
    }

    pub fn to_json(&self) -> Value {
        json!({"ok": false, "code": self.code, "error": self.message})
    }
}
