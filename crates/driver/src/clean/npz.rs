//! An archive of arrays, as NumPy's `savez` writes it.

use zip::write::{SimpleFileOptions, StreamWriter};
use zip::{CompressionMethod, ZipWriter};

use crate::format::Out;
use crate::output::Compressed;
use crate::problem::{Result, problem};

const BUFFER_BYTES: usize = 128 << 10;

pub(super) struct Npz(ZipWriter<StreamWriter<Compressed>>);

impl Npz {
    pub fn new(out: Compressed) -> Npz {
        Npz(ZipWriter::new_stream(out))
    }

    pub fn add(
        &mut self,
        name: &str,
        is_deflated: bool,
        write: impl FnOnce(Out<'_>) -> Result<()>,
    ) -> Result<()> {
        let method = if is_deflated { CompressionMethod::Deflated } else { CompressionMethod::Stored };
        let options = SimpleFileOptions::default().compression_method(method).large_file(true);
        self.0.start_file(name, options).map_err(|error| problem!("{error}"))?;
        // Without a buffer, each short run of records would be a call of the compressor.
        let mut out = std::io::BufWriter::with_capacity(BUFFER_BYTES, &mut self.0);
        write(&mut out)?;
        Ok(out.into_inner().map(drop).map_err(|error| error.into_error())?)
    }

    pub fn finish(self) -> Result<Compressed> {
        Ok(self.0.finish().map_err(|error| problem!("{error}"))?.into_inner())
    }
}
