//! Drawing, selecting, moving and pasting with the pointer.

use egui::{CursorIcon, Event, PointerButton, Pos2, Ui};

use super::LifeUi;
use crate::Result;
use crate::grid::{Cell, Point, Rect};
use crate::session::Clip;
use crate::util::error::refuse;
use crate::window::actions::Tool;
use crate::window::worker::SessionCommand;

/// A selection of up to this many cells moves as it is dragged, and a larger one when it is dropped.
const MOVED_AT_ONCE: i64 = 1 << 16;

/// What the left button is doing, other than panning.
#[derive(Clone, Copy, Debug)]
pub enum Gesture {
    Stroke {
        last: Point,
    },
    /// A line, or a box, which is drawn when the button is let go.
    Shape {
        from: Point,
        to: Point,
        is_a_box: bool,
    },
    Select {
        anchor: Point,
        has_moved: bool,
    },
    /// The selection was `first` when it was taken at `held`, and is to go to `place`.
    Move {
        first: Rect,
        held: Point,
        place: Rect,
    },
}

impl Gesture {
    /// The corners that a shape's lines join.
    pub fn path(self) -> Vec<Point> {
        match self {
            Self::Shape { from, to, is_a_box: true } => {
                vec![from, Point { x: to.x, ..from }, to, Point { x: from.x, ..to }, from]
            }
            Self::Shape { from, to, .. } => vec![from, to],
            _ => Vec::new(),
        }
    }
}

impl LifeUi {
    /// Takes the pointer's events one by one, so that a quick stroke loses none of its turns.
    pub(super) fn handle_pointer(&mut self, ui: &Ui, area: egui::Rect) -> Result<()> {
        let context = ui.ctx();
        let is_free = self.dialog.is_none() && !egui::Popup::is_any_open(context);
        let is_uncovered = |at: Pos2| {
            is_free
                && area.contains(at)
                && context.layer_id_at(at).is_none_or(|layer| layer == ui.layer_id())
        };
        for event in context.input(|input| input.events.clone()) {
            let pans = self.tool == Tool::Pan && self.floating.is_none();
            if self.tab.main.handle_event(&event, is_uncovered, pans) {
                self.shows_welcome = false;
            }
            match event {
                Event::PointerMoved(at) => self.drag(self.cell_under(at)),
                Event::PointerButton {
                    pos,
                    button: PointerButton::Primary,
                    pressed: true,
                    modifiers,
                } if is_uncovered(pos) => self.press(self.cell_under(pos), modifiers.shift)?,
                Event::PointerButton { pressed: false, .. } => self.release(),
                _ => {}
            }
        }
        if self.tab.main.handle_pinch(context, is_uncovered) {
            self.gesture = None;
        }
        // A dialog may have opened or closed under a pointer that has not moved.
        self.tab.main.pointer = context
            .pointer_hover_pos()
            .filter(|&at| is_uncovered(at))
            .map(|at| self.tab.main.pixel_at(at));
        if let Some(pixel) = self.tab.main.pointer {
            context.set_cursor_icon(match (self.tool, self.gesture) {
                _ if self.tab.main.is_dragged() => CursorIcon::Grabbing,
                _ if self.floating.is_some() => CursorIcon::Crosshair,
                (Tool::Pan, _) => CursorIcon::Default,
                (_, Some(Gesture::Move { .. })) => CursorIcon::Move,
                (Tool::Select, None)
                    if self.selection_at(self.tab.main.cell_at(pixel)).is_some() =>
                {
                    CursorIcon::Move
                }
                _ => CursorIcon::Crosshair,
            });
        }
        Ok(())
    }

    fn cell_under(&self, position: Pos2) -> Point {
        self.tab.main.cell_at(self.tab.main.pixel_at(position))
    }

    /// On a torus, the copy of the selection that is nearest the middle of the view.
    pub(super) fn shown_selection(&self) -> Option<Rect> {
        let selection = self.state().selection?;
        let near = self.tab.main.camera.nearest_copy(selection.middle());
        Some(Rect::centred(selection.width, selection.height).shifted(near))
    }

    fn selection_at(&self, at: Point) -> Option<Rect> {
        self.shown_selection().filter(|selection| selection.contains(at))
    }

    fn press(&mut self, at: Point, is_shifted: bool) -> Result<()> {
        self.shows_welcome = false;
        self.gesture = match (&self.floating, self.tool) {
            (None, Tool::Pan) => None,
            (Some(floating), _) => {
                Clip::check_place(self.state().world.space, floating.clip.rect_at(at))?;
                self.tab.worker.send(SessionCommand::Paste(
                    floating.clip.clone(),
                    at,
                    self.preferences.paste_mode,
                ));
                if !is_shifted {
                    self.floating = None;
                }
                None
            }
            (None, Tool::Select) => Some(match self.selection_at(at).filter(|_| !is_shifted) {
                Some(first) => Gesture::Move { first, held: at, place: first },
                None => Gesture::Select { anchor: at, has_moved: false },
            }),
            _ if self.tab.main.camera.pixels_a_cell() < 1.0 => {
                refuse!("Zoom in until single cells show, and then draw.")
            }
            (None, Tool::Line | Tool::Rectangle) => {
                Some(Gesture::Shape { from: at, to: at, is_a_box: self.tool == Tool::Rectangle })
            }
            (None, tool) => {
                let ink = (tool == Tool::Erase).then_some(self.background());
                self.tab.worker.send(SessionCommand::BeginStroke { at, ink, pen: self.pen() });
                Some(Gesture::Stroke { last: at })
            }
        };
        Ok(())
    }

    fn background(&self) -> Cell {
        if self.tab.images.inverted { Cell::ALIVE } else { Cell::DEAD }
    }

    fn drag(&mut self, at: Point) {
        let (camera, worker) = (&self.tab.main.camera, &mut self.tab.worker);
        // Zooming out in the middle of a stroke could make it any length.
        let is_in_reach =
            |from: Point| camera.seen().grown(1000).contains(from) && camera.pixels_a_cell() >= 1.0;
        match &mut self.gesture {
            Some(Gesture::Stroke { last: from } | Gesture::Shape { from, .. })
                if !is_in_reach(*from) =>
            {
                self.gesture = None
            }
            Some(Gesture::Stroke { last }) if *last != at => {
                worker.send(SessionCommand::ContinueStroke(at));
                *last = at;
            }
            Some(Gesture::Shape { to, .. }) => *to = at,
            Some(Gesture::Select { anchor, has_moved }) if *has_moved || *anchor != at => {
                *has_moved = true;
                worker.send(SessionCommand::Select(Some(Rect::between(*anchor, at))));
            }
            Some(Gesture::Move { first, held, place }) => {
                let wanted = first.shifted(Point { x: at.x - held.x, y: at.y - held.y });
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

    fn release(&mut self) {
        match self.gesture.take() {
            Some(Gesture::Select { has_moved: false, .. }) => {
                self.tab.worker.send(SessionCommand::Select(None))
            }
            Some(Gesture::Move { first, place, .. }) if place != first && !moves_at_once(place) => {
                self.tab.worker.send(SessionCommand::MoveSelection(place.corner()))
            }
            Some(shape @ Gesture::Shape { from, .. }) => {
                let ink = if self.tab.images.inverted {
                    Cell::DEAD
                } else {
                    Cell::from_state(self.pen())
                };
                self.tab.worker.send(SessionCommand::BeginStroke {
                    at: from,
                    ink: Some(ink),
                    pen: self.pen(),
                });
                for corner in shape.path() {
                    self.tab.worker.send(SessionCommand::ContinueStroke(corner));
                }
            }
            _ => {}
        }
    }
}

fn moves_at_once(selection: Rect) -> bool {
    selection.width.saturating_mul(selection.height) <= MOVED_AT_ONCE
}
