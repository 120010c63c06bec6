//! A session's past as an autosave stores it: its timeline, and its steps to undo and redo.
//!
//! Keyframes and the graph of the population are left out, since they can be made again.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::edits::{ClipJson, ClipReader, ClipWriter, EntryJson, damaged};
use crate::Result;
use crate::grid::{Fill, Rect, Size};
use crate::pattern::Metadata;
use crate::session::history::{History, Moment, Tail};
use crate::session::timeline::StoredTimeline;
use crate::session::undo::{Replaced, UndoStep};
use crate::session::{PopulationSeries, Session};
use crate::simulation::{Content, OwnFile, Start};
use crate::util::count::JsonCount;

#[derive(Serialize, Deserialize)]
pub struct HistoryJson {
    file: Option<OwnFile>,
    /// The generation that was last saved, or else opened.
    saved_generation: JsonCount,
    /// How many `.tlife` files follow.
    pub starts: usize,
    /// Each distinct name, author and comments. The first is the present one.
    metadata: Vec<Metadata>,
    clips: Vec<ClipJson>,
    selection: Option<Rect>,
    timeline: TimelineJson,
    undo: Vec<StepJson>,
    redo: Vec<StepJson>,
}

#[derive(Serialize, Deserialize)]
struct TimelineJson {
    /// An index into the `.tlife` files that follow. `None` if the autosave's own world is the start.
    start: Option<usize>,
    /// If the start is a soup, its file has no cells, and this says how to make them.
    soup: Option<SoupJson>,
    log: Vec<EntryJson>,
    present: MomentJson,
    furthest: JsonCount,
}

#[derive(Serialize, Deserialize)]
struct SoupJson {
    width: u32,
    height: u32,
    fill: FillJson,
    seed: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum FillJson {
    /// As text, which gives back the very same number.
    Density(String),
    Cells(u64),
}

#[derive(Serialize, Deserialize)]
struct MomentJson {
    generation: JsonCount,
    edits: usize,
}

/// As [`UndoStep`].
#[derive(Serialize, Deserialize)]
struct StepJson {
    generation: JsonCount,
    selection: Option<Rect>,
    /// An index into the list of those.
    metadata: usize,
    replaced: Option<ReplacedJson>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum ReplacedJson {
    Tail { from: MomentJson, log: Vec<EntryJson>, furthest: JsonCount },
    Timeline(TimelineJson),
}

/// A start that is to be written after the JSON.
pub enum StartCells {
    /// A soup.
    NotNeeded(Start),
    /// The present of this timeline.
    Of(StoredTimeline),
}

impl HistoryJson {
    /// A session's history, and the starts that it refers to.
    pub fn of(session: &Session) -> Result<(Self, Vec<StartCells>)> {
        let mut writer = Writer { metadata: vec![session.metadata.clone()], ..Writer::default() };
        let (start, present) = (session.simulation().start(), session.timeline.present());
        let history = &session.timeline.history;
        let timeline = match present == first_moment(start) {
            true => writer.timeline_without_start(history, &present)?,
            false => writer.timeline(start, history, &present)?,
        };
        let (undo, redo) = (writer.steps(&session.undo)?, writer.steps(&session.redo)?);
        let json = Self {
            // JSON has no form for a path that is not Unicode.
            file: session.file().filter(|file| file.path.to_str().is_some()).cloned(),
            saved_generation: JsonCount(session.last_save.generation.clone()),
            starts: writer.starts.len(),
            metadata: writer.metadata.into_iter().map(Arc::unwrap_or_clone).collect(),
            clips: writer.clips.clips,
            selection: session.selection,
            timeline,
            undo,
            redo,
        };
        Ok((json, writer.starts))
    }

    /// Gives this past to a new session of the autosave's own world.
    pub fn restore(self, session: &mut Session, starts: Vec<Start>) -> Result<()> {
        let reader = Reader {
            own_start: session.simulation().start().clone(),
            starts,
            metadata: self.metadata.into_iter().map(Arc::new).collect(),
            clips: ClipReader::new(self.clips)?,
            budget: session.timeline.history.budget,
        };
        let mut timeline = reader.timeline(self.timeline)?;
        timeline.start.file = self.file;
        timeline.start.notes.clone_from(&reader.own_start.notes);
        session.timeline.take_past(timeline);
        session.use_metadata(reader.metadata(0)?);
        session.selection = self.selection;
        session.undo = reader.steps(self.undo)?;
        session.redo = reader.steps(self.redo)?;
        session.last_save.generation = self.saved_generation.0;
        Ok(())
    }
}

fn first_moment(start: &Start) -> Moment {
    Moment { generation: start.header.generation.clone(), edits: 0 }
}

impl From<&Moment> for MomentJson {
    fn from(moment: &Moment) -> Self {
        Self { generation: JsonCount(moment.generation.clone()), edits: moment.edits }
    }
}

impl From<MomentJson> for Moment {
    fn from(json: MomentJson) -> Self {
        Self { generation: json.generation.0, edits: json.edits }
    }
}

/// Gathers what the JSON refers to by index.
#[derive(Default)]
struct Writer {
    starts: Vec<StartCells>,
    metadata: Vec<Arc<Metadata>>,
    clips: ClipWriter,
}

impl Writer {
    fn timeline(
        &mut self,
        start: &Start,
        history: &History,
        present: &Moment,
    ) -> Result<TimelineJson> {
        let mut json = self.timeline_without_start(history, present)?;
        json.start = Some(self.starts.len());
        if let Content::Soup { size, fill, seed } = start.content {
            let fill = match fill {
                Fill::Density(density) => FillJson::Density(density.to_string()),
                Fill::Cells(count) => FillJson::Cells(count),
            };
            json.soup = Some(SoupJson { width: size.width(), height: size.height(), fill, seed });
            self.starts.push(StartCells::NotNeeded(start.clone()));
        } else {
            self.starts.push(StartCells::Of(StoredTimeline::of_moment(
                start,
                history,
                first_moment(start),
            )));
        }
        Ok(json)
    }

    fn timeline_without_start(
        &mut self,
        history: &History,
        present: &Moment,
    ) -> Result<TimelineJson> {
        Ok(TimelineJson {
            start: None,
            soup: None,
            log: self.clips.log(&history.log)?,
            present: present.into(),
            furthest: JsonCount(history.furthest.clone()),
        })
    }

    fn steps(&mut self, steps: &[UndoStep]) -> Result<Vec<StepJson>> {
        steps.iter().map(|step| self.step(step)).collect()
    }

    fn step(&mut self, step: &UndoStep) -> Result<StepJson> {
        let replaced =
            match &step.replaced {
                None => None,
                Some(Replaced::Tail(tail)) => Some(ReplacedJson::Tail {
                    from: (&tail.from).into(),
                    log: self.clips.log(&tail.entries)?,
                    furthest: JsonCount(tail.furthest.clone()),
                }),
                Some(Replaced::Timeline(stored, _)) => Some(ReplacedJson::Timeline(
                    self.timeline(&stored.start, &stored.history, &stored.present)?,
                )),
            };
        let known = self.metadata.iter().position(|known| Arc::ptr_eq(known, &step.metadata));
        let metadata = known.unwrap_or_else(|| {
            self.metadata.push(step.metadata.clone());
            self.metadata.len() - 1
        });
        Ok(StepJson {
            generation: JsonCount(step.generation.clone()),
            selection: step.selection,
            metadata,
            replaced,
        })
    }
}

/// What the JSON refers to by index.
struct Reader {
    /// The autosave's own world.
    own_start: Start,
    starts: Vec<Start>,
    metadata: Vec<Arc<Metadata>>,
    clips: ClipReader,
    /// The bytes that each timeline's keyframes may take.
    budget: u64,
}

impl Reader {
    fn metadata(&self, index: usize) -> Result<Arc<Metadata>> {
        self.metadata.get(index).cloned().ok_or_else(damaged)
    }

    fn timeline(&self, json: TimelineJson) -> Result<StoredTimeline> {
        let mut start = match json.start {
            Some(index) => self.starts.get(index).cloned().ok_or_else(damaged)?,
            None => self.own_start.clone(),
        };
        if let Some(SoupJson { width, height, fill, seed }) = json.soup {
            let fill = match fill {
                FillJson::Density(text) => Fill::Density(text.parse().map_err(|_| damaged())?),
                FillJson::Cells(count) => Fill::Cells(count),
            };
            start.content = Content::Soup { size: Size::new(width, height)?, fill, seed };
        }
        let mut history = History::new(json.furthest.0, self.budget);
        history.log = self.clips.log(json.log)?;
        Ok(StoredTimeline { start, history, present: json.present.into() })
    }

    fn steps(&self, steps: Vec<StepJson>) -> Result<Vec<UndoStep>> {
        steps.into_iter().map(|step| self.step(step)).collect()
    }

    fn step(&self, step: StepJson) -> Result<UndoStep> {
        let replaced = match step.replaced {
            None => None,
            Some(ReplacedJson::Tail { from, log, furthest }) => Some(Replaced::Tail(Tail {
                from: from.into(),
                entries: self.clips.log(log)?,
                furthest: furthest.0,
            })),
            Some(ReplacedJson::Timeline(timeline)) => Some(Replaced::Timeline(
                self.timeline(timeline)?.into(),
                PopulationSeries::default(),
            )),
        };
        let metadata = self.metadata(step.metadata)?;
        Ok(UndoStep {
            generation: step.generation.0,
            selection: step.selection,
            metadata,
            replaced,
        })
    }
}
