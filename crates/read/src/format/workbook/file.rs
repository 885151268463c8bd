//! Which kind of workbook a file is, and whether it is whole.

use std::io::{self, BufReader, Cursor, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use zip::ZipArchive;

use super::sheet::{MAX_CELLS, Sheet, corrupt, encrypted, too_large, too_many_cells};
use super::{biff, excel, ods};
use crate::problem::{Problem, Result, bail};
use crate::words::printable;

pub(super) const ZIP_MAGIC: &[u8] = b"PK\x03\x04";
pub(super) const OLE_MAGIC: &[u8] = b"\xd0\xcf\x11\xe0";

const MAX_FILE: u64 = 256 << 20;
const MAX_UNPACKED: u64 = 1 << 30;
const UNPACKED_AT_ONCE: usize = 256 << 10;

type Zip<'a> = ZipArchive<Cursor<&'a [u8]>>;

/// Every sheet, hidden ones too, in the workbook's order.
pub(super) fn sheets(file: impl Read) -> Result<Vec<Sheet>> {
    let mut bytes = Vec::new();
    if file.take(MAX_FILE + 1).read_to_end(&mut bytes)? as u64 > MAX_FILE {
        return Err(too_large(&format!("{} MiB", MAX_FILE >> 20)));
    }
    let read = || if bytes.starts_with(OLE_MAGIC) { from_ole(&bytes) } else { from_zip(&bytes) };
    // The libraries panic on some corrupt files.
    let mut sheets =
        catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|_| Err(corrupt("it cannot be parsed")))?;
    let mut names: Vec<&str> = sheets.iter().map(|sheet| sheet.name.as_str()).collect();
    names.sort_unstable();
    if let Some([name, _]) = names.windows(2).find(|pair| pair[0] == pair[1]) {
        bail!("the workbook has several sheets called `{}`; rename them", printable(name));
    }
    sheets.iter_mut().try_for_each(Sheet::sort)?;
    Ok(sheets)
}

fn from_ole(bytes: &[u8]) -> Result<Vec<Sheet>> {
    let mut file = cfb::CompoundFile::open(Cursor::new(bytes)).map_err(corrupt)?;
    if file.is_stream("EncryptedPackage") {
        return Err(encrypted());
    }
    let Some(name) = ["Workbook", "Book"].into_iter().find(|name| file.is_stream(name)) else {
        bail!("this is an OLE document, such as one of Word or PowerPoint, and it holds no workbook");
    };
    let mut records = Vec::new();
    let stream = file.open_stream(name).map_err(corrupt)?;
    stream.take(MAX_FILE).read_to_end(&mut records).map_err(corrupt)?;
    biff::ensure_whole(&records)?;
    drop(records);
    excel::xls(bytes)
}

fn from_zip(bytes: &[u8]) -> Result<Vec<Sheet>> {
    let mut zip = Zip::new(Cursor::new(bytes)).map_err(corrupt)?;
    ensure_intact(&mut zip)?;
    if zip.index_for_name("xl/workbook.bin").is_some() {
        bail!("this is a binary workbook (xlsb); save it as xlsx");
    }
    if zip.index_for_name(ods::MANIFEST).is_none() {
        let has_flag = |flag: &&[u8]| has(&mut zip, "xl/workbook.xml", flag).unwrap_or(false);
        let is_uncalculated = [&b"fullCalcOnLoad=\"1"[..], b"fullCalcOnLoad=\"true"].iter().any(has_flag);
        return excel::xlsx(bytes, is_uncalculated);
    }
    if has(&mut zip, ods::MANIFEST, b"encryption-data")? {
        return Err(encrypted());
    }
    if !has(&mut zip, "mimetype", b"opendocument.spreadsheet")? {
        bail!("this is an OpenDocument text, presentation or drawing, and it holds no workbook");
    }
    ods::sheets(zip.by_name("content.xml").map_err(corrupt)?)
}

/// Unpacks every member. A parser stops before the end of one, which is where its checksum is verified.
fn ensure_intact(zip: &mut Zip<'_>) -> Result<()> {
    if zip.decompressed_size().is_some_and(|declared| declared > MAX_UNPACKED.into()) {
        return Err(unpacks_too_large());
    }
    let mut room = MAX_UNPACKED;
    let mut cells = CellCounter(0);
    for index in 0..zip.len() {
        let member = zip.by_index(index).map_err(corrupt)?;
        let len =
            io::copy(&mut BufReader::with_capacity(UNPACKED_AT_ONCE, member.take(room + 1)), &mut cells);
        if cells.0 > MAX_CELLS {
            return Err(too_many_cells());
        }
        let len = len.map_err(corrupt)?;
        room = room.checked_sub(len).ok_or_else(unpacks_too_large)?;
    }
    Ok(())
}

/// Counts the end tags of the filled cells of an xlsx file, which is far quicker than parsing them. It fails past the limit.
struct CellCounter(usize);

impl Write for CellCounter {
    fn write(&mut self, xml: &[u8]) -> io::Result<usize> {
        self.0 += memchr::memmem::find_iter(xml, b"</c>").count();
        if self.0 > MAX_CELLS { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(xml.len()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn unpacks_too_large() -> Problem {
    too_large(&format!("{} MiB when unpacked", MAX_UNPACKED >> 20))
}

/// Whether a member has some text in it.
fn has(zip: &mut Zip<'_>, member: &str, text: &[u8]) -> Result<bool> {
    let mut bytes = Vec::new();
    zip.by_name(member).map_err(corrupt)?.read_to_end(&mut bytes).map_err(corrupt)?;
    Ok(memchr::memmem::find(&bytes, text).is_some())
}
