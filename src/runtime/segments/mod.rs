//! Paths to what is reported: runs of labels or states, and features.
