//! The values of options, from text.

use sudoku_audit_core::{Geometry, Kernel, Rating, Scale, Size, Variant};

use crate::stated::{Context, Stated, Statement};
use crate::words::joined;

pub(crate) fn parse_size(text: &str) -> Result<Size, String> {
    text.parse().ok().and_then(Size::from_side).ok_or_else(|| "the sizes are 4 to 16".to_owned())
}

/// What `--size` takes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Sizes {
    One(Size),
    Any,
}

pub(crate) fn parse_sizes(text: &str) -> Result<Sizes, String> {
    if text == "any" {
        Ok(Sizes::Any)
    } else {
        parse_size(text).map(Sizes::One).map_err(|why| why + ", or any")
    }
}

/// The height and the width of a box, from `HxW`.
pub fn parse_box(text: &str) -> Result<(usize, usize), String> {
    let numbers = text
        .split_once(['x', 'X', '×'])
        .and_then(|(height, width)| height.parse().ok().zip(width.parse().ok()));
    let (height, width) = numbers.ok_or("give the rows and the columns of a box, as in 3x2")?;
    Geometry::from_boxes(height, width).map(|_| (height, width)).map_err(|error| error.to_string())
}

/// The variant of this name.
pub fn parse_variant(name: &str) -> Result<Variant, String> {
    match Statement::of_words(name.as_bytes(), Context::Rules).stated {
        _ if name.eq_ignore_ascii_case("none") => Ok(Variant::CLASSIC),
        stated if stated.has(Stated::JIGSAW) => {
            Err("a jigsaw takes --regions or --regions-column instead".to_owned())
        }
        stated if stated != Stated::NOTHING && !stated.is_unchecked() => Ok(stated.variant()),
        _ => Err("give classic, or any of x, hyper, killer, anti-knight, anti-king, non-consecutive and disjoint-groups with commas between them".to_owned()),
    }
}

pub(crate) fn parse_threads(text: &str) -> Result<usize, String> {
    const MOST: usize = 1024;
    text.parse()
        .ok()
        .filter(|threads| (1..=MOST).contains(threads))
        .ok_or_else(|| format!("give a number from 1 to {MOST}"))
}

pub(crate) fn parse_delimiter(text: &str) -> Result<u8, String> {
    match text.as_bytes() {
        b"tab" | b"\\t" | b"\t" => Ok(b'\t'),
        b"space" | b" " => Ok(b' '),
        &[byte] if byte.is_ascii_punctuation() && !b"\".-_*?".contains(&byte) => Ok(byte),
        _ => Err("give `tab`, `space`, or one punctuation mark that is not a quote or a blank".to_owned()),
    }
}

pub(crate) fn parse_kernel(name: &str) -> Result<Kernel, String> {
    let kernel = if name == "auto" { Some(Kernel::best()) } else { Kernel::named(name) };
    kernel.ok_or_else(|| {
        format!("this CPU supports only auto, {}", joined(Kernel::available().map(Kernel::name), ", "))
    })
}

pub(crate) fn parse_bytes(text: &str) -> Result<u64, String> {
    let upper = text.to_ascii_uppercase();
    let (number, unit) = upper.split_at(upper.find(char::is_alphabetic).unwrap_or(upper.len()));
    let unit = unit.strip_suffix("IB").or_else(|| unit.strip_suffix('B')).unwrap_or(unit);
    match (number.trim().parse::<f64>(), ["", "K", "M", "G", "T"].iter().position(|&known| known == unit)) {
        (Ok(number), Some(power)) if number * 1024f64.powi(power as i32) >= 1.0 => {
            Ok((number * 1024f64.powi(power as i32)) as u64)
        }
        _ => Err("give a size such as 512M or 2G".to_owned()),
    }
}

/// The scale of this name.
pub fn parse_scale(name: &str) -> Result<Scale, String> {
    match name {
        "se" => Ok(Scale::Se),
        "exchange" => Ok(Scale::Exchange),
        _ => Err("the choices are se, exchange".to_owned()),
    }
}

/// A lowest or highest rating. Above the ladder one number cannot be told from another.
pub fn parse_bound(text: &str) -> Result<Rating, String> {
    let is_too_high =
        text.parse().is_ok_and(|number: f64| number * 10.0 > f64::from(Rating::BEYOND.tenths()));
    if is_too_high { Err(format!("the ladder ends at {}", Rating::MAX)) } else { parse_rating(text) }
}

fn parse_rating(text: &str) -> Result<Rating, String> {
    text.parse::<Rating>().map_err(|error| error.to_string())
}

/// The rating at which the rater is to stop.
pub fn parse_ceiling(text: &str) -> Result<Rating, String> {
    Some(parse_rating(text)?)
        .filter(|&rating| rating <= Rating::MAX)
        .ok_or_else(|| format!("the ladder ends at {}", Rating::MAX))
}
