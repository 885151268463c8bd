//! A list of cages, each an object or a pair of a sum and cells.
//!
//! It may be JSON, what Python prints, or either within a CSV field. So all brackets are alike, and quotes only
//! end words.

use sudoku_audit_core::{Cell, Size};

use super::{Adder, CageFault, number, sum_of};
use crate::stated::has_word;
use crate::words::quoted;

/// A list that is recognised by its content has no cage of more cells.
const LARGEST_CAGE: usize = Size::Sixteen.side();

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Open,
    Close,
    Comma,
    /// A word before a colon or an equals sign.
    Key(&'a [u8]),
    Word(&'a [u8]),
}

/// A cell as it is written, before its base is known.
#[derive(Clone, Copy, PartialEq)]
enum Written {
    Index(u32),
    Pair([u32; 2]),
    /// As in `r1c1`.
    Name([u32; 2]),
}

#[derive(Clone, Copy, PartialEq)]
enum Key {
    Sum,
    Cells,
    /// It must have a value that says that this is an ordinary cage.
    Kind,
    Repeats {
        allowed_if: bool,
    },
    Label,
    Other,
}

pub fn is_key_of_sum(key: &[u8]) -> bool {
    Key::of(key) == Key::Sum
}

pub fn is_key_of_cells(key: &[u8]) -> bool {
    Key::of(key) == Key::Cells
}

impl Key {
    #[inline(always)]
    fn of(key: &[u8]) -> Key {
        match key {
            b"cells" => Key::Cells,
            b"sum" | b"total" | b"value" => Key::Sum,
            b"id" => Key::Label,
            _ => Key::of_any(key),
        }
    }

    fn of_any(key: &[u8]) -> Key {
        const KEYS: [(Key, &str); 7] = [
            (Key::Label, "id color colour size count length name style anchor top left current solution c"),
            (Key::Kind, "op operation operator type kind"),
            (Key::Repeats { allowed_if: true }, "repeat repetition duplicate"),
            (Key::Repeats { allowed_if: false }, "unique distinct"),
            (Key::Sum, "sum total target"),
            (Key::Cells, "cell coord coordinate position square indices indexes member"),
            (Key::Sum, "value val clue"),
        ];
        let is_values = key.eq_ignore_ascii_case(b"values");
        KEYS.iter().find(|(_, words)| !is_values && has_word(key, words)).map_or(Key::Other, |&(key, _)| key)
    }
}

struct Parser<'a> {
    text: &'a [u8],
    at: usize,
    /// The cells of the cage that is being read.
    cells: Vec<Written>,
    /// Whether a sum has stood in a pair, or under a key that can mean nothing else.
    has_sure_sum: bool,
}

type Parsed<T> = Result<T, CageFault>;

fn unreadable<T>(why: impl Into<String>) -> Parsed<T> {
    Err(CageFault::Unreadable(why.into()))
}

impl<'a> Parser<'a> {
    fn new(text: &'a [u8]) -> Parser<'a> {
        Parser { text, at: 0, cells: Vec::with_capacity(LARGEST_CAGE), has_sure_sum: false }
    }

    #[inline(always)]
    fn skip_gaps(&mut self) -> Option<u8> {
        const GAPS: [bool; 256] = crate::search::byte_set(b" \t\r\n\"'\\");
        loop {
            let byte = *self.text.get(self.at)?;
            if !GAPS[usize::from(byte)] {
                return Some(byte);
            }
            self.at += 1;
        }
    }

    #[inline(always)]
    fn next(&mut self) -> Parsed<Token<'a>> {
        const ENDS: [bool; 256] = crate::search::byte_set(b" \t\r\n\"'\\[]{}(),;:=");
        let Some(first) = self.skip_gaps() else { return unreadable("a bracket is not closed") };
        let start = self.at;
        self.at += 1;
        Ok(match first {
            b'[' | b'{' | b'(' => Token::Open,
            b']' | b'}' | b')' => Token::Close,
            b',' | b';' => Token::Comma,
            _ => {
                while self.text.get(self.at).is_some_and(|&byte| !ENDS[usize::from(byte)]) {
                    self.at += 1;
                }
                let word = &self.text[start..self.at];
                let is_key = matches!(self.skip_gaps(), Some(b':' | b'='));
                self.at += usize::from(is_key);
                if is_key { Token::Key(word) } else { Token::Word(word) }
            }
        })
    }

    /// Shows `take` the sum and the cells of each cage.
    #[inline(always)]
    fn list(&mut self, mut take: impl FnMut(Option<u32>, &[Written]) -> Parsed<()>) -> Parsed<()> {
        if self.next()? != Token::Open {
            return Err(CageFault::unexpected("a list of cages", self.text));
        }
        let mut key = None;
        loop {
            match self.next()? {
                Token::Open => {
                    let sum = self.cage()?;
                    take(sum, &self.cells)?;
                }
                Token::Close if self.skip_gaps().is_none() => return Ok(()),
                Token::Close => return unreadable("there is more text after the end of the list"),
                Token::Key(own) => key = Some(own),
                Token::Comma => key = None,
                // Such as the `count` of an element in XML.
                Token::Word(_) if key.is_some_and(|key| Key::of(key) == Key::Label) => {}
                Token::Word(word) => return Err(CageFault::unexpected("a cage", word)),
            }
        }
    }

    /// Reads a cage to its closing bracket, and gives its sum.
    #[inline(always)]
    fn cage(&mut self) -> Parsed<Option<u32>> {
        self.cells.clear();
        let mut sum = None;
        let mut key = None;
        let mut has_keys = false;
        let mut stray_number = None;
        loop {
            if let Some((known, name)) = self.usual_key() {
                (key, has_keys) = (Some((known, name)), true);
            }
            match (self.next()?, key) {
                (Token::Close, _) => break,
                (Token::Key(name), _) => (key, has_keys) = (Some((Key::of(name), name)), true),
                (Token::Comma, Some((Key::Cells, _))) => {}
                (Token::Comma, _) => key = None,
                (Token::Open, None | Some((Key::Cells, _))) => {
                    self.cell_list()?;
                    key = None;
                }
                (Token::Word(word), Some((Key::Cells, _))) => self.cell_word(word)?,
                (Token::Word(word), None) if has_keys && sum.is_some() => self.cell_word(word)?,
                (Token::Word(word), None | Some((Key::Sum, _))) => {
                    let own = sum_of(word)?;
                    if sum.replace(own).is_some_and(|earlier| earlier != own) {
                        return unreadable("a cage has two sums");
                    }
                    self.has_sure_sum |=
                        own.is_some() && key.is_none_or(|(_, name)| !name.starts_with(b"val"));
                    key = None;
                }
                (Token::Open, Some((Key::Label | Key::Other, _))) => self.skip_frame()?,
                (Token::Word(_), Some((Key::Label, _))) => {}
                (Token::Word(word), Some((Key::Other, name))) => {
                    stray_number = stray_number.or(number(word).and(Some(name)))
                }
                (Token::Word(word), Some((key, _))) if is_ordinary(key, word) => {}
                (_, Some((_, name))) => {
                    return unreadable(format!(
                        "the {} of a cage has a value that an ordinary killer cage cannot have",
                        quoted(name)
                    ));
                }
            }
        }
        match stray_number.filter(|_| sum.is_none()) {
            Some(name) => unreadable(format!(
                "a cage has no sum, but has a number under the unknown key {}",
                quoted(name)
            )),
            None => Ok(sum.flatten()),
        }
    }

    /// Passes over one of the two commonest keys, as JSON writes it.
    #[inline(always)]
    fn usual_key(&mut self) -> Option<(Key, &'a [u8])> {
        let (key, name): (_, &[u8]) = match self.text[self.at..] {
            ref rest if rest.starts_with(br#""cells":"#) => (Key::Cells, b"cells"),
            ref rest if rest.starts_with(br#""sum":"#) => (Key::Sum, b"sum"),
            _ => return None,
        };
        self.at += name.len() + 3;
        Some((key, name))
    }

    /// Reads cells up to a closing bracket. Brackets with a row and a column in them are one cell.
    #[inline(always)]
    fn cell_list(&mut self) -> Parsed<()> {
        let start = self.at;
        loop {
            // Most cells are an index of one or two digits.
            while let Some(&[first @ b'0'..=b'9', second, third]) = self.text[self.at..].first_chunk() {
                let (first, is_long) = (u32::from(first - b'0'), second.is_ascii_digit());
                let end = if is_long { third } else { second };
                if end != b',' && end != b']' {
                    break;
                }
                self.cells.push(Written::Index(if is_long {
                    10 * first + u32::from(second - b'0')
                } else {
                    first
                }));
                self.at += 2 + usize::from(is_long);
                if end == b']' {
                    return Ok(());
                }
                self.at += usize::from(self.text.get(self.at) == Some(&b' '));
            }
            match self.next()? {
                Token::Close => return Ok(()),
                Token::Comma => {}
                Token::Word(word) => self.cell_word(word)?,
                Token::Open => self.cell()?,
                Token::Key(key) if is_key_of_cells(key) => {}
                Token::Key(_) => {
                    self.at = start;
                    return self.cell();
                }
            }
        }
    }

    /// Reads one cell up to its closing bracket.
    fn cell(&mut self) -> Parsed<()> {
        const AXES: [&str; 3] = ["row r y", "col column c x", "index"];
        let start = self.at - 1;
        let mut found = [None; 3];
        let mut axis = None;
        let mut unnamed = 0;
        loop {
            match self.next()? {
                Token::Close => break,
                Token::Comma => axis = None,
                Token::Key(b"row") => axis = Some(0),
                Token::Key(b"col") => axis = Some(1),
                Token::Key(key) => {
                    axis = AXES.iter().position(|words| has_word(key, words)).or(Some(AXES.len()))
                }
                Token::Open => self.skip_frame()?,
                Token::Word(word) => {
                    if let Some(place) = found.get_mut(axis.unwrap_or(unnamed)) {
                        *place = number(word);
                    }
                    unnamed += usize::from(axis.is_none());
                }
            }
        }
        self.cells.push(match found {
            [Some(row), Some(column), _] if unnamed <= 2 => Written::Pair([row, column]),
            [None, None, Some(index)] if unnamed == 0 => Written::Index(index),
            _ => return Err(CageFault::unexpected("a cell", &self.text[start..self.at])),
        });
        Ok(())
    }

    /// Reads an index, or names such as `r1c1` or `R1C1R1C2`.
    #[inline(always)]
    fn cell_word(&mut self, word: &[u8]) -> Parsed<()> {
        if let Some(index) = number(word) {
            self.cells.push(Written::Index(index));
            return Ok(());
        }
        let mut names = word.split(|byte| b"rR".contains(byte));
        let has_prefix = names.next() != Some(b"");
        for name in names.chain(has_prefix.then_some(&b""[..])) {
            let at = name.iter().position(|byte| b"cC".contains(byte));
            let cell = at.and_then(|at| Some([number(&name[..at])?, number(&name[at + 1..])?]));
            self.cells.push(Written::Name(cell.ok_or_else(|| CageFault::unexpected("a cell", word))?));
        }
        Ok(())
    }

    fn skip_frame(&mut self) -> Parsed<()> {
        let mut depth = 1;
        while depth > 0 {
            let token = self.next()?;
            depth += i32::from(token == Token::Open) - i32::from(token == Token::Close);
        }
        Ok(())
    }
}

/// Whether a value says no more than that digits add up and do not repeat.
fn is_ordinary(key: Key, word: &[u8]) -> bool {
    match key {
        Key::Repeats { allowed_if } => word.eq_ignore_ascii_case(if allowed_if { b"false" } else { b"true" }),
        _ => word == b"+" || crate::stated::is_made_of(word, "killer cage killercage sum add addition plus"),
    }
}

#[inline]
pub(super) fn read(text: &[u8], base: u8, adder: &mut Adder<'_>) -> Parsed<()> {
    let side = adder.cages.size().side() as u32;
    let base = u32::from(base);
    let mut cells = Vec::with_capacity(LARGEST_CAGE);
    Parser::new(text).list(
        #[inline(always)]
        |sum, written| {
            cells.clear();
            for &cell in written {
                let place = match cell {
                    Written::Index(index) => {
                        index.checked_sub(base).map(|index| (index / side, index % side))
                    }
                    Written::Pair([row, column]) | Written::Name([row, column]) => {
                        row.checked_sub(base).zip(column.checked_sub(base))
                    }
                };
                let Some((row, column)) = place else {
                    let cage = sum.map_or("a cage".to_owned(), |sum| format!("the cage of {sum}"));
                    return unreadable(format!("{cage} has a cell with a 0 in it, but cells count from 1"));
                };
                cells.push(Cell { row: row as usize, column: column as usize });
            }
            adder.add(sum, &cells)
        },
    )
}

/// What a text shows of a list of cages, as far as it can be read.
#[derive(Default)]
pub struct Outline {
    cages: usize,
    /// The cages that have a few cells, and none of them twice.
    plausible: usize,
    cells: usize,
    has_sure_sum: bool,
    has_zero: bool,
    has_numbers: bool,
    /// The highest index, and the highest row or column.
    last_index: u32,
    last_line: u32,
}

impl Outline {
    pub fn of(text: &[u8]) -> Outline {
        let (mut outline, mut parser) = (Outline::default(), Parser::new(text));
        let read = parser.list(|_, cells| {
            let is_repeat = |nth: usize| cells[..nth].contains(&cells[nth]);
            outline.plausible +=
                usize::from((1..=LARGEST_CAGE).contains(&cells.len()) && !(0..cells.len()).any(is_repeat));
            outline.cages += 1;
            outline.cells += cells.len();
            cells.iter().for_each(|&cell| outline.add(cell));
            Ok(())
        });
        // A sample may have cut the text short.
        outline.cages += usize::from(read.is_err());
        Outline { has_sure_sum: parser.has_sure_sum, ..outline }
    }

    fn add(&mut self, cell: Written) {
        self.has_numbers |= !matches!(cell, Written::Name(_));
        match cell {
            Written::Index(index) => {
                self.has_zero |= index == 0;
                self.last_index = self.last_index.max(index);
            }
            Written::Pair([row, column]) | Written::Name([row, column]) => {
                self.has_zero |= row.min(column) == 0;
                self.last_line = self.last_line.max(row).max(column);
            }
        }
    }

    /// Whether it is a list of cages. Unless its name says so, they must have sums.
    pub fn is_list(&self, is_named: bool) -> bool {
        crate::majority::is_most(self.plausible, self.cages) && (is_named || self.has_sure_sum)
    }

    /// The base that its cells show: one of them is the first or the last that there can be.
    pub fn base(&self, size: Size) -> Option<u8> {
        let has_last = self.last_index as usize == size.cells() || self.last_line as usize == size.side();
        if self.has_zero { Some(0) } else { (has_last || !self.has_numbers).then_some(1) }
    }

    /// The size of the grid, if the cages cover one.
    pub fn size(&self) -> Option<Size> {
        let past = u32::from(self.has_zero);
        let is_reached = |size: &Size| {
            (self.last_index + past) as usize == size.cells()
                || (self.last_line + past) as usize == size.side()
        };
        Size::from_cells(self.cells).filter(is_reached)
    }
}
