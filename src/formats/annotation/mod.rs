//! Reading BED, GFF3, GTF and paths.
