//! The textbook algorithms on unoptimized tables: slow, obvious, the judge of the kernels.
