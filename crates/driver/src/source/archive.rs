//! The members of a zip archive.

use std::io::BufReader;
use std::ops::ControlFlow;
use std::path::Path;

use super::container::WORKBOOK;
use super::decompress::Explained;
use super::{Content, Feed, Found, Sources, Visit};
use crate::Origin;
use crate::problem::{Problem, Result, bail, problem};

pub(super) fn walk(
    sources: &Sources,
    content: Content<'_>,
    origin: &Origin,
    visit: &mut Visit<'_>,
) -> Result<ControlFlow<()>> {
    let wrappers = [&content.wrappers[..], &["zip"]].concat();
    let mut archive = zip::ZipArchive::new(BufReader::new(content.into_file()?.reader(0)))
        .map_err(|error| problem!("the zip archive is cut short or corrupt: {error}"))?;
    let mut members = Vec::new();
    for index in 0..archive.len() {
        let member =
            archive.by_index_raw(index).map_err(|error| problem!("the zip archive is corrupt: {error}"))?;
        if !member.is_dir() {
            members.push((crate::words::decode(member.name_raw()).into_owned(), index));
        }
    }
    members.sort();
    if members.iter().any(|(name, _)| name.starts_with("xl/workbook.") || name == "META-INF/manifest.xml") {
        bail!("{WORKBOOK}");
    }

    let mut has_data = false;
    for (name, index) in members {
        let member = origin.member.as_ref().map_or_else(|| name.clone(), |outer| format!("{outer}!{name}"));
        let origin = Origin { member: Some(member), ..origin.clone() };
        let walked = if sources.skip.applies(Path::new(&name)) {
            Ok(visit(&origin, Found::Skipped))
        } else {
            has_data = true;
            archive.by_index(index).map_err(|error| problem!("the member cannot be read: {error}")).and_then(
                |decoder| {
                    let feed = Feed::stream(Explained { name: "zip", decoder });
                    let content =
                        Content { feed, wrappers: wrappers.clone(), file: None, watch: &sources.watch };
                    sources.unwrap(content, &origin, visit)
                },
            )
        };
        if walked.unwrap_or_else(|problem| visit(&origin, Found::Failed(problem))).is_break() {
            return Ok(ControlFlow::Break(()));
        }
    }
    if !has_data {
        return Err(Problem::Empty("the archive holds no file to read"));
    }
    Ok(ControlFlow::Continue(()))
}
