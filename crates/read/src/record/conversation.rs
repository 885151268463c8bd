//! What a model finally says in a chat that is stored as JSON.
//!
//! The user, a tool or the model's own reasoning may have a grid too, and none of those is its answer.

use memchr::memmem;
use serde_json::Value;

use crate::words::decode;

/// The keys under which a message names its speaker.
pub const SPEAKER_KEYS: [&str; 2] = ["role", "from"];
const MODELS: [&str; 3] = ["assistant", "model", "gpt"];
/// The keys under which a message, or a part of one, has its words.
const CONTENT_KEYS: [&str; 4] = ["content", "parts", "text", "value"];

/// Whether a text is JSON with a message of a model in it. Its start is enough to tell.
pub fn is_conversation(text: &[u8]) -> bool {
    let has = |word: &&str| memmem::find(text, format!("\"{word}\"").as_bytes()).is_some();
    matches!(text, [b'[' | b'{', ..]) && SPEAKER_KEYS.iter().any(has) && MODELS.iter().any(has)
}

/// The words of the model's last message, if the text is a message or a list of messages.
pub(super) fn final_words(text: &[u8]) -> Option<String> {
    if !matches!(text, [b'[' | b'{', ..]) {
        return None;
    }
    let json: Value = serde_json::from_str(&decode(text)).ok()?;
    let messages = json.as_array().map_or(std::slice::from_ref(&json), Vec::as_slice);
    speaker(messages.first()?)?;
    let is_of_model = |message: &&Value| speaker(message).is_some_and(|speaker| MODELS.contains(&speaker));
    Some(messages.iter().rfind(is_of_model).map(words_of).unwrap_or_default())
}

fn speaker(message: &Value) -> Option<&str> {
    SPEAKER_KEYS.iter().find_map(|key| message[key].as_str())
}

fn words_of(content: &Value) -> String {
    let is_thought = content["thought"] == true || content["type"] == "reasoning";
    match content {
        Value::String(words) => words.clone(),
        Value::Array(parts) => parts.iter().map(words_of).collect(),
        _ if is_thought => String::new(),
        _ => CONTENT_KEYS.iter().find_map(|key| content.get(key)).map(words_of).unwrap_or_default(),
    }
}
