//! Drawing, selecting, moving and pasting with the pointer.
//!
//! Unlike the panels, the tools send their commands straight to the worker. One frame may bring many
//! events, and each must see the selection as the commands before it have left it.

use egui::{CursorIcon, Event, Painter, PointerButton, Pos2, Ui};

use super::floating_clip::FloatingClip;
use super::overlays::OverlayPainter;
use super::world_view::WorldView;
use crate::Result;
use crate::grid::{Cell, PasteMode, Point, Rect};
use crate::rule::Rule;
use crate::session::state_beside;
use crate::simulation::Clip;
use crate::util::error::refuse;
use crate::view::palette::Palette;
use crate::window::actions::Tool;
use crate::window::pane::{self, Pane};
use crate::window::theme::colour;
use crate::window::worker::{SessionCommand, SessionState, Worker};

/// A selection of up to this many cells moves as it is dragged. A larger one moves when it is dropped.
const MOVED_AT_ONCE: i64 = 1 << 16;
/// A stroke or a line is given up when its last point is more than so many cells out of view. Zooming
/// or panning in the middle of it could otherwise make it any length.
const REACH: i64 = 1000;
/// The state of an ordinary live cell, which every rule has.
const ALIVE: u8 = 1;

/// What the left button is doing while it is held down, other than panning.
#[derive(Clone, Copy, Debug)]
enum Gesture {
    /// Drawing or erasing freehand. The stroke has reached the cell `last`.
    Stroke { last: Point },
    /// A line or a box, which is drawn when the button is let go.
    Figure { from: Point, to: Point, is_a_box: bool },
    /// Selecting from the corner `anchor`. A click that never moves deselects.
    Select { anchor: Point, has_moved: bool },
    /// Moving a selection, which was at `origin` when it was taken by the cell `held`, to `place`.
    Move { origin: Rect, held: Point, place: Rect },
}

pub struct Tools {
    pub tool: Tool,
    /// The state that the user last chose to draw. The present rule may not have it.
    chosen_state: u8,
    gesture: Option<Gesture>,
    /// While there is a clip under the pointer, a click pastes it, whatever the tool.
    pub floating: Option<FloatingClip>,
}

impl Default for Tools {
    fn default() -> Self {
        Self { tool: Tool::default(), chosen_state: ALIVE, gesture: None, floating: None }
    }
}

impl Tools {
    /// The state that is drawn under a rule.
    pub fn pen(&self, rule: Rule) -> u8 {
        if u16::from(self.chosen_state) < rule.states() { self.chosen_state } else { ALIVE }
    }

    /// Takes the tool that draws this state.
    pub fn draw_state(&mut self, state: u8) {
        if state == Cell::DEAD.state() {
            self.tool = Tool::Erase;
            return;
        }
        self.chosen_state = state;
        if !matches!(self.tool, Tool::Line | Tool::Rectangle) {
            self.tool = Tool::Draw;
        }
    }

    /// Draws a later state of a rule, or an earlier one if `places` is negative.
    pub fn move_pen(&mut self, places: i32, rule: Rule) {
        self.chosen_state = state_beside(self.pen(rule), places, rule);
    }

    /// Whether the user is in the middle of something that the view must keep still for.
    pub fn is_in_use(&self) -> bool {
        self.has_gesture() || self.floating.is_some()
    }

    pub fn has_gesture(&self) -> bool {
        self.gesture.is_some()
    }

    pub fn cancel_gesture(&mut self) {
        self.gesture = None;
    }

    /// Acts on the pointer's events in the view, which covers `area`, and says whether the user has done
    /// anything there. The events are taken one by one, so that a quick stroke loses none of its turns.
    pub fn handle_pointer(
        &mut self,
        ui: &Ui,
        area: egui::Rect,
        has_dialog: bool,
        view: &mut WorldView,
        worker: &mut Worker,
        paste_mode: PasteMode,
    ) -> Result<bool> {
        let context = ui.ctx();
        let is_free = !has_dialog && !egui::Popup::is_any_open(context);
        let is_uncovered = |at: Pos2| is_free && pane::is_uncovered(ui, area, at);
        let mut is_used = false;
        for event in context.input(|input| input.events.clone()) {
            let left_button_pans = self.tool == Tool::Pan && self.floating.is_none();
            is_used |= view.pane.handle_event(&event, is_uncovered, left_button_pans);
            let cell_under = |position| view.pane.cell_at(view.pane.pixel_at(position));
            match event {
                Event::PointerMoved(position) => {
                    self.drag(cell_under(position), &view.pane, worker)
                }
                Event::PointerButton {
                    pos,
                    button: PointerButton::Primary,
                    pressed: true,
                    modifiers,
                } if is_uncovered(pos) => {
                    is_used = true;
                    if self.floating.is_some() {
                        self.paste(cell_under(pos), modifiers.shift, worker, paste_mode)?;
                    } else {
                        self.gesture =
                            self.press(cell_under(pos), modifiers.shift, view, worker)?;
                    }
                }
                Event::PointerButton { pressed: false, .. } => self.release(view, worker),
                _ => {}
            }
        }
        let is_pinched = view.pane.handle_pinch(context, is_uncovered);
        if is_pinched {
            self.gesture = None;
        }
        // A dialog may have opened or closed under a pointer that has not moved.
        let hovered = context.pointer_hover_pos().filter(|&at| is_uncovered(at));
        view.pane.pointer = hovered.map(|at| view.pane.pixel_at(at));
        if let Some(pixel) = view.pane.pointer {
            context.set_cursor_icon(self.cursor(&view.pane, pixel, &worker.state));
        }
        let pointed = view.pane.pointer.filter(|_| shows_single_cells(&view.pane));
        let pointed = pointed.map(|pixel| view.pane.cell_at(pixel));
        worker.point_at(pointed.and_then(|at| worker.state.world.space.cell_at(at)));
        Ok(is_used)
    }

    fn cursor(&self, pane: &Pane, pixel: [i32; 2], state: &SessionState) -> CursorIcon {
        let is_over_the_selection = || selection_at(pane, state, pane.cell_at(pixel)).is_some();
        match (self.tool, self.gesture) {
            _ if pane.is_dragged() => CursorIcon::Grabbing,
            _ if self.floating.is_some() => CursorIcon::Crosshair,
            (Tool::Pan, _) => CursorIcon::Default,
            (_, Some(Gesture::Move { .. })) => CursorIcon::Move,
            (Tool::Select, None) if is_over_the_selection() => CursorIcon::Move,
            _ => CursorIcon::Crosshair,
        }
    }

    /// Pastes the floating clip with its middle at a cell. With Shift, the clip stays under the pointer.
    fn paste(
        &mut self,
        at: Point,
        is_shifted: bool,
        worker: &mut Worker,
        mode: PasteMode,
    ) -> Result<()> {
        let Some(floating) = &mut self.floating else { return Ok(()) };
        let clip = floating.prepared(&worker.state).clone();
        Clip::check_place(worker.state.world.space, clip.rect_at(at))?;
        let new_rule = floating.new_rule(&worker.state);
        worker.send(SessionCommand::Paste { clip, middle: at, mode, new_rule });
        self.gesture = None;
        if !is_shifted {
            self.floating = None;
        }
        Ok(())
    }

    /// Puts the tool down on a cell, and returns the gesture that this begins.
    fn press(
        &self,
        at: Point,
        is_shifted: bool,
        view: &WorldView,
        worker: &mut Worker,
    ) -> Result<Option<Gesture>> {
        let gesture = match self.tool {
            Tool::Pan => return Ok(None),
            // Shift begins a new selection even within the old one.
            Tool::Select => match selection_at(&view.pane, &worker.state, at) {
                Some(origin) if !is_shifted => Gesture::Move { origin, held: at, place: origin },
                _ => Gesture::Select { anchor: at, has_moved: false },
            },
            _ if !shows_single_cells(&view.pane) => {
                refuse!("Zoom in until single cells show, and then draw.")
            }
            Tool::Pick => {
                worker.send(SessionCommand::Pick(at));
                return Ok(None);
            }
            Tool::Line | Tool::Rectangle => {
                Gesture::Figure { from: at, to: at, is_a_box: self.tool == Tool::Rectangle }
            }
            Tool::Draw | Tool::Erase => {
                let background = if view.images.inverted { Cell::ALIVE } else { Cell::DEAD };
                let ink = (self.tool == Tool::Erase).then_some(background);
                let pen = self.pen(worker.state.world.rule);
                worker.send(SessionCommand::BeginStroke { at, ink, pen });
                Gesture::Stroke { last: at }
            }
        };
        Ok(Some(gesture))
    }

    /// Goes on with the gesture, if there is one, now that the pointer is at this cell.
    fn drag(&mut self, at: Point, pane: &Pane, worker: &mut Worker) {
        let is_in_reach = |from: Point| {
            pane.camera.seen().grown(REACH).contains(from) && shows_single_cells(pane)
        };
        match &mut self.gesture {
            Some(Gesture::Stroke { last: from } | Gesture::Figure { from, .. })
                if !is_in_reach(*from) =>
            {
                self.gesture = None
            }
            Some(Gesture::Stroke { last }) if *last != at => {
                worker.send(SessionCommand::ContinueStroke(at));
                *last = at;
            }
            Some(Gesture::Figure { to, .. }) => *to = at,
            Some(Gesture::Select { anchor, has_moved }) if *has_moved || *anchor != at => {
                *has_moved = true;
                worker.send(SessionCommand::Select(Some(Rect::between(*anchor, at))));
            }
            Some(Gesture::Move { origin, held, place }) => {
                let wanted = origin.shifted(Point { x: at.x - held.x, y: at.y - held.y });
                if wanted != *place && worker.state.world.space.covers(wanted) {
                    *place = wanted;
                    if moves_at_once(wanted) {
                        worker.send(SessionCommand::MoveSelection(wanted.corner()));
                    }
                }
            }
            _ => {}
        }
    }

    /// Ends the gesture, if there is one.
    fn release(&mut self, view: &WorldView, worker: &mut Worker) {
        match self.gesture.take() {
            Some(Gesture::Select { has_moved: false, .. }) => {
                worker.send(SessionCommand::Select(None))
            }
            Some(Gesture::Move { origin, place, .. })
                if place != origin && !moves_at_once(place) =>
            {
                worker.send(SessionCommand::MoveSelection(place.corner()))
            }
            Some(Gesture::Figure { from, to, is_a_box }) => {
                let pen = self.pen(worker.state.world.rule);
                let ink = if view.images.inverted { Cell::DEAD } else { Cell::from_state(pen) };
                worker.send(SessionCommand::BeginStroke { at: from, ink: Some(ink), pen });
                for corner in corners_of_figure(from, to, is_a_box) {
                    worker.send(SessionCommand::ContinueStroke(corner));
                }
            }
            _ => {}
        }
    }

    /// Paints the selection, the figure that is being drawn, and the clip under the pointer.
    pub fn paint(
        &mut self,
        painter: &Painter,
        pane: &Pane,
        state: &SessionState,
        palette: &Palette,
    ) {
        let overlay = OverlayPainter { painter, pane, ink: colour(palette.accent) };
        let selection = match self.gesture {
            Some(Gesture::Move { place, .. }) => Some(place),
            _ => shown_selection(pane, state),
        };
        if let Some(selection) = selection {
            overlay.outline(selection);
        }
        if let Some(Gesture::Figure { from, to, is_a_box }) = self.gesture {
            overlay.path(&corners_of_figure(from, to, is_a_box));
        }
        if let Some(floating) = &mut self.floating {
            let rule = floating.final_rule(state);
            overlay.clip(floating.prepared(state), rule, palette);
        }
    }
}

/// The corners that the lines of a figure join, in order.
fn corners_of_figure(from: Point, to: Point, is_a_box: bool) -> Vec<Point> {
    if is_a_box {
        vec![from, Point { x: to.x, ..from }, to, Point { x: from.x, ..to }, from]
    } else {
        vec![from, to]
    }
}

fn shows_single_cells(pane: &Pane) -> bool {
    pane.camera.pixels_a_cell() >= 1.0
}

/// The selection. A torus has many copies of it, and this is the copy nearest the middle of the view.
fn shown_selection(pane: &Pane, state: &SessionState) -> Option<Rect> {
    let selection = state.selection?;
    let middle = pane.camera.nearest_copy(selection.middle());
    Some(Rect::centred(selection.width, selection.height).shifted(middle))
}

/// The shown selection, if this cell is in it.
fn selection_at(pane: &Pane, state: &SessionState, at: Point) -> Option<Rect> {
    shown_selection(pane, state).filter(|selection| selection.contains(at))
}

fn moves_at_once(selection: Rect) -> bool {
    selection.width.saturating_mul(selection.height) <= MOVED_AT_ONCE
}
