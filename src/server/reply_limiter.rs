//! Limits the memory of large replies that clients have yet to read.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody, to_bytes};
use axum::http::StatusCode;
use axum::http::header::CONTENT_LENGTH;
use axum::response::Response;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};

use super::http_error::{HttpError, HttpResult};
use crate::util::format;

/// A reply is sent in chunks of this size, and its memory is counted in chunks. A reply of one chunk
/// is not counted.
const CHUNK_BYTES: usize = 1 << 17;
/// Keeps the count of chunks within what a semaphore can hold on any platform.
const MAX_CHUNKS: u64 = 1 << 28;
/// A reply is given up when its client has read nothing for this long.
const READ_TIMEOUT: Duration = Duration::from_secs(30);

pub struct ReplyLimiter {
    limit_in_bytes: u64,
    /// At least 1.
    limit_in_chunks: u32,
    /// A permit for each chunk that there is still room for.
    room: Arc<Semaphore>,
}

impl ReplyLimiter {
    pub fn new(limit_in_bytes: u64) -> Self {
        let limit_in_chunks = (limit_in_bytes / CHUNK_BYTES as u64).clamp(1, MAX_CHUNKS) as u32;
        let room = Arc::new(Semaphore::new(limit_in_chunks as usize));
        Self { limit_in_bytes, limit_in_chunks, room }
    }

    /// Passes a reply on, if there is room to hold it until it is read. A reply that is larger than
    /// the limit is passed on when no other is being held.
    pub fn send(&self, reply: Response) -> HttpResult {
        let length = reply.body().size_hint().lower();
        if length <= CHUNK_BYTES as u64 {
            return Ok(reply);
        }
        let chunks = length.div_ceil(CHUNK_BYTES as u64).min(self.limit_in_chunks.into()) as u32;
        let permit =
            self.room.clone().try_acquire_many_owned(chunks).map_err(|_| self.no_room())?;
        let (mut head, body) = reply.into_parts();
        head.headers.insert(CONTENT_LENGTH, length.into());
        Ok(Response::from_parts(head, in_chunks(body, permit)))
    }

    fn no_room(&self) -> HttpError {
        let what = "holding this reply beside those still being read";
        let most = format::bytes(self.limit_in_bytes);
        let mut error =
            HttpError::past_limit(StatusCode::SERVICE_UNAVAILABLE, what, &most, "memory");
        error.why += " (the board is as you asked, and /?generation=0 shows it)";
        error
    }
}

/// Gives a body to a task, which feeds it to the connection a chunk at a time. The task frees the body
/// and the permit once the client has read it all, has disconnected or has stalled.
fn in_chunks(body: Body, permit: OwnedSemaphorePermit) -> Body {
    let (sender, mut receiver) = mpsc::channel(1);
    tokio::spawn(async move {
        for chunk in to_bytes(body, usize::MAX).await.unwrap_or_default().chunks(CHUNK_BYTES) {
            // Each chunk is a copy, so that a stalled connection does not keep the whole reply alive.
            let sent = sender.send_timeout(Bytes::copy_from_slice(chunk), READ_TIMEOUT).await;
            if sent.is_err() {
                break;
            }
        }
        drop(permit);
    });
    Body::from_stream(futures_util::stream::poll_fn(move |context| {
        receiver.poll_recv(context).map(|chunk| chunk.map(Ok::<_, Infallible>))
    }))
}
