//! The folder that holds a model and its sequences, as arrays in the machine's byte order.

use crate::Result;
use hmmc::driver::Compiled;
use hmmc::tables::Codes;
use std::fs;
use std::path::Path;

pub struct Case<'a> {
    folder: &'a Path,
    pub lengths: Vec<usize>,
}

impl<'a> Case<'a> {
    pub fn open(folder: &'a Path, prefix: Option<usize>) -> Result<Self> {
        let mut left = prefix.unwrap_or(usize::MAX);
        let mut lengths = Vec::new();
        for length in read(&folder.join("lengths.u32"))? {
            let taken = left.min(length as usize);
            left -= taken;
            lengths.extend((taken > 0).then_some(taken));
        }
        Ok(Self { folder, lengths })
    }

    pub fn compile(&self) -> Result<Compiled> {
        let source = fs::read_to_string(self.folder.join("model.hmm"))?;
        let build = hmmc::driver::build(&source, "model");
        let compiled = build.compiled;
        Ok(compiled.ok_or(format!("{:?}", build.diagnostics))?)
    }

    /// One list for each record, of values below `limit`.
    pub fn read(&self, name: &str, limit: usize) -> Result<Vec<Codes>> {
        let mut values = read(&self.folder.join(name))?.into_iter();
        let record = |&length| Codes::collect(limit, values.by_ref().take(length));
        Ok(self.lengths.iter().map(record).collect())
    }

    pub fn write(&self, name: &str, values: impl Iterator<Item = u32>) -> Result<()> {
        write(&self.folder.join(name), &values.collect::<Vec<_>>())
    }
}

fn read(path: &Path) -> Result<Vec<u32>> {
    let bytes = fs::read(path)?;
    let words = bytes.as_chunks().0.iter();
    Ok(words.map(|&word| u32::from_ne_bytes(word)).collect())
}

pub fn write<T: bytemuck::Pod>(path: &Path, values: &[T]) -> Result<()> {
    Ok(fs::write(path, bytemuck::cast_slice(values))?)
}
