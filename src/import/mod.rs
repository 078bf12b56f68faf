//! Other tools' models as `.hmm` source.
