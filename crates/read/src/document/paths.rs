//! The places of a document, and what each holds.
//!
//! A place is a path in which list indices and the digits of keys do not count, so `level1[0]` and `level2[7]` are one
//! place. Users see it as `$.level#[*]`.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use foldhash::HashMap;

use super::shape::Shape;
use crate::ignored::Ignored;
use crate::stated::Topic;
use crate::words::{decode, write_family};

/// Keys that are data, such as names, would make endless places. So there are at most this many places with grids, and as
/// many without.
pub const MAX_PLACES: usize = 16_384;
/// Of a longer key, only the start counts.
const LONGEST_KEY: usize = 256;
/// The key of the place that all further keys with grids share.
const ANY_KEY: &[u8] = b"*";

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct PlaceId(pub u32);

impl PlaceId {
    pub const TOP: PlaceId = PlaceId(0);
    /// Once there are too many places, each new key without grids uses this one, until the next such key replaces it.
    pub const PASSING: PlaceId = PlaceId(1);

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Holds {
    /// No grid so far.
    #[default]
    Nothing,
    /// Frames with records somewhere in them.
    Lists,
    /// Lists in which each puzzle is followed by its solution.
    Pairs,
    /// Records of the shape with this index.
    Records(usize),
    /// Grids outside the list that an option names.
    OtherGrids,
    /// What `--ignore` names.
    Ignored,
}

#[derive(Clone, Copy)]
pub struct MemberShape {
    /// The index of the members' shape.
    pub shape: usize,
    /// Whether they have words for keys, such as `easy` and `hard`.
    pub has_word_keys: bool,
}

#[derive(Default)]
pub struct Place {
    pub holds: Holds,
    /// The keys that first led to it, with dots between them.
    pub name: String,
    pub path: String,
    pub topic: Topic,
    /// Whether many keys lead to it, which differ in their digits.
    pub is_numbered: bool,
    /// Whether keys that have nothing to do with each other lead to it, since there were too many.
    pub is_shared: bool,
    /// Whether its name says that it has several grids.
    pub is_plural: bool,
    /// Whether a string here is a record even among statements of code.
    pub has_only_grids: bool,
    /// Whether its records are called by their keys, which say nothing else.
    pub has_keys_as_ids: bool,
    /// Only a place whose members are records has one.
    pub member_shape: Option<MemberShape>,
    /// The places within it, by the family of their key.
    inner: HashMap<Vec<u8>, PlaceId>,
    /// The same for members without a name, which most records are.
    unnamed: Option<PlaceId>,
}

pub struct Paths {
    places: Vec<Place>,
    pub shapes: Vec<Arc<Shape>>,
    ignored: Ignored,
    /// How many places have been made for grids.
    with_grids: usize,
    /// The family of the key that is being looked up.
    family: Vec<u8>,
}

impl Paths {
    /// `has_documents` says that the members of the top are documents, each of which is the `$` of a path.
    pub fn new(ignored: &Ignored, has_documents: bool) -> Paths {
        let path = if has_documents { "" } else { "$" }.to_owned();
        let places = vec![Place { holds: Holds::Lists, path, ..Place::default() }, Place::default()];
        Paths { places, shapes: Vec::new(), ignored: ignored.clone(), with_grids: 0, family: Vec::new() }
    }

    pub fn all(&self) -> impl Iterator<Item = &Place> + Clone {
        self.places.iter()
    }

    /// The place of the members that have this key, if there is one yet.
    #[inline]
    pub fn find(&mut self, outer: PlaceId, key: &[u8]) -> Option<PlaceId> {
        let outer = &self.places[outer.index()];
        if key.is_empty() {
            return outer.unnamed;
        }
        write_family(&key[..key.len().min(LONGEST_KEY)], &mut self.family);
        outer.inner.get(&self.family).or_else(|| outer.inner.get(ANY_KEY)).copied()
    }

    /// The same, but a place is made if there is none. It is made to last if the members have grids.
    #[inline]
    pub fn member(&mut self, outer: PlaceId, key: &[u8], has_grids: bool) -> PlaceId {
        self.find(outer, key).unwrap_or_else(|| self.add(outer, key, has_grids))
    }

    #[cold]
    fn add(&mut self, outer: PlaceId, key: &[u8], has_grids: bool) -> PlaceId {
        let is_shared = has_grids && self.with_grids >= MAX_PLACES && !key.is_empty();
        let key = if is_shared { ANY_KEY } else { &key[..key.len().min(LONGEST_KEY)] };
        write_family(key, &mut self.family);
        let around = &self[if outer == PlaceId::PASSING { PlaceId::TOP } else { outer }];
        let family = decode(&self.family);
        let name = dotted(&around.name, key);
        let path = match (&*around.path, &*family) {
            ("", "") => "$".to_owned(),
            (path, "") => format!("{path}[*]"),
            (path, _) => format!("{}.{family}", if path.is_empty() { "$" } else { path }),
        };
        let is_ignored = !key.is_empty() && (self.ignored.covers(&name) || self.ignored.covers(&decode(key)));
        let place = Place {
            holds: if is_ignored { Holds::Ignored } else { Holds::Nothing },
            topic: Topic::of(&name),
            is_numbered: family.contains('#'),
            is_shared,
            name,
            path,
            ..Place::default()
        };
        if !has_grids && (outer == PlaceId::PASSING || self.places.len() - self.with_grids >= MAX_PLACES) {
            self[PlaceId::PASSING] = place;
            return PlaceId::PASSING;
        }
        let id = PlaceId(self.places.len() as u32);
        match key {
            [] => self[outer].unnamed = Some(id),
            // `find` looks for the bytes of the key, which need not be UTF-8.
            _ => drop(self.places[outer.index()].inner.insert(self.family.clone(), id)),
        }
        self.with_grids += usize::from(has_grids);
        self.places.push(place);
        id
    }

    /// The paths of the records, for a layout. Where many keys of one map lead to records, a `*` stands for them all.
    pub fn of_records(&self, is_wanted: impl Fn(&Shape) -> bool) -> Vec<String> {
        /// A layout names no more keys of a map than this.
        const MOST_NAMED: usize = 16;
        let mut found = Vec::new();
        let mut open = vec![(PlaceId::TOP, self[PlaceId::TOP].path.clone())];
        while let Some((id, path)) = open.pop() {
            let has_records =
                |id: &PlaceId| matches!(self[*id].holds, Holds::Lists | Holds::Pairs | Holds::Records(_));
            let keyed: Vec<PlaceId> = self[id].inner.values().copied().filter(has_records).collect();
            let step = |inner: PlaceId| &self[inner].path[self[id].path.len()..];
            let any = if path.is_empty() { "$.*" } else { ".*" };
            if let Some(inner) = self[id].unnamed.filter(has_records) {
                open.push((inner, format!("{path}{}", step(inner))));
            }
            for &inner in &keyed {
                let step = if keyed.len() > MOST_NAMED { any } else { step(inner) };
                open.push((inner, format!("{path}{step}")));
            }
            if matches!(self[id].holds, Holds::Records(shape) if is_wanted(&self.shapes[shape])) {
                found.push(path);
            }
        }
        found.sort();
        found.dedup();
        found
    }
}

/// The name of a member. A key that is only a number or a hash is no part of it.
pub fn dotted(outer: &str, key: &[u8]) -> String {
    let mut family = Vec::new();
    write_family(key, &mut family);
    match (outer, &family[..]) {
        (_, b"" | b"#") => outer.to_owned(),
        ("", _) => decode(key),
        _ => format!("{outer}.{}", decode(key)),
    }
}

/// Whether a path matches one of the `patterns`. With `may_lead_on`, it is enough to match the start of one.
pub fn is_among_paths(path: &str, patterns: &[String], may_lead_on: bool) -> bool {
    fn steps(path: &str) -> impl Iterator<Item = &str> {
        path.split(['.', '['])
    }
    patterns.iter().any(|pattern| {
        let mut wanted = steps(pattern);
        let fits =
            |step| wanted.next().is_some_and(|wanted| wanted == step || (wanted == "*" && step != "*]"));
        steps(path).all(fits) && (may_lead_on || wanted.next().is_none())
    })
}

impl Index<PlaceId> for Paths {
    type Output = Place;

    #[inline]
    fn index(&self, id: PlaceId) -> &Place {
        &self.places[id.index()]
    }
}

impl IndexMut<PlaceId> for Paths {
    #[inline]
    fn index_mut(&mut self, id: PlaceId) -> &mut Place {
        &mut self.places[id.index()]
    }
}
