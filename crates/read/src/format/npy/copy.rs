//! A copy of an array with the same type and order, and fewer records.

use std::collections::BTreeMap;
use std::io::{self, Read};

use super::array::{Array, Storage, gather};
use super::header::Header;
use crate::format::copying::{Copying, Out};
use crate::format::reader::MAX_RECORD;
use crate::problem::{Result, bail};
use crate::record::{Repair, Role};
use crate::record_verdicts::Selection;
use crate::source::{Content, Feed};
use crate::watch::Watch;

/// The bytes that are in hand at a time.
const STEP: usize = 256 << 10;

/// The array holds the part's records, or only their solutions if those are what the hints seek.
pub(super) fn write(content: Content<'_>, copying: &Copying<'_>, out: Out<'_>) -> Result<()> {
    let mut array = Array::open(content, copying.hints)?;
    let part = copying.parts[0];
    let watch = copying.watch;
    let schema = array.schema(copying.hints)?;
    let Array { header, data, layout, .. } = array;
    let selection = part.selection;
    let has_solutions = copying.hints.sought == Role::Solution || schema.stores(Role::Solution);
    let repairs = |records| if has_solutions { selection.repairs(records) } else { Ok(Vec::new()) };
    let repair = |bytes: &mut [u8], record: u64, repair: &Repair| {
        layout.repair(bytes, &schema, repair).ok_or_else(|| part.cannot_repair(record, Role::Solution))
    };

    out.write_all(&header.write(&shape_for(selection.kept(), &header.shape, layout.count)))?;
    let record_bytes = layout.record_bytes();
    let width = layout.element.width;
    match data {
        Storage::Rows(mut feed) => {
            filter(&mut feed, record_bytes, selection, watch, out, &mut |first, bytes| {
                for (record, right) in repairs(first..first + (bytes.len() / record_bytes) as u64)? {
                    let at = (record - first) as usize * record_bytes;
                    repair(&mut bytes[at..][..record_bytes], record, &right)?;
                }
                Ok(())
            })
        }
        Storage::Columns(file, start) => {
            let mut repaired = BTreeMap::new();
            for (record, right) in repairs(0..selection.len)? {
                let bytes = gather(&file, start, &layout, record..record + 1)?;
                repair(repaired.entry(record).or_insert(bytes), record, &right)?;
            }
            let mut feed = Feed::stream(file.reader(start));
            (0..record_bytes / width).map(|stored| layout.reordered(stored) * width).try_for_each(|at| {
                filter(&mut feed, width, selection, watch, out, &mut |first, bytes| {
                    for (record, right) in repaired.range(first..first + (bytes.len() / width) as u64) {
                        bytes[(record - first) as usize * width..][..width]
                            .copy_from_slice(&right[at..][..width]);
                    }
                    Ok(())
                })
            })
        }
    }
}

/// The shape of an array of `count` records, once it has only `kept` of them.
fn shape_for(kept: u64, shape: &[u64], count: u64) -> Vec<u64> {
    let mut shape = shape.to_vec();
    match (shape.iter().position(|&length| length != 1), kept) {
        (Some(axis), _) if count != 1 => shape[axis] = kept,
        (_, 1) => {}
        _ if shape.first() == Some(&1) => shape[0] = 0,
        // An array that is one grid has no axis for their number.
        _ => shape.insert(0, 0),
    }
    shape
}

/// Reads an item of `width` bytes for each record, and writes those of the selected records. `edit` may first
/// change each stretch of items, and is told the record that it starts with.
fn filter(
    feed: &mut Feed<'_>,
    width: usize,
    selection: Selection<'_>,
    watch: &Watch,
    out: Out<'_>,
    edit: &mut dyn FnMut(u64, &mut [u8]) -> Result<()>,
) -> Result<()> {
    let step = STEP.div_ceil(width.max(1));
    let mut bytes = Vec::new();
    for first in (0..selection.len).step_by(step) {
        watch.check()?;
        let records = first..selection.len.min(first + step as u64);
        let offset = |record: u64| (record - first) as usize * width;
        bytes.resize(offset(records.end), 0);
        feed.read_exact(&mut bytes)?;
        edit(first, &mut bytes)?;
        selection
            .runs(records)
            .try_for_each(|run| out.write_all(&bytes[offset(run.start)..offset(run.end)]))?;
    }
    Ok(())
}

/// An array that holds no grids, such as the ratings of those beside it.
pub struct SideArray<'a> {
    header: Header,
    feed: Feed<'a>,
}

impl<'a> SideArray<'a> {
    pub fn open(mut feed: Feed<'a>) -> Result<SideArray<'a>> {
        Ok(SideArray { header: Header::read(&mut feed)?, feed })
    }

    fn axis(&self) -> usize {
        self.header.shape.iter().position(|&length| length != 1).unwrap_or(0)
    }

    /// The length of its first dimension, unless it is one value.
    pub fn len(&self) -> Option<u64> {
        self.header.shape.get(self.axis()).copied()
    }

    pub fn can_be_filtered(&self) -> bool {
        self.header.element_width().is_some()
    }

    /// Writes the part of it that goes with the selected records, or else all.
    pub fn write(mut self, selection: Option<Selection<'_>>, watch: &Watch, out: Out<'_>) -> Result<()> {
        let (Some(selection), Some(width)) = (selection, self.header.element_width()) else {
            return Ok(io::copy(&mut self.feed, out).map(drop)?);
        };
        let axis = self.axis();
        let mut shape = self.header.shape.clone();
        shape[axis] = selection.kept();
        out.write_all(&self.header.write(&shape))?;
        self.feed.skip(self.header.len);
        let elements = shape[axis + 1..].iter().fold(1, |count: u64, &length| count.saturating_mul(length));
        let (rounds, elements) = if self.header.is_fortran { (elements, 1) } else { (1, elements) };
        let width = usize::try_from(elements).unwrap_or(usize::MAX).saturating_mul(width);
        if width > MAX_RECORD {
            bail!("a row of the array is longer than the limit of 1 MiB");
        }
        (0..rounds).try_for_each(|_| filter(&mut self.feed, width, selection, watch, out, &mut |_, _| Ok(())))
    }
}
