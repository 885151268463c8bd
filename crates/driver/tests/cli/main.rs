//! The command, as users run it.
#![allow(clippy::disallowed_methods, reason = "the tests map no file")]

#[cfg(feature = "default")]
mod arrays;
#[cfg(feature = "default")]
mod arrow;
#[cfg(feature = "default")]
mod containers;
#[cfg(feature = "default")]
mod copies;
mod datasets;
mod deep;
mod dialects;
mod embedded;
#[cfg(unix)]
mod faults;
mod formats;
mod further;
mod history;
#[cfg(feature = "default")]
mod ids;
mod index;
mod killers;
mod layouts;
mod lines;
mod losses;
mod matching;
mod outputs;
mod pairing;
#[cfg(feature = "default")]
mod planted;
mod policy;
mod ratings;
mod reading;
mod references;
mod reports;
mod repositories;
mod runs;
mod shortcuts;
mod spellings;
mod splits;
mod stated;
mod stats;
mod support;
mod syntaxes;
#[cfg(feature = "default")]
mod tables;
mod twins;
mod unchecked;
mod variants;
#[cfg(feature = "default")]
mod workbooks;
#[cfg(feature = "default")]
mod writers;
