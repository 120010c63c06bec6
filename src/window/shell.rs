//! The event loop: opening the window, passing on its events, recovering from a lost device, and
//! autosaving the world however it ends.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoopProxy};
use winit::window::{Window, WindowId};

use super::adapter::Stepping;
use super::request::{Failure, Request, Subject};
use super::scene::{Scene, Suspended};
use super::screen::Screen;
use super::viewer::Viewer;
use super::{balls, life};
use crate::session::Leaving;
use crate::util::error::catch_panic;
use crate::util::interrupt::Interrupt;
use crate::{Error, Result};

/// A device that fails again sooner than this is given up.
const RECOVERY: Duration = Duration::from_secs(5);
/// How often the signals are looked at.
const SIGNAL_POLL: Duration = Duration::from_millis(250);
/// The longest wait between two frames while the window is dragged.
const DRAGGED_FRAME: Duration = Duration::from_millis(8);

/// What other threads tell the event loop.
pub enum UserEvent {
    /// A signal has asked the program to end.
    Signalled,
    /// A scene may have become stale.
    Wake,
}

/// The event loop's handler. It is shared, so that Xlib's handler for a lost server can autosave.
pub struct SharedShell(Rc<RefCell<Shell>>);

struct Shell {
    request: Option<Request>,
    autosave: fn(Vec<Leaving>) -> Result<()>,
    proxy: EventLoopProxy<UserEvent>,
    viewer: Option<Viewer>,
    /// The scenes, while they have no device.
    suspended: Vec<Box<dyn Suspended>>,
    last_recovery: Option<Instant>,
    /// Whether the window has moved or changed size since the event loop last came round.
    is_dragged: bool,
    failure: Option<Failure>,
}

impl SharedShell {
    pub fn new(request: Request, proxy: EventLoopProxy<UserEvent>) -> Self {
        Self(Rc::new(RefCell::new(Shell {
            autosave: request.autosave,
            request: Some(request),
            proxy,
            viewer: None,
            suspended: Vec::new(),
            last_recovery: None,
            is_dragged: false,
            failure: None,
        })))
    }

    /// A function that autosaves the world without touching the display.
    #[cfg(target_os = "linux")]
    pub fn on_display_lost(&self) -> impl FnOnce() + use<> {
        use std::io::Write;
        let shell = Rc::downgrade(&self.0);
        move || {
            let taken = shell.upgrade().and_then(|shell| {
                let mut shell = shell.try_borrow_mut().ok()?;
                Some((shell.viewer.take()?.abandon().ok()?, shell.autosave))
            });
            let failure = taken.and_then(|(sessions, autosave)| autosave(sessions).err());
            let more = failure.map(|error| format!("; {error}")).unwrap_or_default();
            let _ = writeln!(std::io::stderr(), "error: the display went away{more}");
        }
    }

    /// How it all ended, given how the event loop did.
    pub fn finish(self, ended: Result<()>) -> std::result::Result<(), Failure> {
        let mut shell = self.0.borrow_mut();
        shell.failure = shell.failure.take().or(ended.err().map(Failure::Other));
        shell.autosave_world();
        shell.failure.take().map_or(Ok(()), Err)
    }
}

impl Shell {
    fn open(
        &self,
        event_loop: &ActiveEventLoop,
        mut request: Request,
    ) -> std::result::Result<Viewer, Failure> {
        let [width, height] = match &request.subject {
            Subject::Life(..) => [1280, 800],
            Subject::Balls(balls) => balls.window_size(),
        };
        let attributes = Window::default_attributes()
            .with_title("teralife")
            .with_inner_size(LogicalSize::new(width, height));
        let window = event_loop.create_window(attributes);
        let window = window.map_err(|error| {
            Failure::Unavailable(Error::Device(format!("cannot open a window: {error}")))
        })?;
        let stepping = match &request.subject {
            Subject::Life(_, engine) => life::stepping_for(engine),
            Subject::Balls(_) => Stepping::Always,
        };
        let (screen, notes) =
            Screen::open(event_loop, Arc::new(window), request.adapter.as_deref(), stepping)
                .map_err(|error| match error {
                    _ if error.is_device_failure() => Failure::Unavailable(error),
                    _ => Failure::Other(error),
                })?;
        (request.on_open)(&notes);
        if let Subject::Life(first, _) = &mut request.subject {
            first.start.notes.extend(notes.iter().map(ToString::to_string));
        }
        let scene =
            self.scene(&screen, request.subject, !request.paused).map_err(Failure::Other)?;
        self.watch_for_signals().map_err(Failure::Other)?;
        Ok(Viewer::new(screen, scene, None))
    }

    fn scene(&self, screen: &Screen, subject: Subject, running: bool) -> Result<Box<dyn Scene>> {
        Ok(match subject {
            Subject::Life(first, engine) => {
                let proxy = self.proxy.clone();
                let waker = Arc::new(move || drop(proxy.send_event(UserEvent::Wake)));
                Box::new(life::Life::new(*first, engine, running, screen, waker))
            }
            Subject::Balls(request) => {
                Box::new(balls::Balls::new(&screen.gpu, screen.format(), request, running)?)
            }
        })
    }

    fn watch_for_signals(&self) -> Result<()> {
        let (interrupt, proxy) = (Interrupt::catch_with_hang_up()?, self.proxy.clone());
        thread::spawn(move || {
            while !interrupt.is_requested() {
                thread::sleep(SIGNAL_POLL);
            }
            proxy.send_event(UserEvent::Signalled).ok()
        });
        Ok(())
    }

    fn handle(&mut self, event_loop: &ActiveEventLoop, event: WindowEvent) {
        let Some(viewer) = self.viewer.as_mut().filter(|_| event != WindowEvent::Destroyed) else {
            return event_loop.exit();
        };
        let handled = catch_panic(|| {
            viewer.handle(&event);
            Ok(())
        });
        if let Err(failure) = handled {
            return self.recover(event_loop, failure);
        }
        // While a window is dragged or resized, Windows runs a loop of its own, in which
        // `about_to_wait` is not called. Each redraw then does the work, and asks for the next.
        let wants_a_redraw = match event {
            WindowEvent::Moved(_) | WindowEvent::Resized(_) => {
                self.is_dragged = true;
                true
            }
            WindowEvent::RedrawRequested if self.is_dragged => {
                let Some(next) = self.work(event_loop) else { return };
                thread::sleep(next.saturating_duration_since(Instant::now()).min(DRAGGED_FRAME));
                true
            }
            _ => false,
        };
        if wants_a_redraw && let Some(viewer) = &self.viewer {
            viewer.request_redraw();
        }
    }

    /// Does what is due, and says when to come back; `None` for not until input.
    fn work(&mut self, event_loop: &ActiveEventLoop) -> Option<Instant> {
        let viewer = self.viewer.as_mut().filter(|_| !event_loop.exiting())?;
        let worked = catch_panic(|| viewer.work());
        if viewer.is_finished() {
            event_loop.exit();
        }
        worked.unwrap_or_else(|failure| {
            self.recover(event_loop, failure);
            Some(Instant::now())
        })
    }

    /// After a lost device or a panic, builds everything again from the scenes' own records, or
    /// else ends the window.
    fn recover(&mut self, event_loop: &ActiveEventLoop, failure: Error) {
        let is_repeated = self.last_recovery.is_some_and(|last| last.elapsed() < RECOVERY);
        let recovered = catch_panic(|| match self.suspend() {
            Some(screen) if !is_repeated => self.resume(screen.reopen()?),
            _ => Err(failure),
        });
        self.last_recovery = Some(Instant::now());
        if let Err(error) = recovered {
            self.failure = Some(Failure::Other(error));
            event_loop.exit();
        }
    }

    fn suspend(&mut self) -> Option<Screen> {
        let (screen, scenes) = self.viewer.take()?.suspend();
        self.suspended = scenes;
        Some(screen)
    }

    fn resume(&mut self, screen: Screen) -> Result<()> {
        let mut scenes: Vec<Box<dyn Scene>> = Vec::new();
        while let Some(scene) = self.suspended.pop() {
            match scene.resume(&screen.gpu) {
                Ok(scene) => scenes.push(scene),
                Err((scene, error)) => {
                    self.suspended.extend(scenes.into_iter().map(Scene::suspend).chain([scene]));
                    return Err(error);
                }
            }
        }
        let shown = scenes.pop().expect("there was a scene");
        self.viewer = Some(Viewer::new(screen, shown, scenes.pop()));
        Ok(())
    }

    fn autosave_world(&mut self) {
        if self.failure.is_some() {
            self.suspend();
        }
        let shown = self.viewer.take().map(Viewer::into_sessions);
        for sessions in
            shown.into_iter().chain(self.suspended.drain(..).map(Suspended::into_sessions))
        {
            if let Err(error) = sessions.and_then(self.autosave) {
                self.failure = Some(Failure::Other(error));
            }
        }
    }
}

impl ApplicationHandler<UserEvent> for SharedShell {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let mut shell = self.0.borrow_mut();
        match shell.request.take().map(|request| shell.open(event_loop, request)) {
            Some(Ok(viewer)) => shell.viewer = Some(viewer),
            Some(Err(failure)) => {
                shell.failure = Some(failure);
                event_loop.exit();
            }
            None => {}
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, event: UserEvent) {
        if matches!(event, UserEvent::Signalled) {
            event_loop.exit();
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.0.borrow_mut().handle(event_loop, event);
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let mut shell = self.0.borrow_mut();
        shell.is_dragged = false;
        event_loop.set_control_flow(
            shell.work(event_loop).map_or(ControlFlow::Wait, ControlFlow::WaitUntil),
        );
    }

    /// When macOS ends the program, as at logging out, this is the last that runs.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.0.borrow_mut().autosave_world();
    }
}
