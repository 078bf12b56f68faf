//! Errors and lints that need the whole model.
