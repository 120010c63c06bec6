//! Reads a pattern in whichever format it has: once to measure it, and again to place it.

use super::text::Text;
use super::tree_canvas::TreeCanvas;
use super::{
    Canvas, Format, Header, Measure, Metadata, RuleLine, Source, Syntax, apgcode, board, detect,
    life105, life106, macrocell, plaintext, rle,
};
use crate::grid::quadtree::{LeafCanvas, Quadtree};
use crate::grid::{BigPoint, Point, Rect};
use crate::rule::{Dialect, Grid, Rule, RuleText};
use crate::util::error::refuse;
use crate::util::remedy::Remedy;
use crate::{Count, Error, Result};

/// A file that has been read once and validated.
#[derive(Clone, Debug)]
pub struct Pattern {
    source: Source,
    header: Header,
    measure: Measure,
}

impl Pattern {
    pub fn open(source: Source) -> Result<Self> {
        let mut measure = Measure::default();
        let header = source.scan(|text| {
            let (syntax, mut header) = detect::start(text)?;
            match syntax {
                // A few lines can describe any number of cells, so the tree is not expanded.
                Syntax::Format(Format::Macrocell) => {
                    measure = macrocell::Tree::read(text, &mut header)?.measure()
                }
                _ => read(syntax, text, &mut header, &mut measure)?,
            }
            if header.metadata.is_truncated() {
                let kept = crate::util::format::bytes(Metadata::MAX_BYTES as u64);
                header.notes.push(format!("only the first {kept} of its comments are kept"));
            }
            Ok(header)
        })?;
        Ok(Self { source, header, measure })
    }

    /// Reads the cells again, in the file's own coordinates.
    pub fn paint(&self, canvas: &mut dyn Canvas) -> Result<()> {
        self.check_near()?;
        self.source.scan(|text| {
            let (syntax, mut header) = detect::start(text)?;
            read(syntax, text, &mut header, canvas)
        })
    }

    /// Reads the cells again, onto the plane. `origin` is where the file's (0, 0) lies, which a
    /// macrocell file says itself.
    pub fn tree(&self, planes: usize, dialect: Dialect, origin: &BigPoint) -> Result<Quadtree> {
        self.source.scan(|text| {
            let (syntax, mut header) = detect::start(text)?;
            if syntax == Syntax::Format(Format::Macrocell) {
                return Ok(macrocell::Tree::read(text, &mut header)?
                    .quadtree(planes, |state| dialect.state(state)));
            }
            let mut canvas = TreeCanvas::new(LeafCanvas::new(planes, origin), dialect);
            read(syntax, text, &mut header, &mut canvas).map(|()| canvas.leaves.into_tree())
        })
    }

    /// Refuses cells that only [`Pattern::tree`] can give.
    pub fn check_near(&self) -> Result<()> {
        if self.measure.is_far {
            let cause = Error::Limit("its cells lie past the limit of 2^60 from the centre".into());
            return Err(self.source.add_context(cause).with_remedy(Remedy::Plane));
        }
        Ok(())
    }

    pub fn metadata(&self) -> &Metadata {
        &self.header.metadata
    }

    /// What the reader had to assume or skip.
    pub fn notes(&self) -> &[String] {
        &self.header.notes
    }

    pub fn generation(&self) -> &Count {
        &self.header.generation
    }

    /// Where on the grid the file's (0, 0) lies, if it says.
    pub fn origin(&self) -> Option<&BigPoint> {
        self.header.origin.as_ref()
    }

    /// The smallest rectangle around the cells, in the file's own coordinates.
    pub fn bounds(&self, dialect: Dialect) -> Option<Rect> {
        self.measure.bounds[usize::from(dialect == Dialect::Annotated)]
    }

    /// The rectangle from the file's (0, 0) that it declares, or that its cells need if that is
    /// more.
    pub fn frame(&self) -> Rect {
        let [width, height] = self.header.frame;
        Rect::new(Point::default(), width.max(1), height.max(1)).including(self.measure.bounds[0])
    }

    /// The file's rule, if it has one.
    pub fn rule(&self) -> Result<Option<(Rule, Dialect)>> {
        let halves =
            |line: &RuleLine| RuleText::halves(&line.text).0.map_err(|error| self.at(line, error));
        self.header.rule.as_ref().map(halves).transpose()
    }

    /// The grid in the suffix of the file's rule, if it has one.
    pub fn grid(&self) -> Result<Option<Grid>> {
        let halves =
            |line: &RuleLine| RuleText::halves(&line.text).1.map_err(|error| self.at(line, error));
        self.header.rule.as_ref().map_or(Ok(None), halves)
    }

    fn at(&self, line: &RuleLine, error: Error) -> Error {
        self.source.add_context(Error::Input(format!("{}: {error}", line.place)))
    }

    /// Refuses the file, at the first such cell, if it has a state that the rule lacks.
    pub fn check_states(&self, rule: Rule) -> Result<()> {
        if u16::from(self.measure.highest_state) < rule.states() {
            return Ok(());
        }
        self.source.scan(|text| {
            let (syntax, mut header) = detect::start(text)?;
            let mut check = StateCheck(rule);
            match syntax {
                Syntax::Format(Format::Macrocell) => {
                    check.put(Point::default(), 1, self.measure.highest_state)
                }
                _ => read(syntax, text, &mut header, &mut check),
            }
        })
    }
}

struct StateCheck(Rule);

impl Canvas for StateCheck {
    fn put(&mut self, at: Point, _: u64, state: u8) -> Result<()> {
        self.run(at, 1, state)
    }

    fn run(&mut self, _: Point, _: i64, state: u8) -> Result<()> {
        let (rule, highest) = (self.0, self.0.states() - 1);
        if u16::from(state) > highest {
            refuse!(PatternsOwnRule => "a cell is in state {state}, and {rule} has only states 0 to {highest}");
        }
        Ok(())
    }
}

fn read(
    syntax: Syntax,
    text: &mut Text,
    header: &mut Header,
    canvas: &mut dyn Canvas,
) -> Result<()> {
    let format = match syntax {
        Syntax::Printed => return board::read_printed(text, header, canvas),
        Syntax::Table => return board::read_table(text, header, canvas),
        Syntax::Format(format) => format,
    };
    match format {
        Format::Rle => rle::read(text, header, canvas),
        Format::Plaintext => plaintext::read(text, header, canvas),
        Format::Life105 => life105::read(text, header, canvas),
        Format::Life106 => life106::read(text, header, canvas),
        Format::Macrocell => macrocell::Tree::read(text, header)?.paint(canvas),
        Format::Apgcode => apgcode::read(text, header, canvas),
    }
}
