//! Problems that show only when a valid model is lowered to tables.
