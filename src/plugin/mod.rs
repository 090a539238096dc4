//! The shim that DSH loads.
