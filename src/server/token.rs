//! Keeps the server's token beside its boards, so that links and cookies still work after a restart.

use std::io::{self, ErrorKind};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::secret::Secret;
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
        Ok(bytes) => bytes,
        Err(error) if error.kind() == ErrorKind::NotFound => return renew(folder),
        Err(error) => refuse!("cannot read {}: {error}", format::path(&path)),
    };
    let Some(token) = parse(&bytes) else {
        refuse!(
            "{} is damaged, or is from a newer teralife; --new-token replaces it",
            format::path(&path)
        )
    };
    Ok(token)
}

fn parse(bytes: &[u8]) -> Option<Secret> {
    let file: TokenFile = serde_json::from_slice(bytes).ok()?;
    if file.version > VERSION {
        return None;
    }
    Secret::parse(&file.token)
}

/// Gives the folder a new token.
pub fn renew(folder: &Path) -> Result<Secret> {
    let path = folder.join(FILE_NAME);
    let token = Secret::new()?;
    let contents = TokenFile { version: VERSION, token: token.to_string() };
    let write = || -> io::Result<()> {
        // Only its owner can read a temporary file, from the moment that it is made.
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        serde_json::to_writer(&mut file, &contents)?;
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
