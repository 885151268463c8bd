//! The command, as users run it.

#[cfg(all(feature = "zip", feature = "compression"))]
mod containers;
mod deep;
#[cfg(unix)]
mod faults;
mod formats;
mod lines;
mod matching;
mod outputs;
mod policy;
mod shortcuts;
mod support;
