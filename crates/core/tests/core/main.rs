//! Every fast path against plain references that share no code with it.

mod further;
mod games;
mod generator;
mod geometries;
mod grids;
#[cfg(unix)]
mod guard_pages;
mod minlex;
mod oracle;
mod plain_forcing;
mod plain_rater;
mod profiles;
mod rating;
mod rules;
mod samples;
mod solver;
