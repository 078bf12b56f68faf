//! Bytes, compressed or not, to UTF-8 text.

use super::lines::Lines;
use super::{foreign, gzip};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::fs::File;
use std::io::{self, BufReader, Cursor, ErrorKind, Read};
use std::path::Path;

const BUFFER_BYTES: usize = 1 << 17;
const TELLING_BYTES: usize = 16;

type Bytes = Box<dyn Read + Send>;

/// Uncompressed text without a byte-order mark.
pub type Text = BufReader<Bytes>;
/// The same, line by line.
pub type Input = Lines<Bytes>;

/// Opens a file as [`open`] does. `-` is standard input.
pub fn open_path(path: &Path) -> io::Result<Text> {
    open(bytes_of(path)?)
}

/// Reads plain, gzip, bgzip or zstd bytes as text. If they are cut short, reading fails.
pub fn open(source: impl Read + Send + 'static) -> io::Result<Text> {
    Ok(BufReader::with_capacity(
        BUFFER_BYTES,
        decode(source, false)?,
    ))
}

/// [`open_path`] for a reader that has its own buffer. A pipe that `is_live` may have only one
/// letter for now.
pub(super) fn open_lines(path: &Path, is_live: bool) -> io::Result<Input> {
    Ok(Lines::new(decode(bytes_of(path)?, is_live)?))
}

fn bytes_of(path: &Path) -> io::Result<Bytes> {
    Ok(match path == "-" {
        true => Box::new(io::stdin()),
        false => Box::new(File::open(path)?),
    })
}

fn decode(source: impl Read + Send + 'static, is_live: bool) -> io::Result<Bytes> {
    let (start, source) = peek(source, is_live)?;
    let bytes: Bytes = match start[..] {
        [0x1f, 0x8b, ..] => Box::new(Unpacked(gzip::Reader::new(source))),
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            let mut decoder = zstd::Decoder::new(source)?;
            // Genomes are often packed with `zstd --long=31`.
            decoder.window_log_max(if usize::BITS > 32 { 31 } else { 30 })?;
            Box::new(Unpacked(decoder))
        }
        _ => Box::new(source),
    };
    let (start, bytes) = peek(bytes, is_live)?;
    if let Some(cause) = foreign::unreadable(&start) {
        return Err(io::Error::other(cause));
    }
    // The decoder would wait on a pipe for the three bytes of a byte-order mark.
    if start.is_ascii() {
        return Ok(Box::new(bytes));
    }
    let mut decoding = DecodeReaderBytesBuilder::new();
    let text = decoding.utf8_passthru(true).strip_bom(true).build(bytes);
    Ok(Box::new(text))
}

/// The first bytes, which tell a format, and a reader of all of them.
fn peek(mut source: impl Read + Send, is_live: bool) -> io::Result<(Vec<u8>, impl Read + Send)> {
    // A pipe's first line must stay in one piece, since it is judged as soon as it comes.
    let room = if is_live { BUFFER_BYTES } else { TELLING_BYTES };
    let (mut start, mut length) = (vec![0; room], 0);
    let is_text =
        |bytes: &[u8]| !bytes.is_empty() && bytes.iter().all(|it| matches!(it, b'\t'..=b'~'));
    while length < TELLING_BYTES && !(is_live && is_text(&start[..length])) {
        match source.read(&mut start[length..]) {
            Ok(0) => break,
            Ok(count) => length += count,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    start.truncate(length);
    Ok((start.clone(), Cursor::new(start).chain(source)))
}

/// Puts a decoder's errors in the user's words.
struct Unpacked<R>(R);

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| match error.kind() {
            _ if error.raw_os_error().is_some() => error,
            ErrorKind::UnexpectedEof => io::Error::other("the compressed file is truncated"),
            _ => io::Error::other(format!("the compressed file is damaged ({error})")),
        })
    }
}
