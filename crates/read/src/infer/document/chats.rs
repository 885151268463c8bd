//! The messages of a chat with a model.

use foldhash::HashSet;

use crate::document::Node;
use crate::record::SPEAKER_KEYS;

/// Whether it is the messages of a chat, which are one record with all that is in them.
pub(super) fn is_chat(frame: Node<'_>) -> bool {
    frame.members().all(|message| !message.is_named() && speaker(message).is_some())
}

/// Whether a field is one message or a chat, which only as a whole shows what the model has answered.
pub(super) fn is_whole_reply(field: Node<'_>) -> bool {
    if !field.is_key || !field.is_json() || field.is_partial() {
        return false;
    }
    // A longer list with one speaker is the replies to several puzzles.
    let speakers =
        || field.members().filter_map(|message| Some(speaker(message)?.text())).collect::<HashSet<_>>();
    speaker(field).is_some() || (is_chat(field) && (field.members().count() == 1 || speakers().len() > 1))
}

fn speaker(message: Node<'_>) -> Option<Node<'_>> {
    message.members().find(|field| SPEAKER_KEYS.iter().any(|key| field.name() == key.as_bytes()))
}
