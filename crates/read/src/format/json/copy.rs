//! A copy of a JSON document. All that stays keeps its bytes, so no number is rounded and no key moves.

use super::cursor::{Container, Cursor, Fault};
use super::keys::Keys;
use super::repair;
use super::shape::{self, Shape};
use super::sides::{self, Sides};
use super::stream::Stream;
use crate::format::copying::{Copying, Edit, Edits, Out, Part, WrongValue, changed};
use crate::format::decode::TextForm;
use crate::format::reader::Opened;
use crate::format::text::recognise;
use crate::problem::Result;
use crate::source::Feed;
use crate::watch::Watch;

pub(super) fn write(
    Opened { mut content, form, .. }: Opened<'_>,
    copying: &mut Copying<'_>,
    out: Out<'_>,
) -> Result<()> {
    let (Shape { keys, document, .. }, _) = recognise(&mut content.feed, copying.hints, shape::of)?;
    let (depth, part) = (document.ok_or_else(changed)?.depth, copying.parts[0]);
    let (stream, sides) = if depth > 1 {
        let start = if content.file().is_some() { form.mark().len() as u64 } else { 0 };
        let file = content.into_file()?;
        let stream = || Stream::new(Feed::stream(file.reader(start)));
        (stream(), sides::find(stream(), depth, copying)?)
    } else {
        (Stream::new(content.feed), Sides::new())
    };

    let edits = Edits::new(part.selection);
    let mut copier = Copier { stream, depth, keys, sides, part, edits, form, watch: copying.watch, out };
    copier.write(form.mark())?;
    copier.top_level()?;
    copier.edits.finish()
}

struct Copier<'a> {
    stream: Stream<'a>,
    /// The containers around a record.
    depth: usize,
    keys: Keys,
    sides: Sides,
    part: Part<'a>,
    edits: Edits<'a>,
    form: TextForm,
    watch: &'a Watch,
    out: Out<'a>,
}

impl Copier<'_> {
    fn top_level(&mut self) -> Result<()> {
        let mut is_after_cut = false;
        loop {
            let mut gap = Vec::new();
            let is_at_end = self.stream.is_at_end(|passed| gap.extend_from_slice(passed))?;
            self.write(if is_after_cut { gap.trim_ascii_start() } else { &gap })?;
            if is_at_end {
                return Ok(());
            }
            let edit = self.edits.at(self.stream.anchor)?;
            is_after_cut = edit.is_cut;
            self.value(0, edit)?;
        }
    }

    fn value(&mut self, depth: usize, edit: Edit) -> Result<()> {
        self.watch.check()?;
        let anchor = self.stream.anchor;
        if depth < self.depth + sides::LEVELS_BELOW_RECORDS
            && !(edit.is_marked || edit.is_cut)
            && let (Some(container), bracket) = self.step(|cursor| cursor.enter())?
        {
            self.write(&bracket)?;
            return self.members(container, anchor, depth + 1);
        }
        let ((), mut text) = self.step(|cursor| cursor.value(depth).map(drop))?;
        let schema = &self.part.reading.schema;
        for WrongValue { role, record, repair } in edit.wrong_values {
            let right = if self.keys.is_bare() {
                repair::value(&text, b"", schema, role, &repair)
            } else {
                repair::record(&text, &self.keys, schema, role, &repair)
            };
            text = right.ok_or_else(|| self.part.cannot_repair(record, role))?;
        }
        if edit.is_cut { Ok(()) } else { self.write(&text) }
    }

    fn members(&mut self, mut container: Container, anchor: u64, depth: usize) -> Result<()> {
        let are_cut = self.sides.remove(&anchor).unwrap_or_default();
        // The white space before the first member, until some member is written.
        let mut lead = None;
        loop {
            let (has_more, before) = self.step(|cursor| Ok(cursor.next_in(&mut container)?.is_some()))?;
            if has_more && container.len == 1 {
                lead = Some(before[..before.len() - before.trim_ascii_start().len()].to_vec());
            }
            let after_comma = before.trim_ascii_start().strip_prefix(b",");
            if !has_more {
                return self.write(after_comma.filter(|_| lead.is_some()).unwrap_or(&before));
            }
            let mut edit = self.edits.at(self.stream.anchor)?;
            edit.is_cut |= are_cut.get(container.len - 1) == Some(&true);
            if !edit.is_cut {
                match lead.take().zip(after_comma) {
                    Some((lead, rest)) => self.write(&[&lead, rest.trim_ascii_start()].concat())?,
                    None => self.write(&before)?,
                }
            }
            self.value(depth, edit)?;
        }
    }

    /// As [`Stream::step`], but also gives the bytes that were passed over.
    fn step<T>(&mut self, mut step: impl FnMut(&mut Cursor<'_>) -> Result<T, Fault>) -> Result<(T, Vec<u8>)> {
        self.stream.step(|cursor| Ok((step(cursor)?, cursor.text[..cursor.at].to_vec())))
    }

    fn write(&mut self, text: &[u8]) -> Result<()> {
        Ok(self.out.write_all(&self.form.encode(text))?)
    }
}
