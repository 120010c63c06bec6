//! A CSV file that grows a row at a time, and never ends in a partial row.

use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;

use crate::util::files::File;

pub struct RowFile {
    /// It is not opened for appending, since Windows does not let such a file be truncated.
    pub file: File,
    /// The bytes up to the end of the last whole row.
    length: u64,
    /// What ends each new row. It is CRLF in a file that a spreadsheet has saved so.
    pub line_end: &'static str,
}

impl RowFile {
    /// Opens or creates the file, to be read from its start. Then [`RowFile::cut`] says where rows go.
    pub fn open(path: &Path) -> io::Result<Self> {
        let file =
            File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        Ok(Self { file, length: 0, line_end: "\n" })
    }

    /// Truncates the file to `length` bytes. Rows are then added from there.
    pub fn cut(&mut self, length: u64) -> io::Result<()> {
        self.file.set_len(length)?;
        self.length = self.file.seek(SeekFrom::Start(length))?;
        Ok(())
    }

    /// Adds a row, which is given without its line end. If that fails, the file is as it was.
    pub fn append(&mut self, row: &str) -> io::Result<()> {
        let line = [row, self.line_end].concat();
        if let Err(error) = self.file.write_all(line.as_bytes()) {
            // The write's error is the one to report, whether or not this succeeds.
            let _ = self.cut(self.length);
            return Err(error);
        }
        self.length += line.len() as u64;
        Ok(())
    }
}
