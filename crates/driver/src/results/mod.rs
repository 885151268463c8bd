//! What an audit tells its caller: findings, their codes, and the summary.

pub(crate) mod code;
pub(crate) mod finding;
pub(crate) mod summary;
