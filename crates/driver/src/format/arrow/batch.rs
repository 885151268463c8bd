//! A record batch that any thread can decode.

use std::ops::Range;
use std::sync::Arc;

use arrow_ipc as ipc;

use super::array::Array;
use super::body::{Body, Codec, Scratch, batch_len};
use super::corrupt;
use super::dictionary::{Dictionaries, Owned};
use super::layout::{Column, Kind, Layout};
use super::leaf::Leaf;
use crate::problem::Result;
use crate::source::Chunk;

pub(super) struct Batch {
    pub rows: usize,
    pub layout: Arc<Layout>,
    pub body: Body,
    /// One for each array of the layout.
    nodes: Vec<Node>,
    /// Where in the body each buffer is.
    places: Vec<Range<usize>>,
    dictionaries: Dictionaries,
}

struct Node {
    len: usize,
    has_nulls: bool,
    /// Indices of `places`.
    buffers: Range<usize>,
}

impl Batch {
    /// `bytes` are the `len` that follow the header.
    pub fn new(
        header: ipc::RecordBatch<'_>,
        (bytes, len): (Chunk, usize),
        layout: &Arc<Layout>,
        dictionaries: &Dictionaries,
    ) -> Result<Batch> {
        let place = |buffer: &ipc::Buffer| {
            let start = usize::try_from(buffer.offset()).ok()?;
            Some(start..start.checked_add(buffer.length().try_into().ok()?)?).filter(|place| place.end <= len)
        };
        let places: Option<Vec<_>> = header.buffers().into_iter().flatten().map(place).collect();
        let places = places.ok_or_else(|| corrupt("a column lies outside its batch"))?;
        let rows = batch_len(header.length())?;
        let fits = |nodes: &Vec<Node>| {
            nodes.last().map_or(0, |node| node.buffers.end) == places.len()
                && layout.columns.iter().all(|column| nodes[column.path[0]].len == rows)
        };
        let nodes = nodes(header, layout).filter(fits);
        let codec = header.compression().map(|compression| Codec::of(compression.codec())).transpose()?;
        Ok(Batch {
            rows,
            layout: Arc::clone(layout),
            body: Body { bytes, codec },
            nodes: nodes.ok_or_else(|| corrupt("a batch does not fit the schema"))?,
            places,
            dictionaries: Arc::clone(dictionaries),
        })
    }

    /// Lends `read` a leaf for each column that `is_read`. No other is fetched or unpacked.
    pub fn with_leaves<T>(
        &self,
        is_read: impl Fn(usize) -> bool,
        scratch: &mut Scratch,
        read: impl FnOnce(&mut [Option<Leaf<'_>>]) -> Result<T>,
    ) -> Result<T> {
        let columns =
            || self.layout.columns.iter().enumerate().map(|(nth, column)| is_read(nth).then_some(column));
        let mut places = vec![0..0; self.places.len()];
        for &array in columns().flatten().flat_map(|column| &column.path) {
            let buffers = &self.nodes[array].buffers;
            places[buffers.clone()].clone_from_slice(&self.places[buffers.clone()]);
        }
        self.body.with_buffers(&places, scratch, |buffers| {
            read(&mut columns().map(|column| self.leaf(column?, buffers)).collect::<Vec<_>>())
        })
    }

    /// Some rows of one column.
    pub fn values(&self, column: usize, rows: Range<usize>) -> Result<Vec<Owned>> {
        self.with_leaves(
            |other| other == column,
            &mut Scratch::default(),
            |leaves| {
                leaves[column]
                    .as_mut()
                    .map_or(Ok(Vec::new()), |leaf| rows.map(|row| leaf.owned(row)).collect())
            },
        )
    }

    fn leaf<'a>(&'a self, column: &Column, buffers: &'a [&'a [u8]]) -> Option<Leaf<'a>> {
        let array = |&index: &usize| {
            let (kind, node) = (self.layout.arrays[index], &self.nodes[index]);
            let own = &buffers[node.buffers.clone()];
            let dictionary = match kind {
                Kind::Keys { dictionary, .. } => self.dictionaries.get(&dictionary),
                _ => None,
            };
            let validity = own.first().copied().filter(|_| node.has_nulls);
            Array { kind, len: node.len, validity, buffers: own.get(1..).unwrap_or_default(), dictionary }
        };
        let (values, outer) = column.path.split_last()?;
        Some(Leaf::new(outer.iter().map(array).collect(), array(values), column.is_numeric))
    }
}

fn nodes(header: ipc::RecordBatch<'_>, layout: &Layout) -> Option<Vec<Node>> {
    let stated = header.nodes().filter(|nodes| nodes.len() == layout.arrays.len())?;
    let (mut view_buffers, mut end) = (header.variadicBufferCounts().into_iter().flatten(), 0usize);
    let node = |(kind, node): (&Kind, &ipc::FieldNode)| {
        let more = if matches!(kind, Kind::StringViews) { view_buffers.next()?.try_into().ok()? } else { 0 };
        let start = end;
        end = start.checked_add(kind.buffers())?.checked_add(more)?;
        Some(Node {
            len: node.length().try_into().ok()?,
            has_nulls: node.null_count() != 0,
            buffers: start..end,
        })
    };
    layout.arrays.iter().zip(stated).map(node).collect()
}
