//! The values that YAML has given a name, so that an alias can stand for them later.

use std::collections::HashMap;
use std::rc::Rc;

use super::item::{Frame, NameSource, ValueKind};
use crate::format::reader::MAX_RECORD;

/// The most bytes that are kept of all named values together. One may have as many as a record.
const MOST_KEPT: usize = 256 << 20;

/// What a scanner has told the gatherer.
#[derive(Clone)]
pub(super) enum Event {
    Enter(Frame, Vec<u8>, NameSource),
    Value(ValueKind, Vec<u8>, NameSource, Vec<u8>),
    Leave,
}

/// A named value that has not ended.
struct Recording {
    name: Vec<u8>,
    events: Vec<Event>,
    depth: usize,
    bytes: usize,
}

#[derive(Default)]
pub(super) struct Aliases {
    open: Vec<Recording>,
    ended: HashMap<Vec<u8>, Rc<[Event]>>,
    bytes: usize,
}

impl Aliases {
    /// The next value has this name.
    pub fn name_next(&mut self, name: &[u8]) {
        self.ended.remove(name);
        self.open.push(Recording { name: name.to_vec(), events: Vec::new(), depth: 0, bytes: 0 });
    }

    #[inline]
    pub fn is_recording(&self) -> bool {
        !self.open.is_empty()
    }

    /// A value that grows too large is forgotten. That matters only if an alias asks for it.
    #[cold]
    pub fn record(&mut self, event: &Event) {
        let (texts, step) = match event {
            Event::Enter(_, name, _) => (name.len(), 1),
            Event::Value(_, name, _, text) => (name.len() + text.len(), 0),
            Event::Leave => (0, -1),
        };
        self.open.retain_mut(|recording| {
            recording.events.push(event.clone());
            recording.depth = recording.depth.saturating_add_signed(step);
            recording.bytes += texts + size_of::<Event>();
            let fits = recording.bytes <= MAX_RECORD && self.bytes < MOST_KEPT;
            if fits && recording.depth == 0 {
                self.bytes += recording.bytes;
                self.ended.insert(recording.name.clone(), recording.events.drain(..).collect());
            }
            fits && recording.depth > 0
        });
    }

    pub fn get(&self, name: &[u8]) -> Option<Rc<[Event]>> {
        self.ended.get(name).cloned()
    }
}
