//! Everything in the binary that differs between operating systems. Both files offer the same items.

#[cfg(unix)]
mod mounts;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

pub struct Process {
    pub parent: u32,
    pub name: String,
    /// Tells it from a later process with the same id.
    pub started: String,
}

pub trait OwnGroup {
    /// Starts the child in a process group of its own, which the terminal's Ctrl-C does not reach.
    fn in_own_group(&mut self) -> &mut Self;
}
