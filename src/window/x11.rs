//! When the X server goes away, Xlib ends the process from inside winit's event loop. This runs one
//! last function first.

use std::cell::Cell;
use std::ffi::c_int;

use x11_dl::xlib::{Display, Xlib};

thread_local!(static BEFORE_EXIT: Cell<Option<Box<dyn FnOnce()>>> = const { Cell::new(None) });

/// Has `before_exit` run on this thread if the server goes away. It must not use the display, or drop anything that does.
#[allow(unsafe_code)]
pub fn on_losing_the_server(before_exit: impl FnOnce() + 'static) {
    extern "C" fn handler(_: *mut Display) -> c_int {
        if let Some(before_exit) = BEFORE_EXIT.take() {
            before_exit();
        }
        0
    }
    BEFORE_EXIT.set(Some(Box::new(before_exit)));
    // Under Wayland there may be no Xlib.
    if let Ok(xlib) = Xlib::open() {
        // SAFETY: the handler has the type that Xlib asks for, and does not call Xlib.
        unsafe { (xlib.XSetIOErrorHandler)(Some(handler)) };
    }
}
