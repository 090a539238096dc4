//! How much the guard analyses. A call past a limit is denied; a listing past its limit is "cannot tell".

/// Bytes of code in one call or one script.
pub const CODE_BYTES: usize = 2 << 20;
/// Levels of nesting in one piece of code, and of code inside code.
pub const NESTING: usize = 400;
/// Evaluation steps for a call, on top of [`STEPS_PER_BYTE`] for each byte of its code.
pub const STEPS: usize = 400_000;
pub const STEPS_PER_BYTE: usize = 1;
/// Bytes in one computed value. A longer one is unknown.
pub const VALUE_BYTES: usize = 4 << 20;
/// Folder entries that globs and walks may read for a call.
pub const ENTRIES: usize = 100_000;
/// Bytes of a data file whose text is followed, as by `cat`.
pub const DATA_BYTES: usize = 256 << 10;
/// Values that one variable may have before it is unknown.
pub const ALTERNATIVES: usize = 16;

/// A limit that a call went past.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Limit {
    CodeBytes,
    Nesting,
    Steps,
}

impl std::fmt::Display for Limit {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::CodeBytes => write!(formatter, "the limit of {} MiB of code", CODE_BYTES >> 20),
            Self::Nesting => write!(formatter, "the limit of {NESTING} levels of nesting"),
            Self::Steps => write!(formatter, "the limit of {STEPS} evaluation steps, plus one for each byte of code"),
        }
    }
}
