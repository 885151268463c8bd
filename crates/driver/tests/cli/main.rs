//! The command, as users run it.
#![allow(clippy::disallowed_methods, reason = "the tests map no file")]

#[cfg(all(feature = "arrow", feature = "zip", feature = "parquet", feature = "sqlite"))]
mod arrow;
#[cfg(all(feature = "zip", feature = "parquet", feature = "sqlite"))]
mod containers;
mod deep;
mod embedded;
#[cfg(unix)]
mod faults;
mod formats;
mod lines;
mod losses;
mod matching;
mod outputs;
mod pairing;
#[cfg(all(feature = "zip", feature = "parquet", feature = "sqlite"))]
mod planted;
mod policy;
mod reading;
mod references;
mod shortcuts;
mod support;
#[cfg(all(feature = "zip", feature = "parquet", feature = "sqlite"))]
mod tables;
#[cfg(all(feature = "workbook", feature = "parquet", feature = "sqlite"))]
mod workbooks;
#[cfg(all(feature = "zip", feature = "parquet", feature = "sqlite"))]
mod writers;
