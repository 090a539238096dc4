//! The long-lived process behind the plugin.

pub mod protocol;
