//! Sorted JSON.
