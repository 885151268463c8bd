//! Decoders that read every member, bound their memory and say what went wrong.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::GzDecoder;

use super::container::Codec;

/// A decoder may keep a window of 2 GiB, the most that `zstd --long` writes.
const MAX_WINDOW_LOG: u32 = 31;
/// The compressed bytes that are read at a time.
const READ_STEP: usize = 128 << 10;

pub(super) fn open<'a>(codec: Codec, source: impl Read + Send + 'a) -> io::Result<Box<dyn Read + Send + 'a>> {
    decoder(codec, BufReader::with_capacity(READ_STEP, source))
}

/// Decodes what follows some whole members, which may be nothing.
pub(super) fn resumed<'a>(
    codec: Codec,
    rest: impl Read + Send + 'a,
) -> io::Result<Box<dyn Read + Send + 'a>> {
    let mut rest = BufReader::with_capacity(READ_STEP, rest);
    let has_more = if codec == Codec::Gzip { skip_zeros(&mut rest)? } else { !rest.fill_buf()?.is_empty() };
    if has_more { decoder(codec, rest) } else { Ok(Box::new(io::empty())) }
}

fn decoder<'a>(codec: Codec, source: impl BufRead + Send + 'a) -> io::Result<Box<dyn Read + Send + 'a>> {
    Ok(match codec {
        Codec::Gzip => Box::new(GzipMembers { member: Some(GzDecoder::new(source)), has_data: false }),
        Codec::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(source)),
        Codec::Xz => {
            let stream = liblzma::stream::Stream::new_stream_decoder(
                1 << MAX_WINDOW_LOG,
                liblzma::stream::CONCATENATED,
            )?;
            Box::new(liblzma::bufread::XzDecoder::new_stream(source, stream))
        }
        Codec::Zstd => {
            let mut decoder = zstd::Decoder::with_buffer(source)?;
            decoder.window_log_max(MAX_WINDOW_LOG)?;
            Box::new(decoder)
        }
    })
}

/// Reads every member, and passes over the zeros with which a tape or a block device pads them.
struct GzipMembers<R> {
    member: Option<GzDecoder<R>>,
    has_data: bool,
}

impl<R: BufRead> Read for GzipMembers<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.member {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                self.has_data |= count > 0;
                return Ok(count);
            }
            let has_more = skip_zeros(member.get_mut())?;
            // BGZF ends with an empty member, so a file that ends with any other has been cut short.
            let extra = member.header().and_then(|header| header.extra());
            let is_bgzf = extra.is_some_and(|extra| extra.starts_with(b"BC"));
            if std::mem::take(&mut self.has_data) && is_bgzf && !has_more {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            self.member =
                self.member.take().filter(|_| has_more).map(|member| GzDecoder::new(member.into_inner()));
        }
        Ok(0)
    }
}

/// Says whether anything follows the zeros.
fn skip_zeros(source: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let ahead = source.fill_buf()?;
        match ahead.iter().take_while(|&&byte| byte == 0).count() {
            0 => return Ok(!ahead.is_empty()),
            zeros => source.consume(zeros),
        }
    }
}

/// Puts a decoder's errors into words.
pub(super) struct Explained<R> {
    pub name: &'static str,
    pub decoder: R,
}

impl<R: Read> Read for Explained<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.decoder.read(buffer).map_err(|error| {
            let name = self.name;
            match error.kind() {
                _ if error.raw_os_error().is_some() => error,
                io::ErrorKind::UnexpectedEof => {
                    io::Error::other(format!("the {name} data is cut short (truncated)"))
                }
                _ => io::Error::other(format!(
                    "the {name} data is corrupt, or exceeds a limit of the decoder: {error}"
                )),
            }
        })
    }
}
