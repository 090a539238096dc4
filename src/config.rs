//! The guard's settings: `config.toml`, overlaid by the plugin row's `config`.

use std::io;
use std::path::PathBuf;

use serde::Deserialize;

use crate::hazards::UserRules;
use crate::{Home, text};

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Config {
    pub home: Option<PathBuf>,
    pub mode: Mode,
    /// Another way to say `mode = "cooperative"`.
    pub allow_recursive_deletes: bool,
    pub block_writes: bool,
    pub block_shell_destructive: bool,
    pub audit: bool,
    pub home_is_confirm: bool,
    pub block_write_roots: Vec<String>,
    #[serde(alias = "blockDeleteRoots")]
    pub confirm_delete_roots: Vec<String>,
    pub trusted_roots: Vec<String>,
    pub keep_trash: usize,
    pub max_trash_bytes: u64,
    pub keep_snapshots: usize,
    pub approval_ttl_ms: u64,
    pub snapshot_exclude: Vec<String>,
    pub rules: UserRules,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    Strict,
    /// A person may approve a tree delete in the free zone.
    Cooperative,
}

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("cannot read {}", .0.display())]
    Read(PathBuf, #[source] io::Error),
    #[error("{} is not a valid config", .0.display())]
    Parse(PathBuf, #[source] Box<toml::de::Error>),
}

impl Default for Config {
    fn default() -> Self {
        Self {
            home: None,
            mode: Mode::Strict,
            allow_recursive_deletes: false,
            block_writes: true,
            block_shell_destructive: true,
            audit: true,
            home_is_confirm: true,
            block_write_roots: Vec::new(),
            confirm_delete_roots: Vec::new(),
            trusted_roots: Vec::new(),
            keep_trash: 200,
            max_trash_bytes: 10 << 30,
            keep_snapshots: 10,
            approval_ttl_ms: 300_000,
            snapshot_exclude: vec!["settings.yaml".into(), ".credentials.yaml".into()],
            rules: UserRules::default(),
        }
    }
}

impl Config {
    /// The settings in `home`, or the defaults if it has no config file.
    pub fn load(home: &Home) -> Result<Self, ConfigError> {
        let file = home.config_file();
        let config = match text::read(&file) {
            Ok(text) => toml::from_str(&text).map_err(|error| ConfigError::Parse(file, error.into()))?,
            Err(error) if error.kind() == io::ErrorKind::NotFound => Self::default(),
            Err(error) => return Err(ConfigError::Read(file, error)),
        };
        Ok(Self { home: Some(home.path().to_owned()), ..config })
    }

    pub fn is_cooperative(&self) -> bool {
        self.mode == Mode::Cooperative || self.allow_recursive_deletes
    }
}
