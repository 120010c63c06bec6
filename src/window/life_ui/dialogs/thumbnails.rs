//! Small pictures of patterns, which are made on a thread of their own.

use std::collections::HashMap;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, PoisonError};

use egui::{ColorImage, Context, TextureHandle, TextureOptions};

use crate::Result;
use crate::engine::EngineSelector;
use crate::rule::RuleAccess;
use crate::simulation::{Setup, Simulation};
use crate::util::error::{catch_panic, refuse};
use crate::util::format;
use crate::view::palette::Palette;
use crate::view::picture::Shot;
use crate::window::life_ui::pattern_name::PatternName;
use crate::window::theme::colour;
use crate::window::worker::Waker;

/// The largest file, and the largest grid, that get a picture.
const MAX_BYTES: u64 = 4 << 20;
const MAX_CELLS: u64 = 1 << 26;

const SIDE: u32 = 136;

pub struct Thumbnail {
    /// `None` if there is no picture. The description then says why.
    pub texture: Option<TextureHandle>,
    pub rule: String,
    pub description: String,
}

pub struct Thumbnails {
    /// `None` while one is being made.
    known: HashMap<PatternName, Option<Thumbnail>>,
    requests: Sender<PatternName>,
    finished: Arc<Mutex<Vec<(PatternName, Thumbnail)>>>,
}

impl Thumbnails {
    pub fn new(context: Context, palette: Palette, rule_access: RuleAccess, waker: Waker) -> Self {
        let ((requests, received), finished) = (mpsc::channel(), Arc::<Mutex<Vec<_>>>::default());
        let outbox = Arc::downgrade(&finished);
        std::thread::spawn(move || {
            // The latest request comes first, since earlier ones may have been scrolled past.
            let mut waiting: Vec<PatternName> = Vec::new();
            loop {
                waiting.extend(Vec::from_iter(received.try_iter()).into_iter().rev());
                let Some(name) = waiting.pop().or_else(|| received.recv().ok()) else { return };
                let thumbnail = catch_panic(|| make(&context, &name, palette, &rule_access))
                    .unwrap_or_else(|error| Thumbnail {
                        texture: None,
                        rule: "no preview".into(),
                        description: error.to_string(),
                    });
                let Some(outbox) = outbox.upgrade() else { return };
                outbox.lock().unwrap_or_else(PoisonError::into_inner).push((name, thumbnail));
                waker();
            }
        });
        Self { known: HashMap::new(), requests, finished }
    }

    pub fn has_updates(&self) -> bool {
        self.finished.lock().is_ok_and(|finished| !finished.is_empty())
    }

    pub fn collect(&mut self) {
        let mut finished = self.finished.lock().unwrap_or_else(PoisonError::into_inner);
        self.known.extend(finished.drain(..).map(|(name, thumbnail)| (name, Some(thumbnail))));
    }

    /// Asks for it, if it is not there yet.
    pub fn get_or_request(&mut self, name: &PatternName) -> Option<&Thumbnail> {
        let entry = self.known.entry(name.clone()).or_insert_with(|| {
            let _ = self.requests.send(name.clone());
            None
        });
        entry.as_ref()
    }
}

fn make(
    context: &Context,
    name: &PatternName,
    palette: Palette,
    rule_access: &RuleAccess,
) -> Result<Thumbnail> {
    if matches!(name, PatternName::File(path) if path.metadata().is_ok_and(|file| !file.is_file() || file.len() > MAX_BYTES))
    {
        refuse!("only files of up to {} are previewed", format::bytes(MAX_BYTES));
    }
    let start = Setup { rule_access: rule_access.clone(), ..Setup::new() }
        .source(name.source()?)
        .start()?;
    let (world, metadata) = (start.world(), &start.header.metadata);
    if let Some(grid) = world.grid().filter(|grid| grid.size.area() > MAX_CELLS) {
        refuse!("a {} grid is too large to preview", grid.size);
    }
    let lines = metadata.name.iter().chain(&metadata.author).chain(&metadata.comments).take(8);
    let description = Vec::from_iter(
        lines.map(|line| format::printable(&line.chars().take(200).collect::<String>())),
    )
    .join("\n");
    let mut simulation = Simulation::selected(start, &EngineSelector::cpu())?;
    let shot = Shot::thumbnail(simulation.cells(), palette, SIDE)?;
    let (raster, shades) = (shot.raster(world.rule), shot.pixels(simulation.cells())?);
    let table = raster.table.unwrap_or_default();
    let image = ColorImage::new(
        raster.size.map(|side| side as usize),
        shades.iter().map(|&shade| colour(table[usize::from(shade)])).collect(),
    );
    let options =
        TextureOptions { minification: egui::TextureFilter::Linear, ..TextureOptions::NEAREST };
    Ok(Thumbnail {
        texture: Some(context.load_texture("thumbnail", image, options)),
        rule: world.rule.to_string(),
        description,
    })
}
