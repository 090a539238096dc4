//! Text as people save and see it.
