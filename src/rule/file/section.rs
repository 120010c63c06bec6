//! One section of a rule file, such as its `@TABLE` or its `@COLORS`.

/// What is wrong with a rule file, and on which line.
#[derive(Debug)]
pub struct LineError {
    pub line: usize,
    pub reason: String,
}

/// A line that starts with `@`, and the lines up to the next such line.
#[derive(Clone, Copy, Debug)]
pub struct FileSection<'a> {
    /// The line that starts with `@`.
    pub heading: &'a str,
    pub body: &'a str,
    /// The number of the body's first line.
    pub body_line: usize,
}

impl<'a> FileSection<'a> {
    /// Divides a text into what comes before its first heading, and its sections. The text starts
    /// at `first_line` of its file.
    pub fn split(text: &'a str, first_line: usize) -> (&'a str, Vec<Self>) {
        // Each heading's offset in the text, and its line's number.
        let mut headings = Vec::new();
        let mut line_end = 0;
        for (number, line) in (first_line..).zip(text.split_inclusive('\n')) {
            line_end += line.len();
            let unindented = line.trim_start();
            if unindented.starts_with('@') {
                headings.push((line_end - unindented.len(), number));
            }
        }
        let start_of = |index: usize| headings.get(index).map_or(text.len(), |&(start, _)| start);
        let sections = headings.iter().enumerate().map(|(index, &(start, number))| {
            let section = &text[start..start_of(index + 1)];
            let (heading, body) = section.split_once('\n').unwrap_or((section, ""));
            Self { heading, body, body_line: number + 1 }
        });
        (&text[..start_of(0)], sections.collect())
    }

    /// The heading's first word, such as `@TABLE`.
    pub fn keyword(self) -> &'a str {
        self.heading.split_whitespace().next().unwrap_or_default()
    }

    pub fn is(self, keyword: &str) -> bool {
        self.keyword().eq_ignore_ascii_case(keyword)
    }

    /// The number of the heading's line. In a file that has no headings, it is the first line's.
    pub fn line(self) -> usize {
        (self.body_line - 1).max(1)
    }

    /// The numbered lines of the body that hold more than a comment, without their comments.
    pub fn lines(self) -> impl Iterator<Item = (usize, &'a str)> {
        let lines = self.body.lines().map(|line| line.split('#').next().unwrap_or("").trim());
        (self.body_line..).zip(lines).filter(|(_, line)| !line.is_empty())
    }
}
