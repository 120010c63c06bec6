//! Connects the site's worker to the library. `web/worker.js` and `web/program_imports.js` are the other
//! side of the calls here.

#![cfg(target_family = "wasm")]

use std::cell::RefCell;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Wake, Waker};

use teralife::internal::{WorkerHost, set_suspender};
use wasm_bindgen::prelude::wasm_bindgen;
use web_sys::OffscreenCanvas;
use wgpu::SurfaceTarget;

/// This is many times what the deepest wait takes.
const WORDS_FOR_CALLS: usize = 1 << 16;

#[wasm_bindgen(raw_module = "./program_imports.js")]
extern "C" {
    /// Returns once `wake` has been called. The worker's event loop runs meanwhile.
    fn suspend();
    fn wake();
    #[wasm_bindgen(js_name = makeCanvas)]
    fn make_canvas() -> OffscreenCanvas;
    #[wasm_bindgen(js_name = notePanic)]
    fn note_panic(text: &str);
}

thread_local! {
    static HOST: RefCell<WorkerHost> =
        RefCell::new(WorkerHost::new(|| SurfaceTarget::OffscreenCanvas(make_canvas())));
    /// A message until it is answered, and then its reply.
    static MAILBOX: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| note_panic(&panic.to_string())));
    set_suspender(run_to_the_end);
}

/// The address of the memory in which Asyncify saves the suspended calls. Its first two words say
/// where the free part begins and ends.
#[wasm_bindgen]
pub fn room_for_calls() -> *const usize {
    let words = vec![0; WORDS_FOR_CALLS].leak();
    let free = words[2..].as_ptr_range();
    words[..2].copy_from_slice(&[free.start.addr(), free.end.addr()]);
    words.as_ptr()
}

#[wasm_bindgen]
pub fn put_message(message: Vec<u8>) {
    MAILBOX.set(message);
}

/// Replaces the message by its reply. A call that suspends must be made again to resume it, so this
/// one has no arguments and no result.
#[wasm_bindgen]
pub fn answer() {
    let reply = HOST.with_borrow_mut(|host| host.answer(&MAILBOX.take()));
    MAILBOX.set(reply);
}

#[wasm_bindgen]
pub fn take_reply() -> Vec<u8> {
    MAILBOX.take()
}

fn run_to_the_end(mut future: Pin<&mut dyn Future<Output = ()>>) {
    let waker = Waker::from(Arc::new(WorkerWaker));
    while future.as_mut().poll(&mut Context::from_waker(&waker)).is_pending() {
        suspend();
    }
}

struct WorkerWaker;

impl Wake for WorkerWaker {
    fn wake(self: Arc<Self>) {
        wake();
    }
}
