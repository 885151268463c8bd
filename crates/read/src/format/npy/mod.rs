//! NumPy arrays of numbers or strings, in either order.

mod array;
mod copy;
mod element;
mod header;
mod layout;

use std::ops::ControlFlow;

pub use self::copy::SideArray;

use self::array::Array;
use super::copying::{Copying, Out};
use super::piece::Body;
use super::reader::{Input, Opened, Reader, Request, Visit};
use super::reading::Reading;
use crate::choices::Format;
use crate::problem::Result;
use crate::record::Role;
use crate::source::Found;

pub(super) struct Npy;

impl Reader for Npy {
    fn name(&self) -> &'static str {
        "a NumPy array"
    }

    fn reads(&self, format: Format) -> bool {
        format == Format::Npy
    }

    fn sniff(&self, start: &[u8]) -> bool {
        start.starts_with(header::MAGIC)
    }

    fn open(
        &self,
        opened: Opened<'_>,
        request: Request<'_>,
        visit: &mut Visit<'_>,
    ) -> Result<ControlFlow<()>> {
        let mut array = Array::open(opened.content, request.hints)?;
        let mut reading =
            Reading::new(Format::Npy, request.hints.apply(|hints| array.schema(hints))?).copyable();
        reading.announced = Some(array.layout.count);
        reading.is_flat = array.is_flat;
        if array.layout.is_one_hot() {
            reading.details.push("one-hot cells".to_owned());
        }
        if reading.schema.stores(Role::Solution) {
            reading.details.push("each puzzle with its solution".to_owned());
        }
        let mut array = Some(array);
        let pace = request.pace.copied();
        let pieces = std::iter::from_fn(move || {
            let piece = array.as_mut()?.next_piece(pace).transpose();
            if !matches!(piece, Some(Ok(_))) {
                array = None;
            }
            piece
        });
        Ok(visit(opened.origin, Found::Input(Input { reading, body: Body::Pieces(Box::new(pieces)) })))
    }

    fn copy(&self, opened: Opened<'_>, copying: &mut Copying<'_>, out: Out<'_>) -> Result<()> {
        copy::write(opened.content, copying, out)
    }
}
