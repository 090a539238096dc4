//! The parts of a path's text, as `System.IO.Path` finds them.

use crate::effects::Truth;
use crate::hole;
use crate::path::Platform;

#[derive(Clone, Copy)]
pub struct PathText<'a> {
    text: &'a str,
    platform: Platform,
}

impl<'a> PathText<'a> {
    pub fn new(text: &'a str, platform: Platform) -> Self {
        Self { text, platform }
    }

    /// For an item, a separator at the end does not start an empty name.
    pub fn of_item(text: &'a str, platform: Platform) -> Self {
        let trimmed = text.trim_end_matches(|c| platform.is_separator(c));
        Self { text: if trimmed.is_empty() || trimmed.ends_with(':') { text } else { trimmed }, platform }
    }

    fn last_name(self) -> &'a str {
        self.text.rsplit(|c| self.platform.is_separator(c)).next().unwrap_or_default()
    }

    pub fn name(self) -> String {
        self.last_name().replace(hole::ANY, hole::UNKNOWN_NAME)
    }

    pub fn folder(self) -> String {
        let head = &self.text[..self.text.len() - self.last_name().len()];
        if self.last_name().contains(hole::ANY) {
            return format!("{head}{}", hole::ANY);
        }
        if self.last_name().is_empty() && Self::of_item(head, self.platform).text == head {
            return String::new();
        }
        Self::of_item(head, self.platform).text.to_owned()
    }

    pub fn extension(self) -> String {
        let name = self.name();
        match name.rfind(|c| c == '.' || hole::is_hole(c)) {
            Some(at) if name[at..].starts_with('.') => name[at..].to_owned(),
            Some(_) => hole::UNKNOWN_NAME.to_owned(),
            None => String::new(),
        }
    }

    pub fn stem(self) -> String {
        let (name, extension) = (self.name(), self.extension());
        name.strip_suffix(&extension).filter(|_| hole::is_known(&extension)).unwrap_or(&name).to_owned()
    }

    pub fn is_rooted(self) -> Truth {
        if self.text.starts_with(hole::ANY) {
            return Truth::Maybe;
        }
        (self.platform.is_absolute(self.text) || self.text.starts_with(|c| self.platform.is_separator(c))).into()
    }
}
