//! The process behind the shim.
