//! The messages that the site's scripts send, and the boards that they name.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::json;

use super::graphics::{CanvasMaker, Graphics};
use super::opening::{self, PAGE_LIMITS, PLAYER_LIMITS};
use super::sizing::SoupSides;
use super::verify::verify;
use crate::analysis::identify_in_words;
use crate::page::{
    Board, Catalogue, Description, FrameRequest, HostContext, NewBoard, NewBoardRequest,
    PageErrors, Reason, RecentActions, RequestResult, export, in_words, message,
};
use crate::pattern::{FileFormat, Format, library};
use crate::rule::RuleAccess;
use crate::util::error::refuse;
use crate::util::format;
use crate::{Error, Result};

/// An RLE is made in memory, so it may have at most this many live cells.
const MAX_RLE_POPULATION: u64 = 1 << 27;
/// The slot of the page's own board. Each embedded player has one of the others.
const PAGE_SLOT: u32 = 0;

/// The header of a message.
#[derive(Deserialize)]
struct SiteMessage {
    /// Which board it is about, if it is about one.
    #[serde(default)]
    slot: u32,
    job: WorkerJob,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum WorkerJob {
    Catalogue,
    /// A PNG of the built-in pattern of this name.
    Thumbnail(String),
    /// The QR code of this link.
    QrCode(String),
    /// The sides of the soups to offer on the engine of this name.
    SoupSides(String),
    /// Uses no GPU from now on, for this reason.
    GiveUpGpu(String),
    /// Puts a new board in the slot, if the request describes one.
    Open(NewBoardRequest),
    Close,
    Frame(FrameRequest),
    File(DownloadFormat),
    /// A `.tlife` file for another worker to identify. It is refused if the board is too large for that.
    CopyToIdentify,
    Identify,
    Verify,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum DownloadFormat {
    Rle,
    Tlife,
    Png,
}

/// Keeps the boards of one worker.
pub struct WorkerHost {
    /// By their slots.
    boards: HashMap<u32, Board>,
    graphics: Graphics,
}

impl WorkerHost {
    /// `make_canvas` is called at most once, when a board first wants the GPU.
    pub fn new(make_canvas: CanvasMaker) -> Self {
        Self { boards: HashMap::new(), graphics: Graphics::new(make_canvas) }
    }

    /// Does what a message asks, and returns the reply. The header of a refusal has `reasons`. That of
    /// any other error has `failure`, and the worker should then be replaced.
    pub fn answer(&mut self, message: &[u8]) -> Vec<u8> {
        self.try_to_answer(message).unwrap_or_else(|PageErrors(errors)| {
            if let Some(failure) = errors.iter().find(|error| !error.error.is_user_error()) {
                let header = json!({
                    "failure": failure.error.cause().to_string(),
                    "isTheGpus": failure.error.is_device_failure(),
                    "isAWrongCell": matches!(failure.error.cause(), Error::Mismatch(_)),
                });
                return message::join(&header, &[]);
            }
            let reasons = errors.into_iter();
            let reasons = reasons.map(|error| Reason::new(error.field, &in_words(error.error)));
            message::join(&json!({"reasons": Vec::from_iter(reasons)}), &[])
        })
    }

    fn try_to_answer(&mut self, message: &[u8]) -> RequestResult<Vec<u8>> {
        let (SiteMessage { slot, job }, bytes) = message::split(message)?;
        let of_bytes = |bytes: &[u8]| message::join(&json!({}), bytes);
        Ok(match job {
            WorkerJob::Catalogue => message::join(&Catalogue::new(&PAGE_LIMITS), &[]),
            WorkerJob::Thumbnail(name) => of_bytes(&thumbnail(&name)?),
            WorkerJob::QrCode(link) => {
                of_bytes(export::qr_code(&link).unwrap_or_default().as_bytes())
            }
            WorkerJob::SoupSides(engine) => {
                let kind = opening::engine_named(&engine)?;
                message::join(&SoupSides::measure(kind, &mut self.graphics)?, &[])
            }
            WorkerJob::GiveUpGpu(why) => {
                self.graphics.give_up(why);
                of_bytes(&[])
            }
            WorkerJob::Open(request) => self.open(slot, &request, bytes)?,
            WorkerJob::Close => {
                self.boards.remove(&slot);
                of_bytes(&[])
            }
            WorkerJob::Frame(request) => self.frame(slot, &request)?,
            WorkerJob::File(format) => of_bytes(&file(board_in(&mut self.boards, slot)?, format)?),
            WorkerJob::CopyToIdentify => {
                let board = board_in(&mut self.boards, slot)?;
                board.sparse_pattern()?;
                of_bytes(&file(board, DownloadFormat::Tlife)?)
            }
            WorkerJob::Identify => {
                let pattern = board_in(&mut self.boards, slot)?.sparse_pattern()?;
                of_bytes(identify_in_words(&pattern)?.as_bytes())
            }
            WorkerJob::Verify => message::join(&verify(board_in(&mut self.boards, slot)?)?, &[]),
        })
    }

    fn open(
        &mut self,
        slot: u32,
        request: &NewBoardRequest,
        files: &[u8],
    ) -> RequestResult<Vec<u8>> {
        let limits = if slot == PAGE_SLOT { PAGE_LIMITS } else { PLAYER_LIMITS };
        let (query, engine) = match opening::read(request, files, &limits)? {
            (NewBoard::Described(query), engine) => (query, engine),
            (NewBoard::OneOf(choices), _) => {
                return Ok(message::join(&json!({"choices": choices}), &[]));
            }
        };
        let soup = query.start.as_ref().filter(|start| start.is_soup());
        // It is text, since a script's numbers have only 53 bits.
        let soup_seed = soup.and_then(|start| start.header.seed).map(|seed| seed.to_string());
        let mut description = None;
        if let Some(mut start) = query.start {
            let selector = opening::selector_for(&mut start, engine, &limits, &mut self.graphics);
            match self.boards.get_mut(&slot) {
                Some(board) => board.replace_on(start, selector)?,
                None => _ = self.boards.insert(slot, Board::new(start, &selector, limits)?),
            }
            description = Some(Description::of(board_in(&mut self.boards, slot)?, None)?);
        }
        let header = json!({
            "choices": [],
            "board": description,
            "soupSeed": soup_seed,
            "generations": query.generations,
            "auto": query.auto,
        });
        Ok(message::join(&header, &[]))
    }

    fn frame(&mut self, slot: u32, request: &FrameRequest) -> RequestResult<Vec<u8>> {
        let board = board_in(&mut self.boards, slot)?;
        request.check(board.limits())?;
        let host = HostContext {
            // A worker's replies are never lost, so no action comes twice.
            recent_actions: &mut RecentActions::default(),
            offered_world: None,
            is_cancelled: &|| false,
        };
        let graphics = &mut self.graphics;
        let paint =
            &mut |board: &mut Board, blocks, exposure| graphics.paint(board, blocks, exposure);
        Ok(request.answer(board, host, Some(paint))?.to_message())
    }
}

fn board_in(boards: &mut HashMap<u32, Board>, slot: u32) -> Result<&mut Board> {
    let Some(board) = boards.get_mut(&slot) else { refuse!("there is no board yet") };
    Ok(board)
}

fn thumbnail(name: &str) -> Result<Vec<u8>> {
    let Some(pattern) = library::find(name) else { refuse!("there is no such pattern") };
    export::thumbnail(pattern, RuleAccess::without_files())
}

fn file(board: &mut Board, format: DownloadFormat) -> RequestResult<Vec<u8>> {
    Ok(match format {
        DownloadFormat::Rle => {
            check_fits_an_rle(board)?;
            export::file(board, FileFormat::Pattern(Format::Rle))?
        }
        DownloadFormat::Tlife => export::file(board, FileFormat::Tlife)?,
        DownloadFormat::Png => export::png(board)?,
    })
}

fn check_fits_an_rle(board: &mut Board) -> Result<()> {
    if board.population()? > MAX_RLE_POPULATION.into() {
        let most = format::grouped(MAX_RLE_POPULATION);
        refuse!("this page writes an RLE of at most {most} live cells; download it as .tlife");
    }
    Ok(())
}
