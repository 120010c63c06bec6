//! Which cells each character shows, and as what.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect as Area};

use super::colours;
use crate::grid::{Blocks, Point, Rect, Size};
use crate::view::palette::Shade;

/// A view of a world. Zoom 0 is letters, 1 half blocks, 2 braille, and each after that braille with
/// twice as many cells along a dot.
#[derive(Clone, Copy, Debug)]
pub struct CharacterView {
    size: Size,
    area: Area,
    middle: Point,
    zoom: u32,
}

impl CharacterView {
    pub fn new(size: Size) -> Self {
        Self { size, area: Area::new(0, 0, 1, 1), middle: Point::default(), zoom: 0 }
    }

    pub fn occupy(&mut self, area: Area) {
        self.area = Area { width: area.width.max(1), height: area.height.max(1), ..area };
    }

    /// Dots across and down a character.
    fn dots(&self) -> [u32; 2] {
        [[1, 1], [1, 2], [2, 4]][self.zoom.min(2) as usize]
    }

    fn side(&self) -> u32 {
        1 << self.zoom.saturating_sub(2)
    }

    /// Cells across and down a character.
    pub fn cells_a_character(&self) -> [i64; 2] {
        self.dots().map(|dots| i64::from(dots) * i64::from(self.side()))
    }

    /// A block for each dot. They are fixed to the grid, so panning makes nothing shimmer.
    pub fn blocks(&self) -> Blocks {
        let ([across, down], grid) = (self.dots(), self.size.rect());
        let [width, height] = self.cells_a_character();
        let start = |middle: i64, edge: i64, characters: u16, cells: i64| {
            edge + (middle - edge - i64::from(characters) * cells / 2 + cells / 2).div_euclid(cells)
                * cells
        };
        Blocks {
            corner: Point {
                x: start(self.middle.x, grid.left, self.area.width, width),
                y: start(self.middle.y, grid.top, self.area.height, height),
            },
            side: self.side(),
            across: across * u32::from(self.area.width),
            down: down * u32::from(self.area.height),
        }
    }

    fn shows(&self, rect: Rect) -> bool {
        self.blocks().rect().intersection(rect) == Some(rect)
    }

    /// The closest view that has all of a rectangle.
    pub fn fit(&mut self, rect: Rect) {
        (self.middle, self.zoom) = (rect.middle(), 0);
        while !self.shows(rect) && self.side() < Size::MAX_SIDE {
            self.zoom += 1;
        }
    }

    /// The first cell of a character.
    pub fn cell_at(&self, at: Position) -> Point {
        let (corner, [width, height]) = (self.blocks().corner, self.cells_a_character());
        Point {
            x: corner.x + (i64::from(at.x) - i64::from(self.area.x)) * width,
            y: corner.y + (i64::from(at.y) - i64::from(self.area.y)) * height,
        }
    }

    /// Moves the view by characters. Its middle stays on the grid.
    pub fn pan(&mut self, [right, down]: [i64; 2]) {
        let [width, height] = self.cells_a_character();
        self.shift(right * width, down * height);
    }

    fn shift(&mut self, right: i64, down: i64) {
        let grid = self.size.rect();
        self.middle.x = (self.middle.x + right).clamp(grid.left, grid.right() - 1);
        self.middle.y = (self.middle.y + down).clamp(grid.top, grid.bottom() - 1);
    }

    /// One step in or out, about a character or else the middle. It stops once the world would fit.
    pub fn zoom(&mut self, closer: bool, about: Option<Position>) {
        let before = about.map(|at| self.cell_at(at));
        let mut whole = *self;
        whole.fit(self.size.rect());
        self.zoom = if closer {
            self.zoom.saturating_sub(1)
        } else {
            (self.zoom + 1).min(whole.zoom.max(2))
        };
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
            let (symbol, ink, paper) = character(&Vec::from_iter((0..across * down).map(dot)));
            buffer[at].set_char(symbol).set_fg(colours::of(ink)).set_bg(colours::of(paper));
        }
    }
}

/// The character for some dots in reading order, with its ink and its paper.
fn character(dots: &[Shade]) -> (char, Shade, Shade) {
    let is_outside = dots.iter().all(|&dot| dot == Shade::OUTSIDE);
    let paper = if is_outside { Shade::OUTSIDE } else { Shade::DEAD };
    match *dots {
        _ if !dots.iter().any(|dot| dot.has_cells()) => (' ', paper, paper),
        [cell] => (if cell.is_dying() { '·' } else { 'O' }, cell, paper),
        [upper, lower] if upper == lower => ('█', upper, paper),
        [upper, lower] if upper.has_cells() => ('▀', upper, lower),
        [upper, lower] => ('▄', lower, upper),
        _ => {
            const BRAILLE: [u32; 8] = [0x01, 0x08, 0x02, 0x10, 0x04, 0x20, 0x40, 0x80];
            let mut lit: Vec<_> =
                dots.iter().zip(BRAILLE).filter(|(dot, _)| dot.has_cells()).collect();
            lit.sort_by_key(|(dot, _)| dot.0);
            let code = 0x2800 + lit.iter().map(|(_, bit)| bit).sum::<u32>();
            (char::from_u32(code).unwrap_or('?'), *lit[lit.len() / 2].0, paper)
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
