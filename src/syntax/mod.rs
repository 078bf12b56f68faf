//! Source text to a syntax tree: logos cuts tokens and statements, pest parses each statement.
