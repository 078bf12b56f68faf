//! Paths, as `decode --format path` writes them.

use crate::annotation::{Paths, PathsBuilder};
use crate::tables::Tables;

pub struct Reader {
    builder: PathsBuilder,
    /// Without a model, only a line with spaces shows that names are not run together. The lines
    /// before it are held back.
    held: Option<Vec<String>>,
    is_after_title: bool,
}

impl Reader {
    pub fn new(model: Option<&Tables>) -> Self {
        Self {
            builder: model.map_or_else(PathsBuilder::default, PathsBuilder::for_model),
            held: model.is_none().then(Vec::new),
            is_after_title: false,
        }
    }

    pub fn take(&mut self, line: &str) {
        let is_comment = line.starts_with("# ") && self.held.is_none() && !self.builder.knows("#");
        match &mut self.held {
            _ if is_comment => {}
            Some(held) if line.starts_with('>') || !line.contains(char::is_whitespace) => {
                held.push(line.to_owned())
            }
            _ => {
                self.release();
                self.add(line);
            }
        }
    }

    pub fn finish(mut self) -> Paths {
        if self.held.is_some() {
            self.builder = PathsBuilder::for_letters();
        }
        self.release();
        self.builder.finish()
    }

    fn release(&mut self) {
        (self.held.take().iter().flatten()).for_each(|line| self.add(line));
    }

    fn add(&mut self, line: &str) {
        // The name of a state may start with `>` too.
        let first_word = line.split_whitespace().next().unwrap_or("");
        let is_state =
            self.is_after_title && (self.builder.knows(first_word) || self.builder.knows(">"));
        let title = line.strip_prefix('>').filter(|_| !is_state);
        self.is_after_title = title.is_some();
        match title.map(|title| title.split_whitespace().next()) {
            Some(name) => self.builder.start(&name.unwrap_or("").replace("%20", " ")),
            None => self.builder.push_text(line),
        }
    }
}
