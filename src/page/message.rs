//! How the script and its host lay out a message: a line of JSON, and then any bytes.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Result;
use crate::util::error::refuse;

/// A message's header, and the bytes that follow it.
pub fn split<Header: DeserializeOwned>(message: &[u8]) -> Result<(Header, &[u8])> {
    let line_end = memchr::memchr(b'\n', message).unwrap_or(message.len());
    match serde_json::from_slice(&message[..line_end]) {
        Ok(header) => Ok((header, message.get(line_end + 1..).unwrap_or_default())),
        Err(error) => refuse!("the page's request is not understood ({error}); reload the page"),
    }
}

pub fn join(header: &impl Serialize, bytes: &[u8]) -> Vec<u8> {
    let mut message = serde_json::to_vec(header).expect("a header is plain data");
    message.push(b'\n');
    message.extend_from_slice(bytes);
    message
}
