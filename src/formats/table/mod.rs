//! Tables: one row for each position, and a column for each track.
//!
//! A `schema` says which columns are wanted. `detect` finds the header in the first lines, and
//! `layout` the columns in it. `rows` then reads one row at a time: `scanner` cuts its cells,
//! `screen` passes over the lines that are no rows, and `keys` finds its record and its bases.
//! `gather` sorts the rows into records. `tracks` adds the values from the files of `--track`.

mod bigwig;
mod cells;
mod detect;
mod echo;
mod gather;
mod head;
mod header;
mod keys;
mod labels;
mod layout;
mod numbers;
mod options;
mod profile;
mod resample;
mod rows;
mod scanner;
mod schema;
mod screen;
mod shape;
mod survey;
mod text_or_table;
mod track_file;
mod tracks;

pub use cells::Dialect;
pub use echo::Header;
pub use options::{Bin, KeepText, ReadOptions, TrackFile};

pub use labels::LABEL;
pub use layout::GENERATED;

pub(crate) use {
    bigwig::is_bigwig,
    layout::SEQUENCE,
    profile::{Moments, Profile},
    schema::{CellReader, LabelColumn, NO_VALUE, SYMBOL, as_code, as_value},
    shape::matches as columns_named,
    survey::{Survey, Surveyed, VALUE, survey},
    track_file::is_bed,
};
pub(super) use {
    echo::Echo,
    gather::gather,
    labels::{decoded_column, read_labels},
    rows::{Opened, Table},
    scanner::more_than,
    schema::{Schema, other_spelling},
    tracks::TrackFiles,
};
