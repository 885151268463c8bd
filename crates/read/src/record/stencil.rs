//! A shortcut for 9×9 grids that a program wrote as lists of single digits.
//!
//! Such lists differ only in their digits, so one comparison proves the syntax and the count.

use std::sync::LazyLock;

use wide::u8x16;

/// The lists of JSON and Python: flat and nested, with and without spaces.
static LISTS: LazyLock<[Stencil; 4]> = LazyLock::new(|| {
    [
        Stencil::new(["[[", ", ", "], [", "]]"].map(str::as_bytes)),
        Stencil::new(["[[", ",", "],[", "]]"].map(str::as_bytes)),
        Stencil::new(["[", ", ", ", ", "]"].map(str::as_bytes)),
        Stencil::new(["[", ",", ",", "]"].map(str::as_bytes)),
    ]
});

/// One way to write a grid, in which only the digits may vary.
pub struct Stencil {
    /// The text of a grid of zeros.
    text: Vec<u8>,
    /// Where each cell stands in that text.
    places: [usize; 81],
}

impl Stencil {
    fn new([open, gap, row_gap, close]: [&[u8]; 4]) -> Stencil {
        let mut text = open.to_vec();
        let places = std::array::from_fn(|cell| {
            let place = text.len();
            text.push(b'0');
            text.extend(if cell == 80 {
                close
            } else if cell % 9 == 8 {
                row_gap
            } else {
                gap
            });
            place
        });
        Stencil { text, places }
    }

    /// The stencil of a table row that has a column for each cell.
    pub fn of_columns(delimiter: u8) -> Stencil {
        Stencil::new([b"", &[delimiter], &[delimiter], b""])
    }

    /// The stencil of the list that `text` starts with.
    #[inline]
    pub fn of_list(text: &[u8]) -> Option<&'static Stencil> {
        text.starts_with(b"[").then(|| LISTS.iter().find(|stencil| stencil.starts(text)))?
    }

    pub fn len(&self) -> usize {
        self.text.len()
    }

    /// Whether `text` starts with a grid that is written so.
    #[inline]
    pub fn starts(&self, text: &[u8]) -> bool {
        let Some(text) = text.get(..self.len()) else { return false };
        let fits = |(found, wanted): (&[u8; 16], &[u8; 16])| {
            let (found, wanted) = (u8x16::new(*found), u8x16::new(*wanted));
            // A byte may be up to 9 above the stencil's where that is a `0`, and must equal it elsewhere.
            let leeway = wanted.simd_eq(u8x16::splat(b'0')) & u8x16::splat(9);
            (found - wanted).max(leeway).simd_eq(leeway).all()
        };
        text.as_chunks().0.iter().zip(self.text.as_chunks().0).all(fits)
            && text.last_chunk().zip(self.text.last_chunk()).is_some_and(fits)
    }

    /// The digits of a text that it [starts](Stencil::starts).
    #[inline]
    pub fn cells(&self, text: &[u8]) -> [u8; 81] {
        std::array::from_fn(|cell| text[self.places[cell]])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_digit_may_change_and_only_to_a_digit() {
        for stencil in LISTS.iter().chain([&Stencil::of_columns(b';')]) {
            for (at, byte) in (0..stencil.len()).flat_map(|at| (0..=u8::MAX).map(move |byte| (at, byte))) {
                let mut text = stencil.text.clone();
                let may_change = byte == text[at] || (text[at] == b'0' && byte.is_ascii_digit());
                text[at] = byte;
                assert_eq!(stencil.starts(&text), may_change);
                if may_change {
                    assert!(text.iter().filter(|byte| byte.is_ascii_digit()).eq(&stencil.cells(&text)));
                }
            }
            assert!(!stencil.starts(&stencil.text[..stencil.len() - 1]));
        }
    }
}
