//! Where results go: standard output, or a file that appears whole or not at all.

use super::{Failure, progress};
use crate::formats::Compressor;
use atomic_write_file::AtomicWriteFile;
use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

const BUFFER_BYTES: usize = 1 << 16;
/// As many links as Linux follows.
const MOST_LINKS: usize = 40;
const INTERRUPTED_STATUS: i32 = 130;

/// The files being written, kept where Ctrl-C can discard them.
static DRAFTS: Mutex<Vec<Option<AtomicWriteFile>>> = Mutex::new(Vec::new());

/// A buffered writer whose errors name its file. Nothing counts until [`finish`](Self::finish).
pub struct Output {
    name: String,
    /// Held back, so that a command that fails at once prints nothing.
    header: String,
    writer: Compressor<BufWriter<Sink>>,
}

enum Sink {
    Stdout {
        is_terminal: bool,
    },
    /// A device or a pipe, which cannot be replaced.
    Stream(File),
    /// An index into [`DRAFTS`].
    Draft(usize),
}

impl Output {
    pub fn stdout() -> Self {
        let is_terminal = io::stdout().is_terminal();
        Self::new("standard output".as_ref(), Sink::Stdout { is_terminal })
            .expect("it is not compressed")
    }

    /// Opens the file named with `-o`, or standard output for none or `-`. The file may not be one
    /// of the `inputs`, among which `-` is standard input. A name such as `x.gz` is compressed.
    pub fn create<'a>(
        path: Option<&Path>,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<Self, Failure> {
        let Some(path) = path.filter(|&path| path != "-") else {
            return Ok(Self::stdout());
        };
        let name = path.display().to_string();
        let is_target = |input| resolved(or_device(input, "/dev/stdin")) == resolved(path);
        if path.is_file() && inputs.into_iter().any(is_target) {
            return Err(Failure::Usage(format!(
                "{name} is an input, and writing to it would destroy it; choose another name"
            )));
        }
        let output = Sink::open(path).and_then(|sink| Self::new(path, sink));
        Ok(output.map_err(|error| cannot_write(&name, error))?)
    }

    /// Refuses two outputs of one command that are the same file.
    pub fn check_distinct<'a>(paths: impl IntoIterator<Item = &'a Path>) -> Result<(), Failure> {
        let mut files = HashSet::new();
        let is_repeated = |path: &&Path| !files.insert(resolved(or_device(path, "/dev/stdout")));
        let name = match paths.into_iter().find(is_repeated) {
            None => return Ok(()),
            Some(path) if path == "-" => "standard output".into(),
            Some(path) => path.display().to_string(),
        };
        let cause = format!("{name} is named for two outputs, which need a file each");
        Err(Failure::Usage(cause))
    }

    fn new(path: &Path, sink: Sink) -> io::Result<Self> {
        Ok(Self {
            name: path.display().to_string(),
            header: String::new(),
            writer: Compressor::new(path, BufWriter::with_capacity(BUFFER_BYTES, sink))?,
        })
    }

    /// Sets the text that comes before the first result, or alone if there is none.
    pub fn set_header(&mut self, header: impl Into<String>) {
        self.header = header.into();
    }

    fn write_header(&mut self) -> io::Result<()> {
        self.writer
            .write_all(std::mem::take(&mut self.header).as_bytes())
    }

    /// Writes the last bytes, and puts the file in its place.
    pub fn finish_with(mut self, bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
        self.write_all(bytes.as_ref())?;
        self.finish()
    }

    /// Puts the file in its place.
    pub fn finish(mut self) -> Result<(), Failure> {
        let finished = self.write_header().and_then(|()| {
            let mut writer = self.writer.finish()?;
            writer.flush()?;
            let Sink::Draft(index) = *writer.get_ref() else {
                return Ok(());
            };
            (drafts()[index].take()).map_or(Ok(()), AtomicWriteFile::commit)
        });
        Ok(finished.map_err(|error| cannot_write(&self.name, error))?)
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        (self.write_header().and_then(|()| self.writer.write(bytes)))
            .map_err(|error| cannot_write(&self.name, error))
    }

    fn flush(&mut self) -> io::Result<()> {
        (self.write_header().and_then(|()| self.writer.flush()))
            .map_err(|error| cannot_write(&self.name, error))
    }
}

impl Sink {
    fn open(path: &Path) -> io::Result<Self> {
        let target = follow_links(path)?;
        let existing = fs::metadata(&target).ok();
        if is_descriptor(&target) || existing.as_ref().is_some_and(|found| !found.is_file()) {
            return File::options().append(true).open(target).map(Self::Stream);
        }
        if existing.is_some_and(|found| found.permissions().readonly()) {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        discard_drafts_on_interrupt();
        let mut drafts = drafts();
        drafts.push(Some(AtomicWriteFile::open(target)?));
        Ok(Self::Draft(drafts.len() - 1))
    }

    fn with<T>(&mut self, act: impl FnOnce(&mut dyn Write) -> T) -> T {
        match self {
            Self::Stdout { is_terminal: true } => progress::suspend(|| act(&mut io::stdout())),
            Self::Stdout { .. } => act(&mut io::stdout()),
            Self::Stream(file) => act(file),
            Self::Draft(index) => match &mut drafts()[*index] {
                Some(draft) => act(draft),
                None => act(&mut io::sink()),
            },
        }
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.with(|writer| writer.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.with(|writer| writer.flush())
    }
}

impl Drop for Sink {
    fn drop(&mut self) {
        if let Self::Draft(index) = *self {
            drafts()[index] = None;
        }
    }
}

fn drafts() -> MutexGuard<'static, Vec<Option<AtomicWriteFile>>> {
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// On most Linux file systems a draft has no name, and vanishes however the process ends.
/// Elsewhere it has to be removed.
fn discard_drafts_on_interrupt() {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(|| {
        // This fails only if the shell has told the process to ignore Ctrl-C.
        let _ = ctrlc::try_set_handler(|| {
            let mut drafts = drafts();
            drafts.clear();
            progress::finish();
            std::process::exit(INTERRUPTED_STATUS);
        });
    });
}

/// The file that a link leads to is replaced, and not the link.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        if is_descriptor(&path) || !path.is_symlink() {
            return Ok(path);
        }
        path = path.with_file_name("").join(fs::read_link(&path)?);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// Whether a path stands for a file that is open already, as `/dev/stdout` does.
fn is_descriptor(path: &Path) -> bool {
    let roots = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"];
    roots.iter().any(|root| path.starts_with(root))
}

/// The path itself, or the `device` that `-` stands for.
pub fn or_device<'a>(path: &'a Path, device: &'a str) -> &'a Path {
    if path == "-" { device.as_ref() } else { path }
}

/// A path in a form that all names of one file share, even if the file does not exist yet.
fn resolved(path: &Path) -> PathBuf {
    let target = Path::new(".").join(follow_links(path).unwrap_or_else(|_| path.into()));
    let folder = || target.parent()?.canonicalize().ok();
    let in_folder = || Some(folder()?.join(target.file_name()?));
    (target.canonicalize().ok().or_else(in_folder)).unwrap_or(target)
}

fn cannot_write(name: &str, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write {name}: {error}"))
}
