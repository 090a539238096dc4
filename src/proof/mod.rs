//! The recovery-drill verifier.
