//! Diagrams, trellises and plots.
