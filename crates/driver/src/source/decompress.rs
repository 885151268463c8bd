//! Decoders that read every member, bound their memory and say what went wrong.

use std::io::{self, BufRead, BufReader, Read};

use super::container::Codec;

/// A decoder may keep a window of 2 GiB, the most that `zstd --long` writes.
const MAX_WINDOW_LOG: u32 = 31;

pub(super) fn open<'a>(codec: Codec, source: impl Read + Send + 'a) -> io::Result<impl Read + Send + 'a> {
    let source = BufReader::with_capacity(128 << 10, source);
    Ok(Explained { name: codec.name(), decoder: decoder(codec, source)? })
}

fn decoder<'a>(codec: Codec, source: impl BufRead + Send + 'a) -> io::Result<Box<dyn Read + Send + 'a>> {
    Ok(match codec {
        Codec::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(source)),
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
                _ if error.to_string().contains("memory") => io::Error::other(format!(
                    "the {name} data needs more than the 2 GiB of memory that a decoder gets"
                )),
                _ => io::Error::other(format!("the {name} data is corrupt: {error}")),
            }
        })
    }
}
