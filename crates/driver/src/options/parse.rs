//! The values of options, from text.

use sudoku_audit_core::{Geometry, Kernel, Rating, Scale, Size, Variant};

use crate::error::Error;
use crate::stated::{Context, Stated, Statement};
use crate::words::joined;

const SIZES: &str = "the sizes are 4 to 16";

pub(crate) fn parse_size(text: &str) -> Result<Size, Error> {
    text.parse().ok().and_then(Size::from_side).ok_or_else(|| Error::usage(SIZES))
}

/// What `--size` takes.
#[derive(Clone, Copy, Debug)]
pub(super) enum SizeOrAny {
    Size(Size),
    Any,
}

pub(super) fn parse_size_or_any(text: &str) -> Result<SizeOrAny, Error> {
    if text == "any" {
        return Ok(SizeOrAny::Any);
    }
    parse_size(text).map(SizeOrAny::Size).map_err(|_| Error::usage(format!("{SIZES}, or any")))
}

/// The height and the width of a box, from `HxW`.
pub fn parse_box(text: &str) -> Result<(usize, usize), Error> {
    let usage = || Error::usage("give the rows and the columns of a box, as in 3x2");
    let (height, width) = text.split_once(['x', 'X', '×']).ok_or_else(usage)?;
    let (height, width) = height.parse().ok().zip(width.parse().ok()).ok_or_else(usage)?;
    Geometry::from_boxes(height, width).map_err(|error| Error::usage(error.to_string()))?;
    Ok((height, width))
}

/// The variant of this name.
pub fn parse_variant(name: &str) -> Result<Variant, Error> {
    match Statement::of_words(name.as_bytes(), Context::Rules).stated {
        _ if name.eq_ignore_ascii_case("none") => Ok(Variant::CLASSIC),
        stated if stated.has(Stated::JIGSAW) => {
            Err(Error::usage("a jigsaw takes --regions or --regions-column instead"))
        }
        stated if stated != Stated::NOTHING && !stated.is_unchecked() => Ok(stated.variant()),
        _ => Err(Error::usage(
            "give classic, or any of x, hyper, killer, anti-knight, anti-king, non-consecutive and \
             disjoint-groups with commas between them",
        )),
    }
}

pub(crate) fn parse_threads(text: &str) -> Result<usize, Error> {
    const MOST: usize = 1024;
    match text.parse() {
        Ok(threads @ 1..=MOST) => Ok(threads),
        _ => Err(Error::usage(format!("give a number from 1 to {MOST}"))),
    }
}

pub(super) fn parse_delimiter(text: &str) -> Result<u8, Error> {
    match text.as_bytes() {
        b"tab" | b"\\t" | b"\t" => Ok(b'\t'),
        b"space" | b" " => Ok(b' '),
        // The marks after the quote can stand for a blank cell.
        &[byte] if byte.is_ascii_punctuation() && !b"\".-_*?".contains(&byte) => Ok(byte),
        _ => Err(Error::usage("give `tab`, `space`, or one punctuation mark other than \" . - _ * and ?")),
    }
}

pub(super) fn parse_kernel(name: &str) -> Result<Kernel, Error> {
    let kernel = if name == "auto" { Some(Kernel::best()) } else { Kernel::named(name) };
    kernel.ok_or_else(|| {
        let available = joined(Kernel::available().map(Kernel::name), ", ");
        Error::usage(format!("this CPU supports only auto, {available}"))
    })
}

pub(super) fn parse_bytes(text: &str) -> Result<u64, Error> {
    let upper = text.to_ascii_uppercase();
    let (number, unit) = upper.split_at(upper.find(char::is_alphabetic).unwrap_or(upper.len()));
    let unit = unit.strip_suffix("IB").or_else(|| unit.strip_suffix('B')).unwrap_or(unit);
    let power = ["", "K", "M", "G", "T"].iter().position(|&known| known == unit);
    let number = number.trim().parse::<f64>().ok();
    match number.zip(power).map(|(number, power)| number * 1024f64.powi(power as i32)) {
        Some(bytes) if bytes >= 1.0 => Ok(bytes as u64),
        _ => Err(Error::usage("give a size such as 512M or 2G")),
    }
}

/// The scale of this name.
pub fn parse_scale(name: &str) -> Result<Scale, Error> {
    match name {
        "se" => Ok(Scale::Se),
        "exchange" => Ok(Scale::Exchange),
        _ => Err(Error::usage("the choices are se, exchange")),
    }
}

/// A lowest or highest rating. It may be just above the scale, which means any puzzle that is too hard to rate.
pub fn parse_bound(text: &str) -> Result<Rating, Error> {
    let is_too_high =
        text.parse().is_ok_and(|number: f64| number * 10.0 > f64::from(Rating::BEYOND.tenths()));
    if is_too_high { Err(above_the_scale()) } else { parse_rating(text) }
}

/// The rating at which the rater is to stop.
pub fn parse_ceiling(text: &str) -> Result<Rating, Error> {
    let rating = parse_rating(text)?;
    if rating > Rating::MAX { Err(above_the_scale()) } else { Ok(rating) }
}

fn parse_rating(text: &str) -> Result<Rating, Error> {
    text.parse::<Rating>().map_err(|error| Error::usage(error.to_string()))
}

fn above_the_scale() -> Error {
    Error::usage(format!("the rating scale ends at {}", Rating::MAX))
}
