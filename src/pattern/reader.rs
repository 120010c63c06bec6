//! Reads a pattern in whichever format it has: once to measure it, and again to place it.

use std::io::BufReader;
use std::sync::{Arc, Mutex, PoisonError};

use super::canvas::LiveCells;
use super::picture::{self, Picture};
use super::text::TextReader;
use super::tree_canvas::TreeCanvas;
use super::{
    Canvas, Ending, Format, Header, Measure, Metadata, RuleLine, Source, Syntax, apgcode, detect,
    life105, life106, macrocell, mcell, plaintext, printed, rle, table,
};
use crate::grid::quadtree::{LeafCanvas, Quadtree};
use crate::grid::{BigPoint, Point, Rect};
use crate::rule::{Grid, Rule, RuleFinder, RuleText};
use crate::util::format;
use crate::util::remedy::Remedy;
use crate::{Count, Error, Result};

/// The most pixels in a picture that is a file.
const MAX_FILE_PIXELS: u64 = 1 << 26;
/// The most in one that is given as bytes, such as a visitor's.
const MAX_MEMORY_PIXELS: u64 = 1 << 24;

/// A file that has been read once and validated.
#[derive(Clone, Debug)]
pub struct Pattern {
    source: Source,
    header: Header,
    measure: Measure,
    encoding: PatternEncoding,
    states: StateReading,
    /// The tree that a two-state macrocell file was measured on, until its cells are first wanted.
    /// Reading a giant pattern again could take as long as stepping it.
    measured_tree: Arc<Mutex<Option<Quadtree>>>,
}

#[derive(Clone, Debug)]
enum PatternEncoding {
    /// Text, which is read again each time that its cells are wanted.
    Text(Syntax),
    /// A picture, whose cells are kept.
    Picture(Arc<Picture>),
}

/// How the file's states are read, which depends on the rule.
#[derive(Clone, Copy, Debug)]
struct StateReading {
    /// In an MCell file, a state past this one is read as 1.
    highest_mcell: u8,
    /// The number of the rule's states, on which the meaning of an apgcode's layers depends.
    apgcode: u16,
    /// Whether only the odd states are read, as state 1.
    drops_markings: bool,
}

impl Pattern {
    /// A picture's colours and an apgcode's layers are the states of `rule`, if one is given.
    pub fn open(source: Source, rule: Option<Rule>) -> Result<Self> {
        let max_pixels = if source.is_in_memory() { MAX_MEMORY_PIXELS } else { MAX_FILE_PIXELS };
        let source = source.under(rule.unwrap_or_default())?.unpacked()?;
        // Only a Generations rule has apgcodes of several layers.
        let apgcode = rule.filter(|rule| !rule.is_state_rule()).map_or(2, |rule| rule.states());
        let states = StateReading { highest_mcell: u8::MAX, apgcode, drops_markings: false };
        let mut measure = Measure::default();

        if source.starts_with(picture::MAGIC)? {
            let legend = rule.and_then(|rule| rule.legend());
            let picture = source.with_bytes(|bytes| {
                Picture::read(BufReader::new(bytes), legend.as_deref(), max_pixels)
            })?;
            picture.paint(&mut measure)?;
            let header = picture.header.clone();
            let encoding = PatternEncoding::Picture(picture.into());
            return Ok(Self {
                source,
                header,
                measure,
                encoding,
                states,
                measured_tree: Arc::default(),
            });
        }

        let mut measured_tree = None;
        let (syntax, mut header) = source.scan(|text| {
            let (syntax, mut header) = detect::start(text)?;
            if syntax == Syntax::Format(Format::Macrocell) {
                let tree;
                (measure, tree) =
                    macrocell::read(text, &mut header)?.measure(source.allowance())?;
                measured_tree = (measure.highest_state <= 1).then_some(tree);
            } else {
                read(syntax, text, &mut header, &mut measure, states)?;
            }
            Ok((syntax, header))
        })?;
        if header.metadata.is_truncated() {
            let kept = format::bytes(Metadata::MAX_BYTES as u64);
            header.notes.push(format!("only the first {kept} of its comments are kept"));
        }
        let encoding = PatternEncoding::Text(syntax);
        Ok(Self {
            source,
            header,
            measure,
            encoding,
            states,
            measured_tree: Arc::new(measured_tree.into()),
        })
    }

    fn take_measured_tree(&self) -> Option<Quadtree> {
        self.measured_tree.lock().unwrap_or_else(PoisonError::into_inner).take()
    }

    /// A few lines of macrocell can describe any number of cells, so those are not visited one by one
    /// unless they are wanted on a canvas.
    fn is_macrocell(&self) -> bool {
        matches!(self.encoding, PatternEncoding::Text(Syntax::Format(Format::Macrocell)))
    }

    /// Reads the cells again, in the file's own coordinates.
    pub fn paint(&self, canvas: &mut dyn Canvas) -> Result<()> {
        self.check_near()?;
        drop(self.take_measured_tree());
        let canvas: &mut dyn Canvas =
            if self.states.drops_markings { &mut LiveCells(canvas) } else { canvas };
        if let PatternEncoding::Picture(picture) = &self.encoding {
            return picture.paint(canvas);
        }
        self.source.scan(|text| {
            let (syntax, mut header) = detect::start(text)?;
            read(syntax, text, &mut header, canvas, self.states)
        })
    }

    /// Reads the cells again, onto the plane. `origin` is where the file's (0, 0) lies, which a
    /// macrocell file says itself.
    pub fn tree(&self, layers: usize, origin: &BigPoint) -> Result<Quadtree> {
        if let Some(tree) = self.take_measured_tree().filter(|_| layers == 1) {
            return Ok(tree);
        }
        if self.is_macrocell() {
            return self.source.scan(|text| {
                let (_, mut header) = detect::start(text)?;
                let state_of = |state| if self.states.drops_markings { state % 2 } else { state };
                macrocell::read(text, &mut header)?.quadtree(
                    layers,
                    state_of,
                    self.source.allowance(),
                )
            });
        }
        let mut canvas = TreeCanvas::new(LeafCanvas::new(layers, origin), self.source.allowance());
        self.paint(&mut canvas)?;
        canvas.into_tree().map_err(|error| self.source.add_context(error))
    }

    /// Refuses to make a tree of so many bytes from it, if they are too many.
    pub fn check_memory(&self, bytes: u64) -> Result<()> {
        self.source.allowance().check(bytes).map_err(|error| self.source.add_context(error))
    }

    /// Whether it has cells that only [`Pattern::tree`] can give. It then has no bounds.
    pub fn is_far(&self) -> bool {
        self.measure.is_far
    }

    /// Refuses a pattern that [is far](Pattern::is_far).
    pub fn check_near(&self) -> Result<()> {
        if self.is_far() {
            let cause = Error::Limit("its cells lie past the limit of 2^60 from the centre".into());
            return Err(self.source.add_context(cause).with_remedy(Remedy::Plane));
        }
        Ok(())
    }

    pub fn metadata(&self) -> &Metadata {
        &self.header.metadata
    }

    pub fn ending(&self) -> Ending {
        self.header.ending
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
    pub fn bounds(&self) -> Option<Rect> {
        if self.states.drops_markings { self.measure.odd_bounds } else { self.measure.bounds }
    }

    /// The rectangle from the file's (0, 0) that it declares, or that its cells need if that is
    /// more.
    pub fn frame(&self) -> Rect {
        let [width, height] = self.header.frame;
        Rect::new(Point::default(), width.max(1), height.max(1)).including(self.measure.bounds)
    }

    /// Adds the places in which this file's rule may be to a finder's.
    pub fn finder(&self, finder: RuleFinder) -> RuleFinder {
        self.source.finder(finder, self.header.embedded_rule.as_ref())
    }

    /// The file's rule, if it has one.
    pub fn rule(&self, finder: &RuleFinder) -> Result<Option<Rule>> {
        let Some(line) = &self.header.rule else { return Ok(None) };
        RuleText::rule_in(&line.text, finder).map(Some).map_err(|error| self.error_at(line, error))
    }

    /// The grid in the suffix of the file's rule, if it has one.
    pub fn grid(&self) -> Result<Option<Grid>> {
        let Some(line) = &self.header.rule else { return Ok(None) };
        RuleText::grid_in(&line.text).map_err(|error| self.error_at(line, error))
    }

    fn error_at(&self, line: &RuleLine, error: Error) -> Error {
        self.source.add_context(Error::Input(format!("{}: {error}", line.place)))
    }

    /// From now on a History or Super file has only its live cells, as state 1.
    pub fn drop_markings(&mut self) {
        self.states.drops_markings = true;
    }

    /// Refuses the file, at the first such cell, if it has a state that the rule lacks. In an MCell
    /// file such a cell becomes state 1.
    pub fn fit_states(&mut self, rule: Rule) -> Result<()> {
        self.states.highest_mcell = (rule.states() - 1) as u8;
        if u16::from(self.measure.highest_state) < rule.states() {
            return Ok(());
        }
        if self.is_macrocell() {
            let checked = rule.check_has_state(self.measure.highest_state);
            return checked.map_err(|error| self.source.add_context(error));
        }
        // Reading it again finds the line and column of the first such cell.
        self.paint(&mut StateCheck(rule))
    }
}

/// A canvas that keeps nothing, and refuses any state that its rule lacks.
struct StateCheck(Rule);

impl Canvas for StateCheck {
    fn put(&mut self, at: Point, _: u64, state: u8) -> Result<()> {
        self.run(at, 1, state)
    }

    fn run(&mut self, _: Point, _: i64, state: u8) -> Result<()> {
        self.0.check_has_state(state)
    }
}

/// Reads the text from where [`detect::start`] left it.
fn read(
    syntax: Syntax,
    text: &mut TextReader,
    header: &mut Header,
    canvas: &mut dyn Canvas,
    states: StateReading,
) -> Result<()> {
    let format = match syntax {
        Syntax::Printed => return printed::read(text, header, canvas),
        Syntax::Table => return table::read(text, header, canvas),
        Syntax::MCell => return mcell::read(text, header, canvas, states.highest_mcell),
        Syntax::Format(format) => format,
    };
    match format {
        Format::Rle => rle::read(text, header, canvas),
        Format::Plaintext => plaintext::read(text, header, canvas),
        Format::Life105 => life105::read(text, header, canvas),
        Format::Life106 => life106::read(text, header, canvas),
        Format::Macrocell => macrocell::read(text, header)?.paint(canvas),
        Format::Apgcode => apgcode::read(text, header, canvas, states.apgcode),
    }
}
