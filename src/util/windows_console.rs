//! Catches the events by which a Windows console ends a program.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::{io, thread};

use windows_sys::Win32::Foundation::{FALSE, TRUE};
use windows_sys::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler};
use windows_sys::core::BOOL;

/// The flags that an event sets.
static FLAGS: Mutex<Vec<Arc<AtomicBool>>> = Mutex::new(Vec::new());

/// From now on Ctrl+C, Ctrl+Break, closing the console and shutting down set this flag.
#[allow(unsafe_code)]
pub fn catch_events(flag: Arc<AtomicBool>) -> io::Result<()> {
    FLAGS.lock().unwrap_or_else(PoisonError::into_inner).push(flag);
    // SAFETY: `on_event` lives as long as the program, and any thread may call it.
    match unsafe { SetConsoleCtrlHandler(Some(on_event), TRUE) } {
        FALSE => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// Windows calls this on a new thread.
extern "system" fn on_event(event: u32) -> BOOL {
    for flag in FLAGS.lock().unwrap_or_else(PoisonError::into_inner).iter() {
        flag.store(true, Ordering::Relaxed);
    }
    if matches!(event, CTRL_C_EVENT | CTRL_BREAK_EVENT) {
        return TRUE;
    }
    // After any other event, Windows ends the process when this returns, or in five seconds. So it
    // never returns, and the main thread has that long to save and exit.
    loop {
        thread::park();
    }
}
