//! DSH's session logs.
