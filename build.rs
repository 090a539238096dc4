//! The scenarios are embedded as a folder, and the compiler alone would not notice a file being added to it.

fn main() {
    println!("cargo::rerun-if-changed=scenarios");
}
