//! Sequences and paths beyond the single best: generating, sampling, the N best, the most accurate.
