//! Keeps the server's token beside its boards, so that links and cookies still work after a restart.

use std::io::{self, ErrorKind};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::auth::Secret;
use crate::util::error::refuse;
use crate::util::format;
use crate::{Error, Result};

const FILE_NAME: &str = "token.json";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct TokenFile {
    version: u32,
    token: String,
}

/// The folder's token, which is made if it has none.
pub fn kept_in(folder: &Path) -> Result<Secret> {
    let path = folder.join(FILE_NAME);
    let bytes = match std::fs::read(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return renew(folder),
        read => read.or_else(|error| refuse!("cannot read {}: {error}", format::path(&path)))?,
    };
    let file = serde_json::from_slice::<TokenFile>(&bytes).ok();
    let Some(token) =
        file.filter(|file| file.version <= VERSION).and_then(|file| Secret::parse(&file.token))
    else {
        refuse!(
            "{} is damaged, or is from a newer teralife; --new-token replaces it",
            format::path(&path)
        )
    };
    Ok(token)
}

/// Gives the folder a new token.
pub fn renew(folder: &Path) -> Result<Secret> {
    let (path, token) = (folder.join(FILE_NAME), Secret::new()?);
    let write = || -> io::Result<()> {
        // Only its owner can read a temporary file, from the moment that it is made.
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        serde_json::to_writer(
            &mut file,
            &TokenFile { version: VERSION, token: token.to_string() },
        )?;
        file.as_file().sync_all()?;
        file.persist(&path)?;
        Ok(())
    };
    write().map_err(|error| Error::writing(&path, error))?;
    Ok(token)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn version_1_is_read_and_a_damaged_file_is_not_replaced_unasked() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(FILE_NAME);
        std::fs::write(&path, include_str!("../../tests/fixtures/token-v1.json")).unwrap();
        assert_eq!(kept_in(folder.path()).unwrap().to_string(), "000102030405060708090a0b0c0d0e0f");
        std::fs::write(&path, r#"{"version": 1, "token": ""}"#).unwrap();
        assert!(kept_in(folder.path()).unwrap_err().to_string().contains("--new-token"));
    }
}
