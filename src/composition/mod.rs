//! DSH's profiles and patches.
