//! A world's name, author and comments, for the library's users.

use super::world::Simulation;
use crate::Result;
use crate::pattern::Metadata;

impl Simulation {
    /// The pattern's name, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.metadata().name.as_deref()
    }

    /// The pattern's author, if it has one.
    pub fn author(&self) -> Option<&str> {
        self.metadata().author.as_deref()
    }

    /// The lines of its comments.
    pub fn comments(&self) -> &[String] {
        &self.metadata().comments
    }

    /// Sets the name, which is one line. A blank one removes it.
    pub fn set_name(&mut self, name: &str) -> Result<()> {
        self.metadata().with_name(name).map(|changed| self.set_metadata(changed))
    }

    /// Sets the author, which is one line. A blank one removes it.
    ///
    /// Once the cells are edited, a new file names a pattern's earlier author only in a comment. An
    /// author who is set here stays the author.
    ///
    /// ```
    /// # use teralife::{Cell, Setup};
    /// let mut life = Setup::new().pattern_text("3o!").build()?;
    /// life.set_author("Ada")?;
    /// life.set_cell(0, 1, Cell::ALIVE)?;
    /// assert!(life.to_rle()?.contains("#O Ada\n"));
    /// # Ok::<(), teralife::Error>(())
    /// ```
    pub fn set_author(&mut self, author: &str) -> Result<()> {
        self.metadata().with_author(author).map(|changed| self.set_metadata(changed))
    }

    /// Replaces the comments by the lines of a text, of up to 4 MiB.
    pub fn set_comments(&mut self, comments: &str) -> Result<()> {
        self.metadata().with_comments(comments).map(|changed| self.set_metadata(changed))
    }

    pub(crate) fn metadata(&self) -> &Metadata {
        &self.start().header.metadata
    }
}
