//! A batch of a document: its values and the frames around them, in order, each with the bytes where it stands.

use std::ops::Range;

/// What a pair of brackets, an indent, an element or a heading encloses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Frame {
    /// Statements, which have nothing to do with each other.
    Block,
    /// A list, a map or a record.
    Data,
    /// What stands below a heading. It is like `Data`, but may have only words.
    Section,
    /// What stands in round brackets. It is like `Data`, but names of variables are usual in it.
    Arguments,
    /// The arguments of a method that is called on a value. Only grids in them matter.
    Aside,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    Text,
    /// A JSON string with escapes, which are undone only if its text is needed.
    Escaped,
    Number,
    #[default]
    Null,
    /// The name of a variable or a constant.
    Word,
    /// A JSON list of cells or of cages. It is one value, since a value for each cell would be slow.
    Cells,
    Frame(Frame),
}

impl Kind {
    /// The kind of a value without quotes.
    pub fn of_word(word: &[u8]) -> Kind {
        const NULLS: [&[u8]; 7] = [b"null", b"none", b"nil", b"undefined", b"nullptr", b"nan", b"np.nan"];
        match word {
            [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => Kind::Number,
            _ if NULLS.iter().any(|null| word.eq_ignore_ascii_case(null)) => Kind::Null,
            _ => Kind::Word,
        }
    }
}

/// The nearest name before a value or a frame.
#[derive(Clone, Copy)]
pub struct Name<'a> {
    pub text: &'a [u8],
    /// A key, a variable or a heading may be a record's own name. An element, a table or a function says only what
    /// kind of thing follows.
    pub is_key: bool,
}

impl<'a> Name<'a> {
    pub const NONE: Name<'static> = Name::tag(b"");

    pub const fn key(text: &'a [u8]) -> Name<'a> {
        Name { text, is_key: !text.is_empty() }
    }

    pub const fn tag(text: &'a [u8]) -> Name<'a> {
        Name { text, is_key: false }
    }
}

/// Where a member of a frame stands. The offsets are all 0 where they cannot be known, as within a string that has
/// escapes.
#[derive(Clone, Copy, Default)]
pub struct At {
    pub line: u64,
    /// Where it starts with its name, and where it ends with whatever belongs to it.
    pub start: u64,
    pub end: u64,
    /// The same for only its value, with any quotes or brackets.
    pub value_start: u64,
    pub value_end: u64,
}

impl At {
    /// Where a member stands that is only a value.
    #[inline]
    pub fn new(line: u64, Range { start, end }: Range<u64>) -> At {
        At { line, start, end, value_start: start, value_end: end }
    }

    pub fn line(line: u64) -> At {
        At { line, ..At::default() }
    }

    pub fn is_known(&self) -> bool {
        self.end > 0
    }

    pub fn value(&self) -> Range<u64> {
        self.value_start..self.value_end
    }
}

/// Some of a tree's bytes.
#[derive(Clone, Copy, Default)]
pub struct Span(pub u32, pub u32);

/// A value, or a frame whose members follow it.
#[derive(Clone, Copy, Default)]
pub struct Item {
    pub name: Span,
    /// A frame has text only in JSON, where it is kept as it was written.
    pub text: Span,
    pub at: At,
    /// How many items lie within it.
    pub inside: u32,
    pub kind: Kind,
    pub is_key: bool,
    /// Whether it is a frame that goes on in the next batch.
    pub goes_on: bool,
    /// Whether it is a frame that has begun in an earlier batch.
    pub is_resumed: bool,
}

/// A comment, or other text that is no value.
#[derive(Clone)]
pub struct Remark {
    /// The index of the next item.
    pub before: usize,
    /// What a message calls such text. It is empty for a paragraph, whose grids are values.
    pub name: &'static str,
    pub text: Span,
    /// Whether nothing but remarks has come before it.
    pub opens: bool,
}

/// A statement that cannot stand without members, as an `INSERT` cannot without rows.
#[derive(Clone)]
pub struct Statement {
    pub members: Range<u64>,
    pub whole: Range<u64>,
}

#[derive(Clone, Default)]
pub struct Tree {
    pub items: Vec<Item>,
    pub bytes: Vec<u8>,
    pub remarks: Vec<Remark>,
    pub statements: Vec<Statement>,
    /// How many items the earlier batches have had, less the frames that this one resumes.
    pub passed: u64,
}

impl Tree {
    #[inline]
    pub fn keep(&mut self, text: &[u8]) -> Span {
        let start = self.bytes.len() as u32;
        self.bytes.extend_from_slice(text);
        Span(start, self.bytes.len() as u32)
    }

    #[inline]
    pub fn get(&self, Span(start, end): Span) -> &[u8] {
        &self.bytes[start as usize..end as usize]
    }

    /// About as many bytes as its source has, or fewer.
    #[inline]
    pub fn weight(&self) -> usize {
        self.bytes.len() + self.items.len() + self.remarks.len()
    }

    #[inline]
    pub fn node(&self, index: usize) -> Node<'_> {
        Node { tree: self, index }
    }

    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    pub fn clear(&mut self) {
        self.passed += self.items.len() as u64;
        self.items.clear();
        self.bytes.clear();
        self.remarks.clear();
        self.statements.clear();
    }

    /// Adds the value of a node of another tree, with all that is in it, as if it stood at `at`.
    pub fn append(&mut self, name: Name<'_>, node: Node<'_>, at: At) {
        for (nth, item) in node.tree.items[node.index..node.end()].iter().enumerate() {
            let own_name = node.tree.get(item.name);
            let text = self.keep(node.tree.get(item.text));
            let (name, is_key, at) = match nth {
                0 => (self.keep(name.text), name.is_key, at),
                _ => (self.keep(own_name), item.is_key, At::line(at.line)),
            };
            self.items.push(Item { name, is_key, text, at, ..*item });
        }
    }
}

/// An item in its tree.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub tree: &'a Tree,
    pub index: usize,
}

impl<'a> std::ops::Deref for Node<'a> {
    type Target = Item;

    #[inline]
    fn deref(&self) -> &Item {
        &self.tree.items[self.index]
    }
}

impl<'a> Node<'a> {
    #[inline]
    pub fn name(self) -> &'a [u8] {
        self.tree.get(self.name)
    }

    #[inline]
    pub fn is_named(self) -> bool {
        self.name.0 < self.name.1
    }

    #[inline]
    pub fn frame(self) -> Option<Frame> {
        if let Kind::Frame(frame) = self.kind { Some(frame) } else { None }
    }

    /// Whether it is a frame of which this batch has only a part.
    #[inline]
    pub fn is_partial(self) -> bool {
        self.goes_on || self.is_resumed
    }

    /// The index of the item after all that are in it.
    #[inline]
    pub fn end(self) -> usize {
        self.index + 1 + self.inside as usize
    }

    /// Its number in the whole document, by which a copy finds it again. It is the same however the document is cut into
    /// batches. A frame has it only in the batch where it begins.
    #[inline]
    pub fn anchor(self) -> u64 {
        if self.is_resumed { 0 } else { self.tree.passed + self.index as u64 + 1 }
    }

    #[inline]
    pub fn members(self) -> impl Iterator<Item = Node<'a>> + Clone {
        let mut next = self.index + 1;
        let end = self.end();
        std::iter::from_fn(move || {
            let member = (next < end).then(|| self.tree.node(next))?;
            next = member.end();
            Some(member)
        })
    }

    /// Itself, and all that is in it at any depth.
    pub fn all(self) -> impl Iterator<Item = Node<'a>> + Clone {
        (self.index..self.end()).map(|index| self.tree.node(index))
    }
}
