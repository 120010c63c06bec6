//! The window: the only module that knows winit and egui.
//!
//! From the outside in: `shell` handles the event loop, and recovers from a lost device. Its `viewer`
//! decides when to draw, on a `screen` and through `gui`. What it draws is a `scene`: the `balls`, or
//! `life`. Life's controls are in `life_ui`, and each of its worlds runs on a `worker` thread.

mod actions;
mod adapter;
mod balls;
mod gui;
mod legend;
mod life;
mod life_ui;
mod pane;
mod preferences;
mod request;
mod scene;
mod screen;
mod shell;
mod theme;
mod viewer;
mod worker;
#[cfg(target_os = "linux")]
mod x11;

use std::panic;

use winit::event_loop::EventLoop;

use crate::util::error::catch_panic;
use crate::{Error, Result};
pub use balls::BallsRequest;
pub use request::{FirstWorld, Subject, WindowFailure, WindowRequest};
use shell::{SharedShell, UserEvent};

/// Shows a world until the window is closed.
pub fn show(request: WindowRequest) -> std::result::Result<(), WindowFailure> {
    let event_loop = event_loop().map_err(WindowFailure::Unavailable)?;
    let mut shell = SharedShell::new(request, event_loop.create_proxy());
    #[cfg(target_os = "linux")]
    x11::on_losing_the_server(shell.on_display_lost());
    let ended = catch_panic(|| {
        event_loop
            .run_app(&mut shell)
            .map_err(|error| Error::Device(format!("the display went away: {error}")))
    });
    shell.finish(ended)
}

fn event_loop() -> Result<EventLoop<UserEvent>> {
    // winit panics if a library that it loads is missing. That is caught, and its message silenced.
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let built = panic::catch_unwind(|| {
        let mut builder = EventLoop::with_user_event();
        // The default menu takes Cmd+Q, and ends the process with no question asked.
        #[cfg(target_os = "macos")]
        winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
        builder.build().ok()
    });
    panic::set_hook(hook);
    built.ok().flatten().ok_or_else(|| {
        Error::Device(
            "there is no display to open a window on; it needs a desktop with X11 or Wayland \
             (on Debian and Ubuntu: apt install libxkbcommon-x11-0 libxcursor1 libxi6)"
                .into(),
        )
    })
}
