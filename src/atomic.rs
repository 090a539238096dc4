//! Writes that are wholly done or wholly undone.
