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

use super::adapter::AdapterStepping;
use super::request::{Subject, WindowFailure, WindowRequest};
use super::scene::{NotResumed, Scene, SuspendedScene};
use super::screen::Screen;
use super::viewer::Viewer;
use super::{balls, life};
use crate::session::ClosingSession;
use crate::util::error::catch_panic;
use crate::util::interrupt::Interrupt;
use crate::{Error, Result};

/// The width and height, in points, of a window that opens on Life.
const LIFE_WINDOW_SIZE: [u32; 2] = [1280, 800];
/// In a smaller window than this, the bars and the dialogs would not fit.
const LEAST_LIFE_WINDOW_SIZE: [u32; 2] = [760, 480];
/// A device that fails again sooner than this after a recovery is given up.
const RECOVERY_GAP: Duration = Duration::from_secs(5);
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
    /// `None` once the window has been opened.
    request: Option<WindowRequest>,
    autosave: fn(Vec<ClosingSession>) -> Result<()>,
    proxy: EventLoopProxy<UserEvent>,
    /// `None` before the window opens, while it has no device, and after the last autosave.
    viewer: Option<Viewer>,
    /// The scenes, while they have no device. The scene that was shown comes first.
    suspended: Vec<Box<dyn SuspendedScene>>,
    last_recovery: Option<Instant>,
    /// Whether the window has moved or changed size since the event loop last came round.
    is_dragged: bool,
    /// Why the window is ending, unless it was simply closed.
    failure: Option<WindowFailure>,
}

impl SharedShell {
    pub fn new(request: WindowRequest, proxy: EventLoopProxy<UserEvent>) -> Self {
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
            // The shell is borrowed, and cannot be autosaved, if the display went in the midst of an event.
            let failure = shell.upgrade().and_then(|shell| {
                let mut shell = shell.try_borrow_mut().ok()?;
                let sessions = shell.viewer.take()?.abandon().ok()?;
                (shell.autosave)(sessions).err()
            });
            let more = failure.map(|error| format!("; {error}")).unwrap_or_default();
            let _ = writeln!(std::io::stderr(), "error: the display went away{more}");
        }
    }

    /// Autosaves, and says how the window ended. `ended` is the result of the event loop.
    pub fn finish(self, ended: Result<()>) -> std::result::Result<(), WindowFailure> {
        let mut shell = self.0.borrow_mut();
        shell.failure = shell.failure.take().or(ended.err().map(WindowFailure::Other));
        shell.autosave_world();
        shell.failure.take().map_or(Ok(()), Err)
    }
}

impl Shell {
    fn open(
        &self,
        event_loop: &ActiveEventLoop,
        mut request: WindowRequest,
    ) -> std::result::Result<Viewer, WindowFailure> {
        let (size, least_size) = match &request.subject {
            Subject::Life(..) => (LIFE_WINDOW_SIZE, LEAST_LIFE_WINDOW_SIZE),
            Subject::Balls(balls) => (balls.window_size(), balls::BallsRequest::LEAST_WINDOW_SIZE),
        };
        let attributes = Window::default_attributes()
            .with_title("teralife")
            .with_inner_size(LogicalSize::<u32>::from(size))
            .with_min_inner_size(LogicalSize::<u32>::from(least_size));
        let window = event_loop.create_window(attributes);
        let window = window.map_err(|error| {
            WindowFailure::Unavailable(Error::Device(format!("cannot open a window: {error}")))
        })?;
        let stepping = match &request.subject {
            Subject::Life(_, engine, _) => life::stepping_for(engine),
            Subject::Balls(_) => AdapterStepping::Always,
        };
        let (screen, notes) =
            Screen::open(event_loop, Arc::new(window), request.adapter.as_deref(), stepping)
                .map_err(|error| {
                    if error.is_device_failure() {
                        WindowFailure::Unavailable(error)
                    } else {
                        WindowFailure::Other(error)
                    }
                })?;
        (request.on_open)(&notes);
        if let Subject::Life(first, ..) = &mut request.subject {
            first.start.notes.extend(notes.iter().map(ToString::to_string));
        }
        let scene =
            self.scene(&screen, request.subject, !request.paused).map_err(WindowFailure::Other)?;
        self.watch_for_signals().map_err(WindowFailure::Other)?;
        Ok(Viewer::new(screen, scene, None))
    }

    fn scene(&self, screen: &Screen, subject: Subject, running: bool) -> Result<Box<dyn Scene>> {
        Ok(match subject {
            Subject::Life(first, engine, rule_access) => {
                let proxy = self.proxy.clone();
                let waker = Arc::new(move || drop(proxy.send_event(UserEvent::Wake)));
                Box::new(life::LifeScene::new(*first, engine, rule_access, running, screen, waker))
            }
            Subject::Balls(request) => {
                Box::new(balls::BallsScene::new(&screen.gpu, screen.format(), request, running)?)
            }
        })
    }

    fn watch_for_signals(&self) -> Result<()> {
        let interrupt = Interrupt::catch_with_hang_up()?;
        let proxy = self.proxy.clone();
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

    /// Does what is due, and says when to come back. `None` means not before the next event.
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

    /// After a lost device or a panic, opens the device again and puts the scenes on it. If that
    /// fails, or the last recovery was only just now, it ends the window.
    fn recover(&mut self, event_loop: &ActiveEventLoop, failure: Error) {
        let is_repeated = self.last_recovery.is_some_and(|last| last.elapsed() < RECOVERY_GAP);
        let recovered = catch_panic(|| match self.suspend() {
            Some(screen) if !is_repeated => self.resume(screen.reopen()?),
            _ => Err(failure),
        });
        self.last_recovery = Some(Instant::now());
        if let Err(error) = recovered {
            self.failure = Some(WindowFailure::Other(error));
            event_loop.exit();
        }
    }

    /// Takes the scenes off the device, and returns the screen that they were on.
    fn suspend(&mut self) -> Option<Screen> {
        let (screen, scenes) = self.viewer.take()?.suspend();
        self.suspended = scenes;
        Some(screen)
    }

    /// Puts every suspended scene on the screen. If any cannot go there, all stay suspended.
    fn resume(&mut self, screen: Screen) -> Result<()> {
        let mut scenes: Vec<Box<dyn Scene>> = Vec::new();
        while let Some(scene) = self.suspended.pop() {
            match scene.resume(&screen.gpu) {
                Ok(scene) => scenes.push(scene),
                Err(NotResumed { scene, error }) => {
                    self.suspended.extend(scenes.into_iter().map(Scene::suspend));
                    self.suspended.push(scene);
                    return Err(error);
                }
            }
        }
        let shown = scenes.pop().expect("there was a scene");
        let hidden = scenes.pop();
        self.viewer = Some(Viewer::new(screen, shown, hidden));
        Ok(())
    }

    /// Ends the scenes, and autosaves their worlds. A second call does nothing.
    fn autosave_world(&mut self) {
        // After a failure the device is not trusted, so the worlds are first rebuilt on the CPU.
        if self.failure.is_some() {
            self.suspend();
        }
        let from_the_viewer = self.viewer.take().map(Viewer::into_sessions);
        let from_the_suspended = self.suspended.drain(..).map(SuspendedScene::into_sessions);
        for sessions in from_the_viewer.into_iter().chain(from_the_suspended) {
            if let Err(error) = sessions.and_then(self.autosave) {
                self.failure = Some(WindowFailure::Other(error));
            }
        }
    }
}

impl ApplicationHandler<UserEvent> for SharedShell {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let mut shell = self.0.borrow_mut();
        let Some(request) = shell.request.take() else { return };
        match shell.open(event_loop, request) {
            Ok(viewer) => shell.viewer = Some(viewer),
            Err(failure) => {
                shell.failure = Some(failure);
                event_loop.exit();
            }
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
        let next_due = shell.work(event_loop);
        event_loop.set_control_flow(next_due.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    /// When macOS ends the program, as at logging out, this is the last that runs.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.0.borrow_mut().autosave_world();
    }
}
