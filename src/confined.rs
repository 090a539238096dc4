//! Reads beneath an open folder.
