//! Small pictures of patterns, which are made on a thread of their own.

use std::collections::HashMap;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use egui::{ColorImage, Context, TextureHandle, TextureOptions};

use crate::Result;
use crate::engine::EngineSelector;
use crate::pattern::Metadata;
use crate::rule::RuleAccess;
use crate::simulation::{Setup, Simulation};
use crate::util::error::{catch_panic, refuse};
use crate::util::format;
use crate::view::palette::Palette;
use crate::view::picture::PictureSpec;
use crate::window::life_ui::pattern_name::PatternName;
use crate::window::theme::colour;
use crate::window::worker::Waker;

/// The largest file, and the largest grid, that get a picture.
const MAX_BYTES: u64 = 4 << 20;
const MAX_CELLS: u64 = 1 << 26;
/// The longer side of a picture, in pixels.
const SIDE: u32 = 136;
/// A description has at most so many lines, of so many characters.
const MAX_LINES: usize = 8;
const MAX_LINE_LENGTH: usize = 200;

pub struct Thumbnail {
    /// `None` if there is no picture. The description then says why.
    pub texture: Option<TextureHandle>,
    pub rule: String,
    /// The pattern's name, its author and its first comments.
    pub description: String,
}

/// The thumbnails that have been made, and not collected yet.
type Finished = Mutex<Vec<(PatternName, Thumbnail)>>;

/// The thumbnails of one browser. Their thread ends soon after this is dropped.
pub struct Thumbnails {
    /// Every thumbnail that has been asked for. It is `None` until it has been collected.
    known: HashMap<PatternName, Option<Thumbnail>>,
    requests: Sender<PatternName>,
    finished: Arc<Finished>,
}

impl Thumbnails {
    pub fn new(context: Context, palette: Palette, rule_access: RuleAccess, waker: Waker) -> Self {
        let (requests, received) = mpsc::channel();
        let finished = Arc::default();
        let outbox = Arc::downgrade(&finished);
        let maker = ThumbnailMaker { context, palette, rule_access };
        std::thread::spawn(move || maker.serve(&received, &outbox, &waker));
        Self { known: HashMap::new(), requests, finished }
    }

    /// Whether there are thumbnails to collect.
    pub fn has_updates(&self) -> bool {
        self.finished.lock().is_ok_and(|finished| !finished.is_empty())
    }

    /// Takes in the thumbnails that have been made since the last call.
    pub fn collect(&mut self) {
        let mut finished = self.finished.lock().unwrap_or_else(PoisonError::into_inner);
        self.known.extend(finished.drain(..).map(|(name, thumbnail)| (name, Some(thumbnail))));
    }

    /// A pattern's thumbnail, if it has been collected. The first call asks for it to be made.
    pub fn get_or_request(&mut self, name: &PatternName) -> Option<&Thumbnail> {
        let entry = self.known.entry(name.clone()).or_insert_with(|| {
            let _ = self.requests.send(name.clone());
            None
        });
        entry.as_ref()
    }
}

struct ThumbnailMaker {
    context: Context,
    palette: Palette,
    rule_access: RuleAccess,
}

impl ThumbnailMaker {
    /// Makes what is asked for, until the browser is closed.
    fn serve(&self, requests: &Receiver<PatternName>, outbox: &Weak<Finished>, waker: &Waker) {
        // This is a stack, since earlier requests may have been scrolled past. Requests that come
        // together are made in their own order.
        let mut waiting = Vec::new();
        loop {
            let latest: Vec<_> = requests.try_iter().collect();
            waiting.extend(latest.into_iter().rev());
            let Some(name) = waiting.pop().or_else(|| requests.recv().ok()) else { return };
            let thumbnail = catch_panic(|| self.make(&name)).unwrap_or_else(|error| Thumbnail {
                texture: None,
                rule: "no preview".into(),
                description: error.to_string(),
            });
            let Some(outbox) = outbox.upgrade() else { return };
            outbox.lock().unwrap_or_else(PoisonError::into_inner).push((name, thumbnail));
            waker();
        }
    }

    fn make(&self, name: &PatternName) -> Result<Thumbnail> {
        // Reading a pipe or a device might never end.
        if let PatternName::File(path) = name
            && let Ok(file) = path.metadata()
            && (!file.is_file() || file.len() > MAX_BYTES)
        {
            refuse!("only files of up to {} are previewed", format::bytes(MAX_BYTES));
        }
        let setup = Setup { rule_access: self.rule_access.clone(), ..Setup::new() };
        let start = setup.source(name.source()?).start()?;
        let world = start.world();
        if let Some(grid) = world.grid().filter(|grid| grid.size.area() > MAX_CELLS) {
            refuse!("a {} grid is too large to preview", grid.size);
        }
        let description = describe(&start.header.metadata);

        let mut simulation = Simulation::selected(start, &EngineSelector::cpu())?;
        let spec = PictureSpec::thumbnail(&mut simulation, self.palette, SIDE)?;
        let raster = spec.raster(world.rule);
        let colours = raster.table.unwrap_or_default();
        let shades = spec.pixels(simulation.reader())?;
        let pixels = shades.iter().map(|&shade| colour(colours[usize::from(shade)]));
        let image = ColorImage::new(raster.size.map(|side| side as usize), pixels.collect());
        let options =
            TextureOptions { minification: egui::TextureFilter::Linear, ..TextureOptions::NEAREST };
        let texture = self.context.load_texture("thumbnail", image, options);
        Ok(Thumbnail { texture: Some(texture), rule: world.rule.to_string(), description })
    }
}

fn describe(metadata: &Metadata) -> String {
    let lines = metadata.name.iter().chain(&metadata.author).chain(&metadata.comments);
    let shorten =
        |line: &String| format::printable(&line.chars().take(MAX_LINE_LENGTH).collect::<String>());
    lines.take(MAX_LINES).map(shorten).collect::<Vec<_>>().join("\n")
}
