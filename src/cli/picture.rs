//! The file that a picture goes to, in the format that its name asks for.

use super::Failure;
use super::output::Output;
use crate::formats::uncompressed;
use crate::render::Picture;
use clap::ValueEnum;
use std::io::{self, IsTerminal};
use std::path::Path;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Svg,
    Png,
}

/// An output that is opened before the work starts, so that a bad name costs no time.
pub struct PictureFile {
    pub output: Output,
    pub format: Format,
}

impl PictureFile {
    /// Opens a `.svg` or `.png` file, or standard output for SVG.
    pub fn create<'a>(
        path: Option<&Path>,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<Self, Failure> {
        Ok(Self {
            format: format_of(None, path)?.unwrap_or(Format::Svg),
            output: picture_output(path, inputs)?,
        })
    }

    pub fn write(self, picture: &Picture) -> Result<(), Failure> {
        match self.format {
            Format::Svg => self.output.finish_with(picture.svg()),
            Format::Png => self.output.finish_with(picture.png()),
        }
    }
}

/// [`Output::create`] for a picture, which a terminal cannot show.
pub fn picture_output<'a>(
    path: Option<&Path>,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<Output, Failure> {
    if path.is_none() && io::stdout().is_terminal() {
        let cause = "a picture needs a file: add -o FILE.svg or -o FILE.png";
        return Err(Failure::usage(cause));
    }
    Output::create(path, inputs)
}

/// The format that was asked for, or else the one that the file's extension names.
pub fn format_of<F: ValueEnum>(
    asked: Option<F>,
    path: Option<&Path>,
) -> Result<Option<F>, Failure> {
    let named = path.and_then(|path| Some((path, uncompressed(path).extension()?)));
    let (None, Some((path, extension))) = (&asked, named) else {
        return Ok(asked);
    };
    if let Ok(format) = F::from_str(&extension.to_string_lossy(), true) {
        return Ok(Some(format));
    }
    let values = F::value_variants().iter().filter_map(F::to_possible_value);
    let known = values.filter_map(|it| Some(format!(".{}", it.get_name_and_aliases().last()?)));
    let (path, known) = (path.display(), Vec::from_iter(known).join(", "));
    Err(Failure::Usage(format!(
        "cannot tell what to write to {path}; end its name in one of {known}"
    )))
}
