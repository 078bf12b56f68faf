//! Counts and priors as files, for training that is spread over machines.

use super::data::{Data, Pass};
use super::options::{Method, SavedFile, TrainOptions};
use super::prior::Prior;
use super::rows::Rows;
use super::scales::Scales;
use super::trainer::{Trained, Trainer};
use crate::annotation::Sequence;
use crate::error::Error;
use crate::families::Guard;
use crate::runtime::Counts;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

/// The version of the counts and prior files that this library reads and writes.
pub const FORMAT_VERSION: u32 = 1;

/// More than any data gives, and little enough that sums of counts stay finite.
const MAX_COUNT: f64 = 1e30;

/// The first line of a file. The second holds the numbers.
#[derive(Serialize, Deserialize)]
struct Header {
    /// `counts` or `prior`.
    hmmc: String,
    version: u32,
    fingerprint: String,
    checksum: String,
}

/// What a counts file holds. The first release wrote only the pass.
#[derive(Serialize, Deserialize)]
struct SavedCounts {
    symbols: u64,
    ln_p: f64,
    counts: Counts,
    method: Option<Method>,
    /// A digest of the records' names, which tells equal counts of other records from a copy.
    records: Option<String>,
    /// The groups of states that the model and the annotation leave identical.
    #[serde(default)]
    identical: Vec<Vec<usize>>,
    #[serde(default, skip_serializing_if = "Scales::is_empty")]
    scales: Scales,
    /// A model with bare families can make no pass. Its file has a sample of the data instead, with
    /// the number of rows that it stands for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    samples: Vec<(Rows, u64)>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    has_labels: bool,
}

/// What a prior file holds.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum SavedPrior {
    Rows(Vec<f64>),
    WithFamilies {
        rows: Vec<f64>,
        families: Vec<Guard>,
    },
}

impl Trainer {
    /// The counts file of a pass with [`tables`](Self::tables).
    pub(crate) fn save_counts(&self, data: &Data, pass: &Pass, method: Method) -> Vec<u8> {
        let counts = SavedCounts {
            symbols: pass.symbols,
            ln_p: pass.ln_p,
            counts: pass.counts.clone(),
            scales: self.scales.clone(),
            method: Some(method),
            records: Some(digest_of_names(data.sequences)),
            identical: self.identical_states(data),
            samples: Vec::new(),
            has_labels: false,
        };
        save("counts", self.fingerprint(), &counts)
    }

    /// The counts file of a model with bare families.
    pub(crate) fn save_sample(&self, data: &Data, has_labels: bool) -> Vec<u8> {
        let (model, symbols) = (&self.sketch.model, data.symbols() as u64);
        let counts = SavedCounts {
            symbols,
            ln_p: 0.0,
            counts: Counts::zeros(self.sketch.tables()),
            scales: Scales::new(model, data.sequences),
            method: None,
            records: Some(digest_of_names(data.sequences)),
            identical: Vec::new(),
            samples: vec![(Rows::new(model, data.sequences), symbols)],
            has_labels,
        };
        save("counts", self.fingerprint(), &counts)
    }

    /// Makes one update from the sum of some counts files, and also returns that sum. For a model
    /// with bare families, it only gives those their first numbers.
    pub(crate) fn update_from_files(
        &mut self,
        files: impl IntoIterator<Item = Result<SavedFile, Error>>,
        options: &TrainOptions,
    ) -> Result<(Trained, Pass), Error> {
        let sum = self.sum_counts(files)?;
        self.set_scales(sum.scales);
        let mut pass = Pass {
            symbols: sum.symbols,
            ln_p: sum.ln_p,
            counts: sum.counts,
        };
        if self.sketch.layout.has_bare() {
            self.fill_bare(Rows::joined(&sum.samples), sum.has_labels)?;
            (pass.ln_p, pass.counts) = (f64::NAN, Counts::zeros(self.tables()));
            return Ok((self.unchanged(&pass, options)?, pass));
        }
        Ok((self.update(&pass, &sum.identical, options)?, pass))
    }

    fn sum_counts(
        &self,
        files: impl IntoIterator<Item = Result<SavedFile, Error>>,
    ) -> Result<SavedCounts, Error> {
        // The name of each file by its ln P and its checksum, and the first file that gave its method.
        let (mut names, mut first_method) = (HashMap::new(), None);
        let mut sum: Option<SavedCounts> = None;
        for file in files {
            let file = file?;
            let more = self.load_counts(&file)?;
            let key = (more.ln_p.to_bits(), digest(&json(&more)));
            if let Some(earlier) = names.insert(key, file.name.clone()) {
                return Err(file.fault(format!(
                    "these are the same counts as in {earlier}, so their sequences would count twice"
                )));
            }
            if let Some(method) = more.method
                && let (first, earlier) = first_method.get_or_insert((method, file.name.clone()))
                && *first != method
            {
                return Err(file.fault(format!(
                    "these counts and those in {earlier} were made with different values of `--method`"
                )));
            }
            match &mut sum {
                Some(sum) => sum.add(more),
                None => sum = Some(more),
            }
        }
        sum.ok_or_else(|| Error::Usage("--counts needs a file".into()))
    }

    fn load_counts(&self, file: &SavedFile) -> Result<SavedCounts, Error> {
        let saved: SavedCounts = file.load("counts", self.fingerprint())?;
        let (counts, zeros) = (&saved.counts, Counts::zeros(self.tables()));
        let shape = |counts: &Counts| {
            let emissions = Vec::from_iter(counts.emissions.iter().map(Vec::len));
            (counts.edges.len(), counts.distributions.len(), emissions)
        };
        let mut distributions = counts.distributions.iter().zip(&zeros.distributions);
        let is_sound = shape(counts) == shape(&zeros)
            && counts.numbers().all(is_count)
            && distributions.all(|(own, zeros)| own.fits(zeros))
            && saved.scales.fit(&self.start.model)
            && saved.samples.len() == usize::from(self.sketch.layout.has_bare())
            && saved.samples.iter().all(|it| it.0.fit(&self.start.model));
        is_sound.then_some(saved).ok_or_else(|| file.damaged())
    }

    /// The file of a prior.
    pub(crate) fn save_prior(&self, prior: &Prior) -> Vec<u8> {
        let (rows, families) = (prior.counts.clone(), prior.guards.clone());
        let saved = match families.is_empty() {
            true => SavedPrior::Rows(rows),
            false => SavedPrior::WithFamilies { rows, families },
        };
        save("prior", self.shape_fingerprint(), &saved)
    }

    /// Reads a prior that was made for a model of the same shape, whatever its numbers.
    pub(super) fn load_prior(&self, file: &SavedFile) -> Result<Prior, Error> {
        let (counts, guards) = match file.load("prior", self.shape_fingerprint())? {
            SavedPrior::Rows(rows) => (rows, Vec::new()),
            SavedPrior::WithFamilies { rows, families } => (rows, families),
        };
        let shape = |guards: &[Guard]| Vec::from_iter(guards.iter().map(|it| it.distances.len()));
        let is_guard = |it: &Guard| is_count(&it.weight) && it.distances.iter().all(|&it| it > 0.0);
        let is_sound = counts.len() == self.start.values.len()
            && counts.iter().all(is_count)
            && shape(&guards) == shape(&self.guards)
            && guards.iter().all(is_guard);
        let prior = Prior { counts, guards };
        is_sound.then_some(prior).ok_or_else(|| file.damaged())
    }

    /// A digest of all that counts depend on. The model's name and comments are left out.
    fn fingerprint(&self) -> String {
        let tables = self.sketch.tables();
        let mut bytes = json(&(
            &tables.alphabet,
            &tables.states,
            &tables.nodes,
            &tables.edges,
            &tables.emissions,
        ));
        if !tables.tracks.is_empty() {
            bytes.extend(json(&(&tables.tracks, &tables.distributions)));
        }
        digest(&bytes)
    }

    /// A digest of the states, the rows and their zeros, which training does not change.
    fn shape_fingerprint(&self) -> String {
        let layout = &self.start.layout;
        let mut zeros = Vec::from_iter(self.start.values.iter().map(|&value| value == 0.0));
        (layout.members.iter()).for_each(|it| zeros[it.entries.clone()].fill(false));
        zeros[layout.first_tied..].fill(false);
        let rows = Vec::from_iter(layout.rows());
        digest(&json(&(&self.tables().states, rows, zeros)))
    }
}

impl SavedCounts {
    fn add(&mut self, more: Self) {
        self.symbols = self.symbols.saturating_add(more.symbols);
        self.ln_p += more.ln_p;
        self.counts.add(&more.counts);
        self.scales.add(&more.scales);
        self.identical.retain(|it| more.identical.contains(it));
        self.samples.extend(more.samples);
        self.has_labels |= more.has_labels;
    }
}

impl SavedFile {
    fn fault(&self, cause: String) -> Error {
        Error::Input(format!("{}: {cause}", self.name))
    }

    fn damaged(&self) -> Error {
        self.fault("the file is cut short or damaged".into())
    }

    /// The numbers in a file of this `kind`, which must have our fingerprint.
    fn load<T: DeserializeOwned>(&self, kind: &str, ours: String) -> Result<T, Error> {
        if !(self.bytes).starts_with(format!("{{\"hmmc\":\"{kind}\"").as_bytes()) {
            return Err(self.fault(format!(
                "this is not a {kind} file; `hmmc train --write-{kind}` writes one"
            )));
        }
        let end = memchr::memchr(b'\n', &self.bytes).ok_or_else(|| self.damaged())?;
        let (header, body) = self.bytes.split_at(end);
        let header: Header = serde_json::from_slice(header).map_err(|_| self.damaged())?;
        let (version, theirs) = (header.version, header.fingerprint);
        if version != FORMAT_VERSION {
            Err(self.fault(format!(
                "the file has format {version}, and this version of hmmc reads format {FORMAT_VERSION}"
            )))
        } else if header.checksum != digest(body.trim_ascii()) {
            Err(self.damaged())
        } else if theirs != ours {
            Err(self.fault(format!(
                "the file was made with another model: its fingerprint is {theirs}, and this model's is {ours}"
            )))
        } else {
            serde_json::from_slice(body).map_err(|_| self.damaged())
        }
    }
}

fn is_count(count: &f64) -> bool {
    (0.0..=MAX_COUNT).contains(count)
}

fn json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("lists of numbers and names are valid JSON")
}

fn digest_of_names(sequences: &[Sequence]) -> String {
    digest(&json(&Vec::from_iter(sequences.iter().map(|it| it.name))))
}

fn digest(bytes: &[u8]) -> String {
    format!("{:08x}", crc32fast::hash(bytes))
}

fn save(kind: &str, fingerprint: String, content: &impl Serialize) -> Vec<u8> {
    let body = json(content);
    let header = Header {
        hmmc: kind.into(),
        version: FORMAT_VERSION,
        fingerprint,
        checksum: digest(&body),
    };
    [&json(&header)[..], b"\n", &body, b"\n"].concat()
}
