//! Turn receipts.
