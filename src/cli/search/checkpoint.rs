//! Opens a search's checkpoint, and tells the user what was found in it.

use super::flags::SearchFlags;
use crate::Result;
use crate::cli::note;
use crate::lab::search::{Findings, SavedSearch, SearchFile, SoupSearch};
use crate::util::{files, format};

/// The checkpoint, and the findings to go on from. With no `--seed`, the search takes the
/// checkpoint's root.
///
/// A fault in the file that `--checkpoint` names is an error. The user has not asked for the one in
/// the state folder, so a fault in that is only a note.
pub fn open_checkpoint(
    flags: &SearchFlags,
    search: &mut SoupSearch,
) -> Result<(Option<SearchFile>, Findings)> {
    let has_own_root = flags.seed.is_some();
    let file = match &flags.checkpoint {
        Some(path) => SearchFile::open(path.clone())?,
        None => match SearchFile::in_state_folder(search, has_own_root, flags.soups) {
            Ok(file) => file,
            Err(error) => {
                note(format!("this search keeps no checkpoint: {error}"));
                return Ok((None, Findings::default()));
            }
        },
    };
    let saved = match file.read(search, has_own_root, flags.soups) {
        Err(error) if flags.checkpoint.is_none() => {
            note(format!("this search starts afresh: {error}"));
            files::move_aside(&file.path)?;
            None
        }
        read => read?,
    };
    let of_seed = |soups| format!("{} of seed {}", format::counted(soups, "soup"), search.root);
    let findings = match saved {
        None => Findings::default(),
        Some(SavedSearch::Findings(findings)) => {
            note(format!("going on from {}", of_seed(findings.soups)));
            findings
        }
        Some(SavedSearch::Outdated { soups }) => {
            let soups = of_seed(soups);
            note(format!(
                "an earlier teralife counted {soups} another way, so they are counted again"
            ));
            if let Some(kept) = files::copy_aside(&file.path)? {
                note(format!("its findings are kept as {}", format::path(&kept)));
            }
            Findings::default()
        }
    };
    Ok((Some(file), findings))
}
