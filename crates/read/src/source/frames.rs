//! Decodes on several threads where compressed data says where its parts end: zstd with several frames, and BGZF.
//!
//! Whatever does not go well, such as a part that is damaged or huge, is left to the plain decoder from the start of that
//! part on. So errors are the same on any number of threads.

use std::collections::VecDeque;
use std::io::{self, Cursor, Read};
use std::sync::Arc;
use std::thread::JoinHandle;

use flate2::bufread::MultiGzDecoder;

use super::container::Codec;
use super::decompress::{self, Explained};
use super::feed::Feed;

/// A job takes whole parts, up to about so many compressed bytes.
const JOB_BYTES: usize = 512 << 10;
/// The longest part that is looked for, and the most that a job may unpack to.
const LONGEST_PART: usize = 8 << 20;
const MOST_UNPACKED: usize = 32 << 20;
/// With more jobs at once, the thread that copies their bytes could not keep up.
const MOST_JOBS: usize = 12;

struct Job {
    packed: Arc<Vec<u8>>,
    /// Gives the unpacked bytes. It is `None` if no thread could be started.
    thread: Option<JoinHandle<io::Result<Vec<u8>>>>,
}

struct Frames<'a> {
    codec: Codec,
    /// `None` once the plain decoder has it.
    feed: Option<Feed<'a>>,
    jobs: VecDeque<Job>,
    most_jobs: usize,
    /// How many jobs have been read. Few run ahead at first, since a caller may want only a sample.
    done: usize,
    unpacked: Cursor<Vec<u8>>,
    plain: Option<Box<dyn Read + Send + 'a>>,
}

/// The length of the part that starts at this offset of the bytes ahead, if it is whole and tells its length.
fn part_len(codec: Codec, feed: &mut Feed<'_>, offset: usize) -> Option<usize> {
    match codec {
        Codec::Zstd => (JOB_BYTES.ilog2()..=LONGEST_PART.ilog2()).map(|log| 1 << log).find_map(|len| {
            zstd::zstd_safe::find_frame_compressed_size(feed.peek(offset..offset + len)).ok()
        }),
        // BGZF is gzip with the extra field `BC`, which has the length of its member less one.
        Codec::Gzip => match *feed.peek(offset..offset + 18) {
            [0x1f, 0x8b, 8, 4, _, _, _, _, _, _, 6, 0, b'B', b'C', 2, 0, low, high] => {
                let len = usize::from(u16::from_le_bytes([low, high])) + 1;
                // The last member is left to the plain decoder, which knows how a whole file ends.
                (feed.peek(offset + len..offset + len + 1) == [0x1f]).then_some(len)
            }
            _ => None,
        },
        Codec::Xz | Codec::Bzip2 => None,
    }
}

/// Decodes on several threads if the data starts with a part that can be decoded by itself, and goes on after it.
pub(super) fn open<'a>(
    codec: Codec,
    mut feed: Feed<'a>,
    threads: usize,
) -> io::Result<impl Read + Send + 'a> {
    let has_parts =
        threads > 1 && part_len(codec, &mut feed, 0).is_some_and(|len| !feed.peek(len..len + 1).is_empty());
    let decoder =
        if has_parts { Box::new(Frames::new(codec, feed, threads)) } else { decompress::open(codec, feed)? };
    Ok(Explained { name: codec.name(), decoder })
}

fn unpack(codec: Codec, packed: &[u8], mut unpacked: Vec<u8>) -> io::Result<Vec<u8>> {
    // Another core has read these bytes last. Overwriting them in order takes them back far more quickly than the
    // decoder's scattered writes would.
    unpacked.fill(0);
    std::hint::black_box(&mut unpacked).clear();
    unpacked.try_reserve_exact(MOST_UNPACKED)?;
    if codec == Codec::Zstd {
        // Unlike the plain decoder, this needs no window besides its output.
        zstd::bulk::Decompressor::new()?.decompress_to_buffer(packed, &mut unpacked)?;
    } else {
        let len = MultiGzDecoder::new(packed).take(MOST_UNPACKED as u64).read_to_end(&mut unpacked)?;
        if len == MOST_UNPACKED {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
    }
    Ok(unpacked)
}

impl<'a> Frames<'a> {
    fn new(codec: Codec, feed: Feed<'a>, threads: usize) -> Frames<'a> {
        Frames {
            codec,
            feed: Some(if feed.is_mapped() { feed } else { feed.buffered() }),
            jobs: VecDeque::new(),
            most_jobs: (threads + 1).min(MOST_JOBS),
            done: 0,
            unpacked: Cursor::default(),
            plain: None,
        }
    }

    /// Starts jobs until there are enough, or until the next bytes are no whole part.
    fn start_jobs(&mut self, mut spare: Vec<u8>) {
        let Some(feed) = &mut self.feed else { return };
        let codec = self.codec;
        while self.jobs.len() < self.most_jobs.min(self.done + 1) {
            // This reads ahead in one go.
            feed.peek(0..2 * JOB_BYTES);
            let mut len = 0;
            while len < JOB_BYTES
                && let Some(part) = part_len(codec, feed, len)
            {
                len += part;
            }
            if len == 0 {
                return;
            }
            let packed = Arc::new(feed.peek(0..len).to_vec());
            feed.skip(len);
            let (own, room) = (Arc::clone(&packed), std::mem::take(&mut spare));
            let thread = std::thread::Builder::new().spawn(move || unpack(codec, &own, room)).ok();
            self.jobs.push_back(Job { packed, thread });
        }
    }

    /// Moves on to the bytes of the next job, or else to the plain decoder.
    fn advance(&mut self) -> io::Result<()> {
        let spare = std::mem::take(&mut self.unpacked).into_inner();
        self.start_jobs(spare);
        let thread = self.jobs.front_mut().and_then(|job| job.thread.take());
        if let Some(Ok(Ok(unpacked))) = thread.map(JoinHandle::join) {
            self.jobs.pop_front();
            self.unpacked = Cursor::new(unpacked);
            self.done += 1;
            return Ok(());
        }
        let taken: Vec<u8> = self.jobs.drain(..).flat_map(|job| job.packed.to_vec()).collect();
        let feed = self.feed.take().ok_or_else(|| io::Error::other("the decoder could not be started"))?;
        self.plain = Some(decompress::resumed(self.codec, Cursor::new(taken).chain(feed))?);
        Ok(())
    }
}

impl Read for Frames<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            if let Some(plain) = &mut self.plain {
                return plain.read(buffer);
            }
            match self.unpacked.read(buffer)? {
                0 if !buffer.is_empty() => self.advance()?,
                count => return Ok(count),
            }
        }
    }
}
