//! The buffers of a batch, fetched and unpacked as far as they are needed.

use std::io::{self, Read};
use std::ops::Range;

use arrow_ipc::CompressionType;

use super::corrupt;
use crate::problem::{Result, bail, problem};
use crate::source::Chunk;

/// The most that one batch may take, both as it is stored and unpacked.
const MAX_BATCH: usize = (2 << 30) - 1;
/// No LZ4 data unpacks to more than this many times its length.
const LZ4_BEST_RATIO: usize = 255;
/// In place of its unpacked length, this marks a buffer that was left as it is.
const NOT_PACKED: i64 = -1;

#[derive(Clone, Copy)]
pub(super) enum Codec {
    Lz4,
    Zstd,
}

/// Memory that is kept from one batch to the next, since fresh pages cost more than filling them.
#[derive(Default)]
pub(super) struct Scratch {
    stored: Vec<u8>,
    unpacked: Vec<u8>,
}

pub(super) struct Body {
    pub bytes: Chunk,
    pub codec: Option<Codec>,
}

/// A length that the file states for a batch, if it is within the limit.
pub(super) fn batch_len(len: impl TryInto<u64>) -> Result<usize> {
    match len.try_into() {
        Ok(len) if len <= MAX_BATCH as u64 => Ok(len as usize),
        Ok(_) => bail!("an Arrow batch takes 2 GiB or more, or its length is corrupt; write smaller batches"),
        Err(_) => Err(corrupt("a length is negative")),
    }
}

impl Body {
    /// Whether reading some rows costs nothing for the others.
    pub fn is_at_hand(&self) -> bool {
        self.codec.is_none() && !matches!(self.bytes, Chunk::Unread(..))
    }

    /// Lends `read` the buffers that are stored at some places within it.
    pub fn with_buffers<T>(
        &self,
        places: &[Range<usize>],
        scratch: &mut Scratch,
        read: impl FnOnce(&[&[u8]]) -> Result<T>,
    ) -> Result<T> {
        let Scratch { stored, unpacked } = scratch;
        let unpack_and_read = |buffers: Vec<&[u8]>| match self.codec {
            Some(codec) => read(&codec.unpack_all(&buffers, unpacked)?),
            None => read(&buffers),
        };
        let Chunk::Unread(file, start, _) = &self.bytes else {
            return self.bytes.with_bytes(stored, |bytes| {
                unpack_and_read(places.iter().map(|place| &bytes[place.clone()]).collect())
            })?;
        };
        let lens: Vec<usize> = places.iter().map(Range::len).collect();
        unpack_and_read(fill(stored, &lens, |nth, buffer| {
            Ok(file.read_exact_at(buffer, start + places[nth].start as u64)?)
        })?)
    }
}

/// Cuts buffers of some lengths from `memory`, and has `write` fill each that is not empty.
fn fill<'m>(
    memory: &'m mut Vec<u8>,
    lens: &[usize],
    write: impl Fn(usize, &mut [u8]) -> Result<()>,
) -> Result<Vec<&'m [u8]>> {
    let total = batch_len(lens.iter().fold(0usize, |total, &len| total.saturating_add(len)))?;
    if let Some(lacking) = total.checked_sub(memory.len()) {
        memory.try_reserve_exact(lacking).map_err(|_| problem!("an Arrow batch does not fit in memory"))?;
        memory.resize(total, 0);
    }
    let (mut rest, mut buffers) = (&mut memory[..], Vec::with_capacity(lens.len()));
    for (nth, &len) in lens.iter().enumerate() {
        let buffer;
        (buffer, rest) = rest.split_at_mut(len);
        if len > 0 {
            write(nth, buffer)?;
        }
        buffers.push(&*buffer);
    }
    Ok(buffers)
}

impl Codec {
    pub fn of(codec: CompressionType) -> Result<Codec> {
        match codec {
            CompressionType::LZ4_FRAME => Ok(Codec::Lz4),
            CompressionType::ZSTD => Ok(Codec::Zstd),
            _ => Err(corrupt("a batch has an unknown codec")),
        }
    }

    fn unpack_all<'a>(self, buffers: &[&'a [u8]], memory: &'a mut Vec<u8>) -> Result<Vec<&'a [u8]>> {
        let parts = buffers.iter().map(|buffer| self.split(buffer)).collect::<Result<Vec<_>>>()?;
        let lens: Vec<usize> = parts.iter().map(|(len, _)| len.unwrap_or(0)).collect();
        let unpacked = fill(memory, &lens, |nth, buffer| {
            let failed = |error| corrupt(&format!("a column cannot be unpacked: {error}"));
            self.unpack(parts[nth].1, buffer).map_err(failed)
        })?;
        let choose = |((len, data), unpacked): ((Option<usize>, _), _)| len.map_or(data, |_| unpacked);
        Ok(parts.into_iter().zip(unpacked).map(choose).collect())
    }

    /// A buffer's unpacked length if it is packed, and its data.
    fn split(self, buffer: &[u8]) -> Result<(Option<usize>, &[u8])> {
        let Some((len, data)) = buffer.split_first_chunk() else { return Ok((None, &[])) };
        let len = match i64::from_le_bytes(*len) {
            NOT_PACKED => return Ok((None, data)),
            len => batch_len(len)?,
        };
        let is_possible = match self {
            Codec::Lz4 => len / LZ4_BEST_RATIO <= data.len(),
            Codec::Zstd => !matches!(
                zstd::zstd_safe::get_frame_content_size(data),
                Ok(Some(stated)) if stated != len as u64
            ),
        };
        if is_possible { Ok((Some(len), data)) } else { Err(corrupt("a column has an impossible length")) }
    }

    fn unpack(self, packed: &[u8], buffer: &mut [u8]) -> io::Result<()> {
        let is_exact = match self {
            Codec::Lz4 => {
                let mut decoder = lz4_flex::frame::FrameDecoder::new(packed);
                decoder.read_exact(buffer)?;
                // Reading on to the end also verifies a checksum.
                decoder.read(&mut [0])? == 0
            }
            Codec::Zstd => zstd::bulk::decompress_to_buffer(packed, buffer)? == buffer.len(),
        };
        if is_exact { Ok(()) } else { Err(io::Error::other("its length is not as stated")) }
    }
}
