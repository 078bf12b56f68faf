//! Reading bigWig files, through `bigtools`.

use crate::annotation::spans::Span;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

const MAGIC: u32 = 0x888f_fc26;

pub struct BigWig {
    #[cfg(not(target_family = "wasm"))]
    reader: bigtools::BigWigRead<File>,
}

/// Whether a path is that of a bigWig file. A pipe never is, since reading one needs to seek.
pub fn is_bigwig(path: &Path) -> bool {
    let mut start = [0; 4];
    let read = |mut file: File| file.read_exact(&mut start);
    path.is_file()
        && File::open(path).and_then(read).is_ok()
        && [MAGIC.to_le_bytes(), MAGIC.to_be_bytes()].contains(&start)
}

#[cfg(not(target_family = "wasm"))]
impl BigWig {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let reader = guarded(|| bigtools::BigWigRead::open(file).ok())?;
        Ok(Self { reader })
    }

    pub fn chromosomes(&self) -> Vec<String> {
        Vec::from_iter(self.reader.chroms().iter().map(|it| it.name.clone()))
    }

    /// The intervals that overlap some bases, in order, each with its value.
    pub fn read(
        &mut self,
        chromosome: &str,
        bases: &Span,
        mut take: impl FnMut(Span, f32),
    ) -> io::Result<()> {
        let [start, end] = [bases.start, bases.end].map(|it| u32::try_from(it).unwrap_or(u32::MAX));
        guarded(|| {
            let mut done = 0;
            for interval in self.reader.get_interval(chromosome, start, end).ok()? {
                let bigtools::Value { start, end, value } = interval.ok()?;
                (start >= std::mem::replace(&mut done, end) && start <= end).then_some(())?;
                if start < end {
                    take(start as usize..end as usize, value);
                }
            }
            Some(())
        })
    }
}

/// `bigtools` panics on some damaged files.
#[cfg(not(target_family = "wasm"))]
fn guarded<T>(read: impl FnOnce() -> Option<T>) -> io::Result<T> {
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(read));
    (outcome.ok().flatten())
        .ok_or_else(|| io::Error::other("the bigWig file is truncated or damaged"))
}

#[cfg(target_family = "wasm")]
impl BigWig {
    pub fn open(_: &Path) -> io::Result<Self> {
        let cause = "bigWig files cannot be read in WebAssembly";
        Err(io::Error::other(cause))
    }

    pub fn chromosomes(&self) -> Vec<String> {
        Vec::new()
    }

    pub fn read(&mut self, _: &str, _: &Span, _: impl FnMut(Span, f32)) -> io::Result<()> {
        Ok(())
    }
}
