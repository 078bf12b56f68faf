//! Each parser with what runs after it, as a function of bytes that must never panic.
//!
//! The fuzzers in `fuzz/` share this file.

use hmmc::annotation::{Labels, Sequence, eval};
use hmmc::diagnostic::{self, Reporter};
use hmmc::driver::{self, Compiled};
use hmmc::formats::results::paths::{Call, Format, Writer};
use hmmc::formats::sequences::Record;
use hmmc::formats::{self, Reader, annotation};
use hmmc::ide::{self, FormatError};
use hmmc::import;
use hmmc::tables::{Alphabet, Codes, Encoder, Tables, Unknown};
use hmmc::train::{Data, Method, Trainer};
use hmmc::{DecodeMethod, DecodeOptions, Model};
use hmmc::{PriorChoice, SavedFile, TrainOptions};
use std::io::{BufRead, BufReader, Cursor, Write};
use std::sync::LazyLock;

pub struct Target {
    /// Returns whether the input was accepted.
    pub run: fn(&[u8]) -> bool,
    /// Inputs that are accepted, for mutations to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

pub const SOURCE: Target = Target {
    run: source,
    seeds: || owned(&MODELS),
};
pub const COMPILED: Target = Target {
    run: compiled,
    seeds: compiled_seeds,
};
pub const COUNTS: Target = Target {
    run: counts,
    seeds: counts_seeds,
};
pub const IMPORT: Target = Target {
    run: imported,
    seeds: || owned(&FOREIGN_MODELS),
};
pub const SEQUENCES: Target = Target {
    run: sequences,
    seeds: sequence_seeds,
};
pub const ANNOTATION: Target = Target {
    run: annotated,
    seeds: || owned(&ANNOTATIONS),
};

const GENES: &str = include_str!("seeds/genes.hmm");
const MODELS: [&str; 4] = [
    GENES,
    include_str!("seeds/profile.hmm"),
    include_str!("seeds/weather.hmm"),
    include_str!("seeds/chain.hmm"),
];
const FOREIGN_MODELS: [&str; 3] = [
    include_str!("../interop/files/motif.hmmer"),
    include_str!("../interop/files/spinners.stochhmm"),
    include_str!("seeds/model.json"),
];
const ANNOTATIONS: [&str; 4] = [
    include_str!("seeds/genes.gff3"),
    include_str!("seeds/genes.gtf"),
    "track name=genes\nchr\t3\t15\tCDS\t0\t+\nchr\t18\t30\tCDS\t0\t-\t18\t30\t0\t1\t12,\t0,\n",
    ">chr\nspace space space start start start codon codon codon codon codon codon stop stop stop \
     space space space -stop -stop -stop -codon -codon -codon -codon -codon -codon \
     -start -start -start space space\n",
];
/// What the annotations are of: a gene on each strand.
const CHROMOSOME: &str = "CCCATGAAACCCTAAGGGTTAGGGTTTCATCC";

/// Above this many transitions and emission entries a model is compiled but not run.
const LARGEST_RUN: usize = 5_000;
/// The magic number and the version, which the checksum follows.
const HEADER_BYTES: usize = 12;

static GENE_MODEL: LazyLock<Compiled> = LazyLock::new(|| build(GENES));
static TRAINER: LazyLock<Trainer> = LazyLock::new(|| Trainer::new(&GENE_MODEL.model).unwrap());
static SYMBOLS: LazyLock<Codes> =
    LazyLock::new(|| Encoder::new(&Alphabet::dna()).encode(CHROMOSOME).unwrap());

fn owned(texts: &[&str]) -> Vec<Vec<u8>> {
    texts.iter().map(|text| text.as_bytes().to_vec()).collect()
}

fn build(source: &str) -> Compiled {
    let build = driver::build(source, "seed");
    build
        .compiled
        .unwrap_or_else(|| panic!("{:#?}", build.diagnostics))
}

fn source(bytes: &[u8]) -> bool {
    let text = &String::from_utf8_lossy(bytes);
    let built = driver::build(text, "fuzz");
    let reporter = Reporter::new("fuzz.hmm", text);
    for diagnostic in built.diagnostics.iter().take(10) {
        reporter.human(diagnostic, false);
        reporter.json(diagnostic);
        reporter.github(diagnostic);
        diagnostic
            .fixes
            .iter()
            .for_each(|fix| drop(diagnostic::apply(text, &fix.edits)));
    }
    match ide::format(text) {
        Ok(formatted) => assert_eq!(
            ide::format(&formatted).ok(),
            Some(formatted),
            "a second format differs"
        ),
        Err(error) => assert!(matches!(error, FormatError::Syntax(_)), "{error}"),
    }
    let Some(Compiled { tables, .. }) = built.compiled else {
        assert!(
            built
                .diagnostics
                .iter()
                .any(|diagnostic| diagnostic.is_error())
        );
        return false;
    };
    tables.validate().unwrap();
    run_model(tables);
    true
}

/// The input is a compiled file without its header, which is made to fit.
fn compiled(body: &[u8]) -> bool {
    static FILE: LazyLock<Vec<u8>> = LazyLock::new(|| GENE_MODEL.tables.to_bytes());
    let file = [
        &FILE[..HEADER_BYTES],
        &crc32fast::hash(body).to_le_bytes(),
        body,
    ]
    .concat();
    Tables::from_bytes(&file).map(run_model).is_ok()
}

fn compiled_seeds() -> Vec<Vec<u8>> {
    let file = |source| {
        Tables {
            source: String::new(),
            ..build(source).tables
        }
        .to_bytes()
    };
    MODELS
        .map(|source| file(source).split_off(HEADER_BYTES + size_of::<u32>()))
        .into()
}

/// Asks a model every kind of question.
fn run_model(tables: Tables) {
    let entries: usize = tables
        .emissions
        .iter()
        .map(|emission| emission.probabilities.len())
        .sum();
    if tables.edges.len() + entries > LARGEST_RUN {
        return;
    }
    let model = Model::from_tables(tables).unwrap();
    let alphabet = &model.tables().alphabet;
    let Ok(mut generated) = model.generate(Some(14), 1) else {
        return;
    };
    generated.symbols.set(5, alphabet.any());
    let _ = model.encode(alphabet.text(generated.symbols.view()));
    let record = &Record::new("fuzz".into(), 0, generated.symbols);
    let Ok(expected) = model.transition_counts(record) else {
        return;
    };
    let ln_p = model.log_odds(record).unwrap().ln_p;
    assert!(ln_p.is_finite() && expected.counts.values().all(|count| count.is_finite()));
    for method in [
        DecodeMethod::Viterbi,
        DecodeMethod::Posterior,
        DecodeMethod::Best(2),
        DecodeMethod::Sample { count: 1, seed: 1 },
    ] {
        let options = DecodeOptions {
            method,
            ..Default::default()
        };
        let decoder = model.decoder(&options).unwrap();
        for path in decoder.decode(record).unwrap() {
            assert!(
                path.ln_p()
                    .is_none_or(|own| own.is_finite() && own <= ln_p + 1e-3)
            );
            let call = Call { record, path };
            for format in [Format::Bed, Format::Gff3, Format::Fasta, Format::Path] {
                let writer = Writer::new(format, model.tables(), decoder.names());
                writer.write_one(&call, &mut Vec::new()).unwrap();
            }
        }
    }
}

fn chromosome() -> [Sequence<'static>; 1] {
    [Sequence {
        name: "chr",
        evidence: SYMBOLS.view().into(),
        region_start: None,
        origin: None,
    }]
}

/// The input is a counts file or a prior file, whose checksum is made to fit.
fn counts(bytes: &[u8]) -> bool {
    static SOUND: LazyLock<Vec<u8>> = LazyLock::new(|| counts_seeds().remove(0));
    let mut file = bytes.to_vec();
    let body = bytes
        .splitn(2, |&byte| byte == b'\n')
        .last()
        .unwrap_or_default();
    let checksum = format!("{:08x}", crc32fast::hash(body.trim_ascii()));
    let key = b"\"checksum\":\"";
    if let Some(start) = bytes
        .windows(key.len() + checksum.len())
        .position(|text| text.starts_with(key))
    {
        file[start + key.len()..][..checksum.len()].copy_from_slice(checksum.as_bytes());
    }
    let saved = |bytes: &[u8]| SavedFile {
        name: String::new(),
        bytes: bytes.into(),
    };
    let with_prior = TrainOptions {
        prior: PriorChoice::Saved(saved(&file)),
        ..TrainOptions::default()
    };
    let (model, both) = (
        hmmc::Model::parse(GENES).unwrap(),
        [Ok(saved(&file)), Ok(saved(&SOUND))],
    );
    let _ = model.train_from_counts(both, TrainOptions::default());
    let outcomes = [
        model.train_from_counts([Ok(saved(&file))], TrainOptions::default()),
        model.train_from_counts([Ok(saved(&SOUND))], with_prior),
    ];
    assert!(
        !outcomes
            .iter()
            .any(|it| matches!(it, Err(hmmc::Error::Model(_))))
    );
    outcomes.iter().any(Result::is_ok)
}

fn counts_seeds() -> Vec<Vec<u8>> {
    let model = hmmc::Model::parse(GENES).unwrap();
    let bytes = model
        .count(chromosome(), TrainOptions::default())
        .unwrap()
        .file;
    let file = SavedFile {
        name: String::new(),
        bytes: bytes.clone(),
    };
    let fit = model.train_from_counts([Ok(file)], TrainOptions::default());
    vec![bytes, fit.unwrap().prior_file()]
}

fn imported(bytes: &[u8]) -> bool {
    import::import(&String::from_utf8_lossy(bytes), None)
        .map(|imported| build(&imported.source))
        .is_ok()
}

/// The records must not depend on how the text is cut into buffers.
fn sequences(bytes: &[u8]) -> bool {
    static ENCODERS: LazyLock<[Encoder; 4]> = LazyLock::new(|| {
        let words = ["walk", "shop", "n/a"].map(String::from).into();
        let letters = ["é", "a", "A", " ", "#"].map(String::from).into();
        let custom = [
            Alphabet::custom(words, Unknown::Token("?".into())),
            Alphabet::custom(letters, Unknown::EveryUnlisted),
        ];
        [
            &Alphabet::dna(),
            &Alphabet::protein(),
            &custom[0],
            &custom[1],
        ]
        .map(Encoder::new)
    });
    let open = || formats::open(Cursor::new(bytes.to_vec())).ok();
    let accepted = ENCODERS.each_ref().map(|encoder| {
        let whole = open().and_then(|text| records(text, encoder));
        let cut = open().and_then(|text| records(BufReader::with_capacity(7, text), encoder));
        assert_eq!(whole, cut, "the size of the buffer changes the records");
        whole.is_some()
    });
    accepted[..3].contains(&true)
}

fn records(text: impl BufRead, encoder: &Encoder) -> Option<Vec<(String, Codes)>> {
    let mut reader = Reader::new(text, encoder.clone().into(), 0);
    let records = std::iter::from_fn(|| reader.next(|_| true).transpose());
    records
        .map(|record| record.ok().map(|record| (record.name, record.symbols)))
        .collect()
}

fn sequence_seeds() -> Vec<Vec<u8>> {
    let fasta = "\u{feff}>one first\r\nACGTNNacgt\r\n; note\r\nRYAC GT\r\n\r\n>two\r\nGATTACA";
    let fastq = "@read/1\nACGT\nAC\n+\n@III\n+I\n@read/2\nGG\n+read/2\n>I\n";
    let mut seeds = owned(&[
        fasta,
        fastq,
        ">p\nMKVLXBZ*\n",
        "walk shop ?\n\nn/a,walk,\"shop\"\n",
    ]);
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
    gzip.write_all(fastq.as_bytes()).unwrap();
    seeds.push(gzip.finish().unwrap());
    seeds.push(zstd::encode_all(fasta.as_bytes(), 1).unwrap());
    seeds.push(fasta.encode_utf16().flat_map(u16::to_le_bytes).collect());
    seeds
}

fn annotated(bytes: &[u8]) -> bool {
    let (tables, sequences) = (TRAINER.tables(), chromosome());
    if let Ok(file) = annotation::read(bytes, None) {
        let other = annotation::read(ANNOTATIONS[0].as_bytes(), None).unwrap();
        for (predicted, truth) in [(&file, &other), (&other, &file), (&file, &file)] {
            let _ = eval::evaluate(predicted.clone(), truth.clone(), &Default::default());
        }
    }
    let Ok(annotation) = annotation::read(bytes, Some(tables)) else {
        return false;
    };
    let Ok(labels) = Labels::new(tables, annotation, &Default::default()) else {
        return false;
    };
    let labelled = Data::unlabelled(&sequences, 0)
        .unwrap()
        .labelled(tables, labels);
    labelled.is_ok_and(|(data, _)| data.pass(tables, Method::BaumWelch).is_ok())
}
