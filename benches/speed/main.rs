//! Every interface of the project, measured beside its peer. `scripts/bench` runs this.

#[cfg(target_os = "linux")]
pub mod rows;

fn main() {
    #[cfg(target_os = "linux")]
    rows::main();
    #[cfg(not(target_os = "linux"))]
    eprintln!("The benchmark needs Linux.");
}
