//! Opens a search's checkpoint, and tells the user what was found in it.

use super::flags::SearchFlags;
use crate::Result;
use crate::cli::note;
use crate::lab::search::{SavedScan, SearchFile, SoupScan};
use crate::util::{files, format};

/// Opens the checkpoint, and gives the scan the findings in it. With no `--seed`, the scan takes the
/// checkpoint's root.
///
/// A fault in the file that `--checkpoint` names is an error. The user has not asked for the one in
/// the state folder, so a fault in that is only a note.
pub fn open_checkpoint(flags: &SearchFlags, scan: &mut SoupScan) -> Result<Option<SearchFile>> {
    let has_own_root = flags.seed.is_some();
    let file = match &flags.checkpoint {
        Some(path) => SearchFile::open(path.clone())?,
        None => match SearchFile::in_state_folder(scan, has_own_root) {
            Ok(file) => file,
            Err(error) => {
                note(format!("this search keeps no checkpoint: {error}"));
                return Ok(None);
            }
        },
    };
    let saved = match file.resume(scan, has_own_root) {
        Err(error) if flags.checkpoint.is_none() => {
            note(format!("this search starts afresh: {error}"));
            files::move_aside(&file.path)?;
            None
        }
        read => read?,
    };
    let root = scan.settings().root();
    let of_seed = |soups| format!("{} of seed {root}", format::counted(soups, "soup"));
    match saved {
        None => {}
        Some(SavedScan::Resumed) => note(format!("going on from {}", of_seed(scan.soups_run()))),
        Some(SavedScan::Outdated { soups }) => {
            let soups = of_seed(soups);
            note(format!(
                "an earlier teralife counted {soups} another way, so they are counted again"
            ));
            if let Some(kept) = files::copy_aside(&file.path)? {
                note(format!("its findings are kept as {}", format::path(&kept)));
            }
        }
    }
    Ok(Some(file))
}
