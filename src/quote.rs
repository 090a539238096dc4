//! Lines that a person can paste into a shell.
