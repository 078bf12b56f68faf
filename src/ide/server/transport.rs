//! Reads the protocol's messages from a stream.

use super::surrogates;
use lsp_server::{ErrorCode, Message};
use serde_json::Value;
use std::io::{BufRead, Read};

/// No header of the protocol is nearly as long.
const LONGEST_HEADER: u64 = 4096;

/// What cannot be read as a message, and the id that its response must have.
pub struct Unreadable {
    pub id: Value,
    pub code: ErrorCode,
    pub reason: &'static str,
}

/// The next message, or `None` at the end of the input.
pub fn read(input: &mut impl BufRead) -> Option<Result<Message, Unreadable>> {
    let (mut length, mut is_utf8) = (None, true);
    loop {
        let mut line = Vec::new();
        (input.take(LONGEST_HEADER).read_until(b'\n', &mut line).ok()).filter(|&read| read > 0)?;
        let line = String::from_utf8_lossy(&line).trim().to_ascii_lowercase();
        let (name, value) = line.split_once(':').unwrap_or_default();
        match name {
            "content-length" => length = value.trim().parse::<u64>().ok(),
            "content-type" => {
                let mut settings = value.split(';').map(str::trim);
                let charset = settings.find_map(|it| it.strip_prefix("charset="));
                is_utf8 = charset.is_none_or(|it| matches!(it.trim_matches('"'), "utf-8" | "utf8"));
            }
            _ if line.is_empty() => break,
            _ => {}
        }
    }
    let unreadable = |id, code, reason| Some(Err(Unreadable { id, code, reason }));
    let unparsed = |reason| unreadable(Value::Null, ErrorCode::ParseError, reason);
    let Some(length) = length else {
        return unparsed("the header has no Content-Length");
    };
    let mut body = Vec::new();
    (input.take(length).read_to_end(&mut body).ok()).filter(|&read| read as u64 == length)?;
    let body = surrogates::marked(&String::from_utf8_lossy(&body));
    let Ok(json) = serde_json::from_str::<Value>(&body) else {
        return unparsed("this is not JSON");
    };
    let id = match &json["id"] {
        id @ (Value::Number(_) | Value::String(_)) => id.clone(),
        _ => Value::Null,
    };
    let is_response = json.get("result").or(json.get("error")).is_some();
    let invalid = |reason| unreadable(id.clone(), ErrorCode::InvalidRequest, reason);
    match serde_json::from_value(json) {
        _ if !is_utf8 => invalid("the only encoding is UTF-8"),
        // A request must be answered, even if it looks like another kind of message.
        Ok(message @ Message::Request(_)) => Some(Ok(message)),
        Ok(message) if id.is_null() || is_response => Some(Ok(message)),
        _ => invalid("this is no JSON-RPC request"),
    }
}
