//! Lists that only grow. Their full blocks stay in memory up to a budget, and go to disk after that.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::sync::{PoisonError, RwLock};

use bytemuck::Pod;
use memmap2::MmapMut;

use super::keys::Key;
use crate::prefetch::prefetch;
use crate::problem::Result;
use crate::source::read_exact_at;
use crate::temporary;

/// Blocks that overflow the memory gather until there are this many, and then go to the file in one write.
const BLOCKS_IN_A_WRITE: usize = 32;
/// The least and the most bytes of a block. Between them, the memory budget decides.
const LEAST_BLOCK_BYTES: usize = 768;
const MOST_BLOCK_BYTES: usize = 24 << 10;
/// How many items ahead memory is prefetched, when a list is written and when it is read.
const WRITE_AHEAD: usize = 6;
const READ_AHEAD: usize = 12;

/// The blocks of all lists, as one run of bytes: first in memory, then in a file, then in `tail`.
pub(crate) struct Store {
    bytes: RwLock<Storage>,
    block_bytes: usize,
}

struct Storage {
    memory: Option<MmapMut>,
    in_memory: usize,
    /// It has no name, so it goes however the process ends.
    file: Option<File>,
    in_file: u64,
    tail: Vec<u8>,
}

impl Store {
    pub fn new(memory_bytes: usize, block_bytes: usize) -> Store {
        // Untouched pages cost nothing, but a limit on address space may refuse them.
        let sizes =
            std::iter::successors(Some(memory_bytes), |bytes| Some(bytes / 4).filter(|&bytes| bytes > 0));
        let memory = sizes.filter_map(|bytes| MmapMut::map_anon(bytes).ok()).next();
        #[cfg(target_os = "linux")]
        if let Some(memory) = &memory {
            memory.advise(memmap2::Advice::HugePage).ok();
        }
        let bytes = Storage { memory, in_memory: 0, file: None, in_file: 0, tail: Vec::new() };
        Store { bytes: RwLock::new(bytes), block_bytes }
    }

    fn append(&self, block: &[u8]) -> io::Result<u64> {
        let bytes = &mut *self.bytes.write().unwrap_or_else(PoisonError::into_inner);
        let offset = (bytes.in_memory + bytes.tail.len()) as u64 + bytes.in_file;
        let room = bytes.memory.as_mut().and_then(|memory| memory[bytes.in_memory..].get_mut(..block.len()));
        if let Some(room) = room.filter(|_| offset == bytes.in_memory as u64) {
            room.copy_from_slice(block);
            bytes.in_memory += block.len();
            return Ok(offset);
        }
        bytes.tail.extend_from_slice(block);
        if bytes.tail.len() >= BLOCKS_IN_A_WRITE * self.block_bytes {
            let file = match &mut bytes.file {
                Some(file) => file,
                none => none.insert(tempfile::tempfile()?),
            };
            // On Windows, reading by position moves the cursor.
            file.seek(SeekFrom::Start(bytes.in_file))?;
            file.write_all(&bytes.tail)?;
            bytes.in_file += bytes.tail.len() as u64;
            bytes.tail.clear();
        }
        Ok(offset)
    }

    fn read(&self, offset: u64, block: &mut [u8]) -> io::Result<()> {
        let bytes = &*self.bytes.read().unwrap_or_else(PoisonError::into_inner);
        match (offset.checked_sub(bytes.in_memory as u64), &bytes.memory, &bytes.file) {
            (None, Some(memory), _) => block.copy_from_slice(&memory[offset as usize..][..block.len()]),
            (Some(past), _, Some(file)) if past < bytes.in_file => read_exact_at(file, block, past)?,
            (past, ..) => block
                .copy_from_slice(&bytes.tail[(past.unwrap_or(0) - bytes.in_file) as usize..][..block.len()]),
        }
        Ok(())
    }
}

pub(crate) struct List<T> {
    /// Where its full blocks are in the store.
    blocks: Vec<u64>,
    open: Vec<T>,
    block_len: usize,
}

impl<T: Pod> List<T> {
    pub fn new(store: &Store) -> List<T> {
        List { blocks: Vec::new(), open: Vec::new(), block_len: store.block_bytes / size_of::<T>() }
    }

    pub fn len(&self) -> usize {
        self.blocks.len() * self.block_len + self.open.len()
    }

    #[inline]
    pub fn push(&mut self, item: T, store: &Store) -> Result<()> {
        prefetch(&self.open, self.open.len() + WRITE_AHEAD);
        self.open.push(item);
        if self.open.len() == self.block_len {
            self.blocks.push(store.append(bytemuck::cast_slice(&self.open)).map_err(temporary::explain)?);
            self.open.clear();
        }
        Ok(())
    }

    pub fn into_reader(self) -> ListReader<T> {
        ListReader {
            blocks: self.blocks.into_iter(),
            last: self.open,
            block_len: self.block_len,
            block: Vec::new(),
            next: 0,
        }
    }
}

/// Lists into which items are dealt by some bits of their keys.
pub(crate) struct Partitions<T> {
    pub store: Store,
    pub lists: Vec<List<T>>,
    /// The memory that is left for working on the lists.
    pub spare_bytes: usize,
}

impl<T: Pod> Partitions<T> {
    const COUNT: usize = 256;

    /// Half of the memory holds full blocks, a sixteenth the lists' open blocks, and a quarter is spare.
    pub fn new(memory: usize) -> Partitions<T> {
        let store =
            Store::new(memory / 2, (memory / 16 / Self::COUNT).clamp(LEAST_BLOCK_BYTES, MOST_BLOCK_BYTES));
        Partitions {
            lists: (0..Self::COUNT).map(|_| List::new(&store)).collect(),
            store,
            spare_bytes: memory / 4,
        }
    }

    #[inline]
    pub fn push(&mut self, key: Key, item: T) -> Result<()> {
        self.lists[key.0[1] as usize % Self::COUNT].push(item, &self.store)
    }
}

pub(crate) struct ListReader<T> {
    blocks: std::vec::IntoIter<u64>,
    last: Vec<T>,
    block_len: usize,
    block: Vec<T>,
    next: usize,
}

impl<T: Pod> ListReader<T> {
    #[inline]
    pub fn next(&mut self, store: &Store) -> Result<Option<T>> {
        if self.next == self.block.len() {
            self.refill(store)?;
        }
        let item = self.block.get(self.next).copied();
        self.next += usize::from(item.is_some());
        Ok(item)
    }

    /// An item that comes soon, if it is at hand.
    #[inline]
    pub fn upcoming(&self) -> Option<&T> {
        self.block.get(self.next + READ_AHEAD)
    }

    #[cold]
    fn refill(&mut self, store: &Store) -> Result<()> {
        self.next = 0;
        let Some(offset) = self.blocks.next() else {
            self.block = std::mem::take(&mut self.last);
            return Ok(());
        };
        self.block.resize(self.block_len, T::zeroed());
        store.read(offset, bytemuck::cast_slice_mut(&mut self.block)).map_err(temporary::explain)
    }
}
