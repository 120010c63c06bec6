//! What teralife's own pictures say of themselves, so that one opens as the cells that it shows.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::pattern::{EmbeddedRule, Header, RuleLine};
use crate::rule::Rule;
use crate::util::error::refuse;

const VERSION: u32 = 1;

/// It is stored as JSON, in an iTXt chunk with the keyword [`Mark::KEYWORD`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Mark {
    version: u32,
    /// `None` if the pixels do not tell the cells' states.
    cells: Option<MarkedCells>,
}

/// How to get the cells from the pixels. The names of the fields are part of the format.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct MarkedCells {
    /// The picture's width and height in pixels.
    size: [u32; 2],
    /// The side of a cell, in pixels.
    pixels_a_cell: u32,
    /// Each colour that a cell may have, and its state.
    colours: Vec<([u8; 3], u8)>,
    rule: Option<String>,
    /// The rule's `.rule` file.
    rule_text: Option<String>,
}

impl Mark {
    pub const KEYWORD: &str = "teralife";

    /// For a picture that is shrunk, or is coloured by something other than the cells' states.
    pub const WITHOUT_CELLS: Self = Self { version: VERSION, cells: None };

    /// For a picture of `size` pixels, in which each cell is a square in the colour of its state.
    pub fn of_cells(
        size: [u32; 2],
        pixels_a_cell: u32,
        colours: Vec<([u8; 3], u8)>,
        rule: Rule,
    ) -> Self {
        // A picture does not say what its background was, which birth on zero would need.
        let rule = Some(rule).filter(|rule| !rule.births_on_zero());
        let cells = MarkedCells {
            size,
            pixels_a_cell,
            colours,
            rule: rule.map(|rule| rule.to_string()),
            rule_text: rule.and_then(|rule| rule.file_text()).as_deref().map(String::from),
        };
        Self { version: VERSION, cells: Some(cells) }
    }

    pub(super) fn parse(text: &str) -> Result<Self> {
        match serde_json::from_str::<Self>(text) {
            Ok(mark) if mark.version <= VERSION => Ok(mark),
            _ => refuse!("the picture's mark is damaged, or is from a newer teralife"),
        }
    }

    /// The header and the states, in reading order, of a picture of this size. `colour_at` takes a
    /// pixel's column and row.
    pub(super) fn read(
        self,
        size: [u32; 2],
        colour_at: impl Fn(u32, u32) -> Option<[u8; 3]>,
    ) -> Result<(Header, Vec<u8>)> {
        let Some(cells) = self.cells else {
            refuse!(
                "teralife drew this picture from afar, or in colours that are not the cells' states, \
                 so it does not hold the cells; open a pattern file of that world"
            )
        };
        if size != cells.size || !(1..=size[0].min(size[1])).contains(&cells.pixels_a_cell) {
            refuse!("teralife drew this picture at another size, so it no longer holds the cells");
        }
        let states_by_colour = cells.states_by_colour();
        let [across, down] = size.map(|pixels| pixels / cells.pixels_a_cell);
        // Any grid lines are along a cell's top and left, so its last pixel is never one.
        let last_pixel = |cell: u32| (cell + 1) * cells.pixels_a_cell - 1;
        let mut states = Vec::with_capacity(across as usize * down as usize);
        let pixels =
            (0..down).flat_map(|y| (0..across).map(move |x| (last_pixel(x), last_pixel(y))));
        for (x, y) in pixels {
            match colour_at(x, y).and_then(|colour| states_by_colour.get(&colour)) {
                Some(&Some(state)) => states.push(state),
                Some(None) => refuse!(
                    "the colour of pixel ({x}, {y}) is that of several states, so the picture does not hold the cells"
                ),
                None => refuse!("pixel ({x}, {y}) has a colour that teralife did not give it"),
            }
        }
        let header = Header {
            frame: [across.into(), down.into()],
            rule: cells.rule.map(|text| RuleLine { text, place: "its mark".into() }),
            embedded_rule: cells.rule_text.map(|text| EmbeddedRule { text, first_line: 1 }),
            ..Header::default()
        };
        Ok((header, states))
    }
}

impl MarkedCells {
    /// The state of each colour. A colour that several states share has none.
    fn states_by_colour(&self) -> BTreeMap<[u8; 3], Option<u8>> {
        let mut states = BTreeMap::new();
        for &(colour, state) in &self.colours {
            let known = states.entry(colour).or_insert(Some(state));
            *known = known.filter(|&known| known == state);
        }
        states
    }
}
