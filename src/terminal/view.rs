//! Which cells each character shows, and as what.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect as Area};

use super::colours;
use crate::grid::{Blocks, Edges, Point, Rect, Size, Topology};
use crate::view::camera::Camera;
use crate::view::palette::Shade;

/// A view of a world. Zoom 0 is letters, 1 half blocks, 2 braille, and each after that braille with
/// twice as many cells along a dot.
#[derive(Clone, Copy, Debug)]
pub struct CharacterView {
    /// Its pixels are the dots of the characters.
    camera: Camera,
    area: Area,
    zoom: u32,
}

impl CharacterView {
    pub fn new(size: Size) -> Self {
        // Copies of a torus could not be told from the world itself, so none is shown.
        let camera = Camera::new(Topology { size, edges: Edges::Dead }, [1, 1], 1.0);
        let mut view = Self { camera, area: Area::new(0, 0, 1, 1), zoom: 0 };
        view.centre_on(Point::default());
        view
    }

    pub fn occupy(&mut self, area: Area) {
        self.area = Area { width: area.width.max(1), height: area.height.max(1), ..area };
        self.centre_on(self.middle());
    }

    fn grid(&self) -> Rect {
        self.camera.topology().size.rect()
    }

    fn middle(&self) -> Point {
        self.camera.cell_at(self.camera.middle())
    }

    /// Sets the camera for the area and the zoom. The middle stays on the grid.
    fn centre_on(&mut self, cell: Point) {
        let ([across, down], grid) = (self.dots(), self.grid());
        let on_grid = Point {
            x: cell.x.clamp(grid.left, grid.right() - 1),
            y: cell.y.clamp(grid.top, grid.bottom() - 1),
        };
        self.camera
            .resize([across * u32::from(self.area.width), down * u32::from(self.area.height)], 1.0);
        self.camera.show_blocks(on_grid, self.zoom.saturating_sub(2));
    }

    /// Dots across and down a character.
    fn dots(&self) -> [u32; 2] {
        [[1, 1], [1, 2], [2, 4]][self.zoom.min(2) as usize]
    }

    /// Cells across and down a character.
    pub fn cells_a_character(&self) -> [i64; 2] {
        self.dots().map(|dots| i64::from(dots) * i64::from(self.blocks().side))
    }

    /// A block for each dot.
    pub fn blocks(&self) -> Blocks {
        self.camera.blocks()
    }

    fn shows(&self, rect: Rect) -> bool {
        self.blocks().rect().intersection(rect) == Some(rect)
    }

    /// The closest view that has all of a rectangle.
    pub fn fit(&mut self, rect: Rect) {
        for zoom in 0..=Size::MAX_SIDE.ilog2() + 2 {
            self.zoom = zoom;
            self.centre_on(rect.middle());
            if self.shows(rect) {
                break;
            }
        }
    }

    /// A cell in the first dot of a character.
    pub fn cell_at(&self, at: Position) -> Point {
        let characters = [(at.x, self.area.x), (at.y, self.area.y)]
            .map(|(at, edge)| i32::from(at) - i32::from(edge));
        self.camera.cell_at([0, 1].map(|axis| characters[axis] * self.dots()[axis] as i32))
    }

    /// Moves the view by characters.
    pub fn pan(&mut self, [right, down]: [i64; 2]) {
        let [width, height] = self.cells_a_character();
        self.shift(right * width, down * height);
    }

    fn shift(&mut self, right: i64, down: i64) {
        let Point { x, y } = self.middle();
        self.centre_on(Point { x: x + right, y: y + down });
    }

    /// One step in or out, about a character or else the middle. It stops once the world would fit.
    pub fn zoom(&mut self, closer: bool, about: Option<Position>) {
        let before = about.map(|at| self.cell_at(at));
        let mut whole = *self;
        whole.fit(self.grid());
        self.zoom = if closer {
            self.zoom.saturating_sub(1)
        } else {
            (self.zoom + 1).min(whole.zoom.max(2))
        };
        self.centre_on(self.middle());
        if let Some((before, after)) = before.zip(about.map(|at| self.cell_at(at))) {
            self.shift(before.x - after.x, before.y - after.y);
        }
    }

    /// Draws the shades of [`CharacterView::blocks`].
    pub fn paint(&self, shades: &[Shade], buffer: &mut Buffer) {
        let ([across, down], stride) = (self.dots(), self.blocks().across);
        for at in self.area.intersection(buffer.area).positions() {
            let (left, top) =
                (u32::from(at.x - self.area.x) * across, u32::from(at.y - self.area.y) * down);
            let dot = |index: u32| {
                shades[((top + index / across) * stride + left + index % across) as usize]
            };
            let (symbol, foreground, background) =
                character(&Vec::from_iter((0..across * down).map(dot)));
            buffer[at]
                .set_char(symbol)
                .set_fg(colours::of(foreground))
                .set_bg(colours::of(background));
        }
    }
}

/// The character for some dots in reading order, with its foreground and background.
fn character(dots: &[Shade]) -> (char, Shade, Shade) {
    let is_outside = dots.iter().all(|&dot| dot == Shade::OUTSIDE);
    let background = if is_outside { Shade::OUTSIDE } else { Shade::DEAD };
    match *dots {
        _ if !dots.iter().any(|dot| dot.has_cells()) => (' ', background, background),
        [cell] => (if cell.is_dying() { '·' } else { 'O' }, cell, background),
        [upper, lower] if upper == lower => ('█', upper, background),
        [upper, lower] if upper.has_cells() => ('▀', upper, lower),
        [upper, lower] => ('▄', lower, upper),
        _ => {
            const BRAILLE: [u32; 8] = [0x01, 0x08, 0x02, 0x10, 0x04, 0x20, 0x40, 0x80];
            let mut lit: Vec<_> =
                dots.iter().zip(BRAILLE).filter(|(dot, _)| dot.has_cells()).collect();
            lit.sort_by_key(|(dot, _)| dot.0);
            let code = 0x2800 + lit.iter().map(|(_, bit)| bit).sum::<u32>();
            (char::from_u32(code).unwrap_or('?'), *lit[lit.len() / 2].0, background)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fitted_view_has_all_of_any_world_in_any_terminal() {
        for size in ["1", "80x22", "81x23", "65536", "1073741824x3"] {
            for (width, height) in [(80, 22), (3, 2), (0, 0)] {
                let size: Size = size.parse().unwrap();
                let mut view = CharacterView::new(size);
                view.occupy(Area::new(0, 1, width, height));
                view.fit(size.rect());
                assert!(view.shows(size.rect()), "{size} in {width}x{height}");
                assert_eq!(view.zoom == 0, size.width() <= width.max(1).into());
            }
        }
    }

    #[test]
    fn braille_dots_are_where_their_cells_are() {
        let glider = [0, 1, 0, 0, 1, 1, 0, 0].map(|bit| [Shade::DEAD, Shade::ALIVE][bit]);
        assert_eq!(character(&glider).0, '⠬');
    }
}
