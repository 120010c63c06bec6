//! The path that is offered for a file, and what is made of one that the user gives.

use std::path::{Path, PathBuf};

use super::file_action::FileAction;
use super::saving::holds_all;
use crate::Result;
use crate::pattern::{Output, Source};
use crate::simulation::usual_ending;
use crate::util::error::refuse;
use crate::util::{files, format};
use crate::view::picture::{Animation, PictureFormat};
use crate::window::actions::ExportKind;
use crate::window::worker::SessionState;

/// The path that a dialog begins with: the world's own, with an ending that suits the action. If that
/// cannot be written, as among Golly's own patterns, it is just the name.
pub fn offered(state: &SessionState, action: &FileAction) -> PathBuf {
    let own = state.file.as_ref().map_or("world".into(), |file| file.path.clone());
    let path = match action {
        FileAction::Open | FileAction::OpenSearch => return own,
        FileAction::Save(meant) if own.extension().is_some() && holds_all(state, &own, *meant) => {
            own
        }
        FileAction::Save(_) | FileAction::Export(_) => {
            with_usual_ending(state, action, &without_its_ending(own))
        }
        FileAction::Loop(cycle) => {
            let name = cycle.names().and_then(|(_, name)| name).unwrap_or("loop");
            with_usual_ending(state, action, Path::new(&name.replace('/', "-")))
        }
        FileAction::SaveSearch => with_usual_ending(state, action, Path::new("search")),
    };
    match path.file_name() {
        Some(name) if files::check_writable(&path).is_err() => name.into(),
        _ => path,
    }
}

/// The folder of a path, if it names one.
pub fn folder_of(path: &Path) -> Option<&Path> {
    path.parent().filter(|folder| !folder.as_os_str().is_empty())
}

/// A path with the usual ending added, if it has none and a file of ours is meant.
pub fn completed(state: &SessionState, action: &FileAction, path: PathBuf) -> PathBuf {
    let is_a_folder = path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
    let may_lack_it = match action {
        FileAction::Open => false,
        FileAction::OpenSearch => !path.exists(),
        _ => !is_a_folder,
    };
    let lacks_it = may_lack_it && path.extension().is_none();
    if lacks_it { with_usual_ending(state, action, &path) } else { path }
}

/// `a.mc.gz` has the one ending `.mc.gz`.
fn without_its_ending(path: PathBuf) -> PathBuf {
    let is_gzipped = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gz"));
    let unzipped = if is_gzipped { path.with_extension("") } else { path };
    unzipped.with_extension("")
}

fn with_usual_ending(state: &SessionState, action: &FileAction, stem: &Path) -> PathBuf {
    stem.with_added_extension(match action {
        FileAction::Open => "rle",
        FileAction::Save(_) => usual_ending(state.world, &state.generation, &state.metadata),
        FileAction::Export(ExportKind::Still) => "png",
        FileAction::Export(ExportKind::Animation) | FileAction::Loop(_) => "gif",
        FileAction::OpenSearch | FileAction::SaveSearch => "json",
    })
}

/// Refuses a path that has nothing to open, or that cannot take the file which is to be written.
pub fn check(state: &SessionState, action: &FileAction, path: &Path) -> Result<()> {
    match action {
        // Reading a pipe might take any time, so that is left to the task that loads it.
        FileAction::Open if files::is_stream(path) || path == "-" => Ok(()),
        FileAction::Open => Source::named(path).map(drop),
        FileAction::OpenSearch if path.is_file() => Ok(()),
        FileAction::OpenSearch => refuse!("there is no file {}", format::path(path)),
        FileAction::Save(_) => Output::new(path).map(drop),
        FileAction::Export(ExportKind::Still) => check_still(state, path),
        FileAction::Export(ExportKind::Animation) | FileAction::Loop(_) => {
            check_animation(state, path)
        }
        FileAction::SaveSearch => files::check_writable(path),
    }
}

fn check_still(state: &SessionState, path: &Path) -> Result<()> {
    if PictureFormat::of(path) != Some(PictureFormat::Png) {
        refuse!("a picture's name ends in .png");
    }
    check_spares_the_own_file(state, path)?;
    files::check_writable(path)
}

pub fn check_animation(state: &SessionState, path: &Path) -> Result<()> {
    check_spares_the_own_file(state, path)?;
    Animation::check(path).map(drop)
}

fn check_spares_the_own_file(state: &SessionState, path: &Path) -> Result<()> {
    state.file.as_ref().map_or(Ok(()), |file| file.check_picture(path))
}
