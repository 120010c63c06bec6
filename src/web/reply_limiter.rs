//! Limits the memory of large replies that clients have yet to read.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody, to_bytes};
use axum::http::StatusCode;
use axum::http::header::CONTENT_LENGTH;
use axum::response::Response;
use tokio::sync::{Semaphore, mpsc};

use super::http_error::{HttpError, HttpResult};
use crate::util::format;

/// A reply is sent in pieces of this size, and is counted in them. A reply of one piece is not
/// counted.
const PIECE: usize = 1 << 17;
/// A reply is given up when its client has read nothing for this long.
const TIMEOUT: Duration = Duration::from_secs(30);

pub struct ReplyLimiter {
    /// The limit in bytes, and in pieces.
    limit: u64,
    pieces: u32,
    /// A permit for each piece that there is room for.
    free: Arc<Semaphore>,
}

impl ReplyLimiter {
    pub fn new(limit: u64) -> Self {
        let pieces = (limit / PIECE as u64).clamp(1, 1 << 28) as u32;
        Self { limit, pieces, free: Semaphore::new(pieces as usize).into() }
    }

    /// The same reply, if there is room to hold it until it is read. One that is larger than all the
    /// room is sent when it is the only one.
    pub fn send(&self, reply: Response) -> HttpResult {
        let length = reply.body().size_hint().lower();
        if length <= PIECE as u64 {
            return Ok(reply);
        }
        let pieces = length.div_ceil(PIECE as u64).min(self.pieces.into()) as u32;
        let room = self.free.clone().try_acquire_many_owned(pieces).map_err(|_| {
            let what = "holding this reply beside those still being read";
            let limit = format::bytes(self.limit);
            let mut error =
                HttpError::past_limit(StatusCode::SERVICE_UNAVAILABLE, what, limit, "memory");
            error.why += " (the board is as you asked, and /?generation=0 shows it)";
            error
        })?;
        let (mut head, body) = reply.into_parts();
        let (sender, mut receiver) = mpsc::channel(1);
        tokio::spawn(async move {
            // A piece is a copy, so that a connection never keeps the whole reply in memory.
            for piece in to_bytes(body, usize::MAX).await.unwrap_or_default().chunks(PIECE) {
                if sender.send_timeout(Bytes::copy_from_slice(piece), TIMEOUT).await.is_err() {
                    break;
                }
            }
            drop(room);
        });
        head.headers.insert(CONTENT_LENGTH, length.into());
        let pieces = futures_util::stream::poll_fn(move |context| {
            receiver.poll_recv(context).map(|piece| piece.map(Ok::<_, std::io::Error>))
        });
        Ok(Response::from_parts(head, Body::from_stream(pieces)))
    }
}
