//! Which cells each character shows, and as what.

use num_bigint::BigInt;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect as Area};

use super::colours;
use crate::Count;
use crate::grid::quadtree::MAX_LEVEL;
use crate::grid::{BigPoint, BigRect, Edges, Size, Space, Topology};
use crate::rule::Rule;
use crate::view::camera::Camera;
use crate::view::palette::Shade;

/// The dots across and down a character at the three closest zooms: a letter, two half blocks, and
/// braille. Each dot is one cell.
const DOTS: [[u32; 2]; 3] = [[1, 1], [1, 2], [2, 4]];
/// The closest zoom that uses braille. Each zoom past it doubles the cells along a dot.
const BRAILLE_ZOOM: u32 = 2;

/// A view of a world, in characters.
#[derive(Clone, Debug)]
pub struct CharacterView {
    /// Its pixels are the dots of the characters.
    camera: Camera,
    /// The part of the terminal that the view fills. It is never empty.
    area: Area,
    /// The steps out from the closest view.
    zoom: u32,
}

impl CharacterView {
    pub fn new(space: Space) -> Self {
        // Copies of a torus could not be told from the world itself, so none is shown.
        let shown = space.grid().map_or(space, |grid| Topology::new(grid.size, Edges::Dead).into());
        let camera = Camera::new(shown, [1, 1], 1.0);
        let mut view = Self { camera, area: Area::new(0, 0, 1, 1), zoom: 0 };
        view.centre_on(BigPoint::ORIGIN);
        view
    }

    pub fn set_area(&mut self, area: Area) {
        self.area = Area { width: area.width.max(1), height: area.height.max(1), ..area };
        self.centre_on(self.middle());
    }

    fn grid(&self) -> Option<BigRect> {
        self.camera.space().grid().map(|grid| grid.size.rect().into())
    }

    fn middle(&self) -> BigPoint {
        self.camera.exact_cell_at(self.camera.middle())
    }

    /// Sets the camera for the area and the zoom. The middle stays on the grid.
    pub fn centre_on(&mut self, cell: BigPoint) {
        let [across, down] = self.dots();
        let on_grid = match self.grid() {
            Some(BigRect { corner, end }) => BigPoint {
                x: cell.x.clamp(corner.x, end.x - 1),
                y: cell.y.clamp(corner.y, end.y - 1),
            },
            None => cell,
        };
        self.camera
            .resize([across * u32::from(self.area.width), down * u32::from(self.area.height)], 1.0);
        self.camera.show_blocks(&on_grid, self.zoom.saturating_sub(BRAILLE_ZOOM));
    }

    /// Dots across and down a character.
    fn dots(&self) -> [u32; 2] {
        DOTS[self.zoom.min(BRAILLE_ZOOM) as usize]
    }

    /// Cells across and down a character.
    pub fn cells_a_character(&self) -> [Count; 2] {
        self.dots().map(|dots| Count::power_of_two(dots.ilog2() + self.camera.level()))
    }

    /// Each of its pixels is a dot, and a block of cells.
    pub fn camera(&self) -> &Camera {
        &self.camera
    }

    fn shows(&self, rect: &BigRect) -> bool {
        self.camera.blocks().rect().contains(rect)
    }

    /// Takes the closest view that has all of a rectangle.
    pub fn fit(&mut self, rect: &BigRect) {
        /// No terminal is 2^20 dots long, so closer zooms need not be tried.
        const MAX_DOTS_EXPONENT: u32 = 20;
        let closest = (rect.longer_side().bits() as u32).saturating_sub(MAX_DOTS_EXPONENT);
        let furthest = self.grid().map_or(MAX_LEVEL, |_| Size::MAX_SIDE.ilog2() + BRAILLE_ZOOM);
        for zoom in closest..=furthest {
            self.zoom = zoom;
            self.centre_on(rect.middle());
            if self.shows(rect) {
                break;
            }
        }
    }

    /// Centres a rectangle, and zooms out if the view cannot have all of it.
    pub fn follow(&mut self, rect: &BigRect) {
        self.centre_on(rect.middle());
        if !self.shows(rect) {
            self.fit(rect);
        }
    }

    /// A cell in the first dot of a character.
    pub fn cell_at(&self, at: Position) -> BigPoint {
        let [across, down] = self.dots().map(|dots| dots as i32);
        let column = i32::from(at.x) - i32::from(self.area.x);
        let row = i32::from(at.y) - i32::from(self.area.y);
        self.camera.exact_cell_at([column * across, row * down])
    }

    /// Moves the view by characters.
    pub fn pan(&mut self, characters: [i64; 2]) {
        let cells = [0, 1].map(|axis| {
            BigInt::from(characters[axis] * i64::from(self.dots()[axis])) << self.camera.level()
        });
        self.centre_on(self.middle().plus(cells));
    }

    /// One step in or out, about a character or else the middle. It stops once a grid would fit.
    pub fn zoom(&mut self, closer: bool, about: Option<Position>) {
        let before = about.map(|at| self.cell_at(at));
        let furthest = self.grid().map_or(MAX_LEVEL, |grid| {
            let mut whole = self.clone();
            whole.fit(&grid);
            whole.zoom.max(BRAILLE_ZOOM)
        });
        self.zoom =
            if closer { self.zoom.saturating_sub(1) } else { (self.zoom + 1).min(furthest) };
        self.centre_on(self.middle());
        if let (Some(at), Some(before)) = (about, before) {
            // The cell that was at that character goes back to it.
            let after = self.cell_at(at);
            self.centre_on(self.middle().plus(before.minus(after)));
        }
    }

    /// Draws the shades of [`CharacterView::camera`].
    pub fn paint(&self, shades: &[Shade], rule: Rule, buffer: &mut Buffer) {
        let colours = colours::table(rule);
        let has_own_colours = rule.legend().is_some();
        let [across, down] = self.dots();
        let [stride, _] = self.camera.viewport();
        for at in self.area.intersection(buffer.area).positions() {
            let left = u32::from(at.x - self.area.x) * across;
            let top = u32::from(at.y - self.area.y) * down;
            let dot = |index: u32| {
                shades[((top + index / across) * stride + left + index % across) as usize]
            };
            let (symbol, foreground, background) =
                character(&Vec::from_iter((0..across * down).map(dot)));
            // Under a rule with its own colours, a state above 1 is not a dying one.
            let symbol = if symbol == '·' && has_own_colours { 'O' } else { symbol };
            buffer[at]
                .set_char(symbol)
                .set_fg(colours[usize::from(foreground.0)])
                .set_bg(colours[usize::from(background.0)]);
        }
        self.paint_border(buffer);
    }

    /// Draws a line around a grid, wherever the view has room for it.
    fn paint_border(&self, buffer: &mut Buffer) {
        const BORDER: [[char; 3]; 3] = [['┌', '─', '┐'], ['│', ' ', '│'], ['└', '─', '┘']];
        let Some(grid) = self.grid() else { return };
        let [start, end] = [grid.corner, grid.end].map(|cell| self.camera.pixel_of(cell));
        let [[left, right], [top, bottom]] = [0, 1].map(|axis| {
            let dots = f64::from(self.dots()[axis]);
            [(start[axis] / dots).floor() as i64 - 1, (end[axis] / dots).ceil() as i64]
        });
        for at in self.area.intersection(buffer.area).positions() {
            let [x, y] = [at.x - self.area.x, at.y - self.area.y].map(i64::from);
            if !(left..=right).contains(&x) || !(top..=bottom).contains(&y) {
                continue;
            }
            // 0 on the first line of the border, 1 within it, and 2 on the last.
            let place = |at, first, last| usize::from(at > first) + usize::from(at == last);
            let line = BORDER[place(y, top, bottom)][place(x, left, right)];
            if line != ' ' {
                buffer[at].set_char(line).set_style(colours::faint());
            }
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
            let (symbol, foreground) = braille(dots);
            (symbol, foreground, background)
        }
    }
}

/// The character for eight dots, of which some have cells. A character has only one colour, so it
/// takes the median shade of those.
fn braille(dots: &[Shade]) -> (char, Shade) {
    /// Unicode's character with no dots, and the bit that it adds for each dot in reading order.
    const BLANK: u32 = 0x2800;
    const BITS: [u32; 8] = [0x01, 0x08, 0x02, 0x10, 0x04, 0x20, 0x40, 0x80];
    let mut lit: Vec<_> = dots.iter().zip(BITS).filter(|(dot, _)| dot.has_cells()).collect();
    lit.sort_by_key(|(dot, _)| dot.0);
    let code = BLANK + lit.iter().map(|(_, bit)| bit).sum::<u32>();
    let (&median, _) = lit[lit.len() / 2];
    (char::from_u32(code).unwrap_or('?'), median)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fitted_view_has_all_of_any_world_in_any_terminal() {
        for size in ["1", "80x22", "81x23", "65536", "1073741824x3"] {
            for (width, height) in [(80, 22), (3, 2), (0, 0)] {
                let size: Size = size.parse().unwrap();
                let mut view = CharacterView::new(Topology::new(size, Edges::Torus).into());
                view.set_area(Area::new(0, 1, width, height));
                view.fit(&size.rect().into());
                assert!(view.shows(&size.rect().into()), "{size} in {width}x{height}");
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
