//! Models of each language's standard library, written in Python and JavaScript on top of the primitives.
//!
//! They say only what bears on files, paths and programs. A name that a model lacks is unknown.

use std::cell::RefCell;
use std::rc::Rc;

use include_dir::{Dir, include_dir};
use rustc_hash::FxHashMap;

use super::syntax::{self, Grammar};
use super::tree::{Dialect, Language, Node};

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/effects/script/library");

thread_local! {
    static TREES: RefCell<FxHashMap<String, Rc<Node>>> = RefCell::default();
}

/// The file with the names that `language` has without an import, and whether it is written in that language.
pub(super) fn prelude(language: Language) -> (&'static str, bool) {
    match language {
        Language::JavaScript => ("javascript/globals.js", true),
        Language::Python => ("python/builtins.py", true),
        Language::Perl => ("perl.py", false),
        Language::Ruby => ("ruby.py", false),
    }
}

/// The code of `file`, which is parsed on first use.
pub(super) fn tree(file: &str) -> Option<(Rc<Node>, Dialect)> {
    let grammar = if file.ends_with(".js") { Grammar::JavaScript } else { Grammar::Python };
    let code = FILES.get_file(file)?.contents_utf8()?;
    let parse = || syntax::parse(code, grammar, true).unwrap_or_else(|_| panic!("the model {file} does not parse"));
    let tree = TREES.with_borrow_mut(|trees| trees.entry(file.to_owned()).or_insert_with(|| parse().into()).clone());
    Some((tree, Dialect { language: grammar.language(), library: true }))
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_model_parses_and_names_only_primitives_that_exist() {
        let folders = super::FILES.dirs().chain([&super::FILES]);
        for file in folders.flat_map(include_dir::Dir::files) {
            assert!(super::tree(&file.path().to_string_lossy()).is_some(), "{file:?}");
        }
    }
}
