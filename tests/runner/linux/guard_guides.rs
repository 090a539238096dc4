//! The guides to profiles, other guards and upgrades print what they show.

use crate::guide::follow;

#[test]
fn the_profiles_guide_runs() {
    follow("docs/profiles.md", &[]);
}

#[test]
fn the_comparing_guide_runs() {
    follow("docs/comparing.md", &["examples/guards"]);
}

#[test]
fn the_upgrades_guide_runs() {
    follow("docs/upgrades.md", &[]);
}
