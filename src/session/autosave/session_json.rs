//! A session's past as an autosave stores it: its timeline, and its steps to undo and redo.
//!
//! Keyframes and the graph of the population are left out, since they can be made again. The names
//! of the fields and variants here are part of the format.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::edits_json::{ClipJson, ClipReader, ClipWriter, EntryJson, TreeJson, damaged};
use crate::Result;
use crate::grid::{Fill, Rect, Size};
use crate::pattern::Metadata;
use crate::session::edit_log::{EditLog, Moment, Tail};
use crate::session::population_series::PopulationSeries;
use crate::session::state::Session;
use crate::session::timeline::StoredTimeline;
use crate::session::undo_step::{Replaced, UndoStep};
use crate::simulation::{Content, OwnFile, Start};
use crate::util::count::JsonCount;

#[derive(Serialize, Deserialize)]
pub struct SessionJson {
    file: Option<OwnFile>,
    /// The generation that was last saved, or else opened.
    saved_generation: JsonCount,
    /// How many `.tlife` files follow.
    pub starts: usize,
    /// Each distinct name, author and comments. The first is the present one.
    metadata: Vec<Metadata>,
    clips: Vec<ClipJson>,
    #[serde(default)]
    trees: Vec<TreeJson>,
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

/// An [`UndoStep`] as it is stored.
#[derive(Serialize, Deserialize)]
struct StepJson {
    generation: JsonCount,
    selection: Option<Rect>,
    /// An index into the session's list of metadata.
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
pub enum StartToWrite {
    /// Only the header is written, since the JSON says how to make a soup's cells.
    Soup(Start),
    /// The cells are those of this timeline's present, which is its first moment.
    Replayed(StoredTimeline),
}

impl SessionJson {
    /// A session's past, and the starts that it refers to.
    pub fn of(session: &Session) -> Result<(Self, Vec<StartToWrite>)> {
        let mut writer =
            SessionWriter { metadata: vec![session.metadata.clone()], ..SessionWriter::default() };
        let start = session.simulation().start();
        let log = &session.timeline.log;
        let present = session.timeline.present();
        // At the first moment, the autosave's own world is the start, which is not written twice.
        let timeline = if present == first_moment(start) {
            writer.timeline_without_start(log, &present)?
        } else {
            writer.timeline(start, log, &present)?
        };
        let undo = writer.steps(&session.undo)?;
        let redo = writer.steps(&session.redo)?;
        let json = Self {
            // JSON has no form for a path that is not Unicode.
            file: session.file().filter(|file| file.path.to_str().is_some()).cloned(),
            saved_generation: JsonCount(session.last_save.generation.clone()),
            starts: writer.starts.len(),
            metadata: writer.metadata.into_iter().map(Arc::unwrap_or_clone).collect(),
            clips: writer.clips.clips,
            trees: writer.clips.trees,
            selection: session.selection,
            timeline,
            undo,
            redo,
        };
        Ok((json, writer.starts))
    }

    /// Gives this past to a new session of the autosave's own world.
    pub fn restore(self, session: &mut Session, starts: Vec<Start>) -> Result<()> {
        let reader = SessionReader {
            own_start: session.simulation().start().clone(),
            starts,
            metadata: self.metadata.into_iter().map(Arc::new).collect(),
            clips: ClipReader::new(self.clips, self.trees)?,
            keyframe_budget: session.timeline.log.keyframe_budget,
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

/// Converts timelines and undo steps to JSON, and gathers what that refers to by index.
#[derive(Default)]
struct SessionWriter {
    starts: Vec<StartToWrite>,
    metadata: Vec<Arc<Metadata>>,
    clips: ClipWriter,
}

impl SessionWriter {
    fn timeline(&mut self, start: &Start, log: &EditLog, present: &Moment) -> Result<TimelineJson> {
        let mut json = self.timeline_without_start(log, present)?;
        json.start = Some(self.starts.len());
        if let Content::Soup { size, fill, seed } = start.content {
            let fill = match fill {
                Fill::Density(density) => FillJson::Density(density.to_string()),
                Fill::Cells(count) => FillJson::Cells(count),
            };
            json.soup = Some(SoupJson { width: size.width(), height: size.height(), fill, seed });
            self.starts.push(StartToWrite::Soup(start.clone()));
        } else {
            let at_the_start = StoredTimeline::of_moment(start, log, first_moment(start));
            self.starts.push(StartToWrite::Replayed(at_the_start));
        }
        Ok(json)
    }

    fn timeline_without_start(&mut self, log: &EditLog, present: &Moment) -> Result<TimelineJson> {
        Ok(TimelineJson {
            start: None,
            soup: None,
            log: self.clips.log(&log.entries)?,
            present: present.into(),
            furthest: JsonCount(log.furthest.clone()),
        })
    }

    fn steps(&mut self, steps: &[UndoStep]) -> Result<Vec<StepJson>> {
        steps.iter().map(|step| self.step(step)).collect()
    }

    fn step(&mut self, step: &UndoStep) -> Result<StepJson> {
        let replaced =
            step.replaced.as_ref().map(|replaced| self.replaced(replaced)).transpose()?;
        Ok(StepJson {
            generation: JsonCount(step.generation.clone()),
            selection: step.selection,
            metadata: self.index_of_metadata(&step.metadata),
            replaced,
        })
    }

    fn replaced(&mut self, replaced: &Replaced) -> Result<ReplacedJson> {
        Ok(match replaced {
            Replaced::Tail(tail) => ReplacedJson::Tail {
                from: (&tail.from).into(),
                log: self.clips.log(&tail.entries)?,
                furthest: JsonCount(tail.furthest.clone()),
            },
            Replaced::Timeline(stored, _) => ReplacedJson::Timeline(self.timeline(
                &stored.start,
                &stored.log,
                &stored.present,
            )?),
        })
    }

    /// Most steps share their metadata with others, so it is listed only if it is new.
    fn index_of_metadata(&mut self, metadata: &Arc<Metadata>) -> usize {
        if let Some(index) = self.metadata.iter().position(|known| Arc::ptr_eq(known, metadata)) {
            return index;
        }
        self.metadata.push(metadata.clone());
        self.metadata.len() - 1
    }
}

/// Converts timelines and undo steps from JSON, given what that refers to by index.
struct SessionReader {
    /// The autosave's own world.
    own_start: Start,
    starts: Vec<Start>,
    metadata: Vec<Arc<Metadata>>,
    clips: ClipReader,
    /// The bytes that each timeline's keyframes may take.
    keyframe_budget: u64,
}

impl SessionReader {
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
        let mut log = EditLog::new(json.furthest.0, self.keyframe_budget);
        log.entries = self.clips.log(json.log)?;
        Ok(StoredTimeline { start, log, present: json.present.into() })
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
