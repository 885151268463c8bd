//! What JSON, YAML, XML, SQL, Markdown and source code have in common: values in frames, at paths.
//!
//! A scanner fills a [`Tree`] with a batch of the document. Inference gives each of the [`Paths`] its meaning, and the
//! extractor follows those meanings. Neither of the two knows a syntax.

mod paths;
mod shape;
mod text;
mod tree;

pub use paths::{Holds, MAX_PLACES, MemberShape, Paths, Place, PlaceId, dotted, is_among_paths};
pub use shape::{Field, Shape, Step};
pub use text::{LONGEST_GRID, is_json, json_content};
pub use tree::{At, Frame, Item, Kind, Name, Node, Remark, Span, Statement, Tree};
