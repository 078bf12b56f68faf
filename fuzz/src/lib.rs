//! Hands the targets of `tests/hard_input` to libFuzzer.

#[path = "../../tests/hard_input/targets.rs"]
pub mod targets;

use std::fs;
use std::path::Path;

/// Makes a program fuzz one of [`targets`].
#[macro_export]
macro_rules! fuzz {
    ($target:ident) => {
        libfuzzer_sys::fuzz_target!(
            init: $crate::sow(env!("CARGO_BIN_NAME"), &$crate::targets::$target),
            |bytes: &[u8]| {
                ($crate::targets::$target.run)(bytes);
            }
        );
    };
}

/// Writes a target's seeds to the folder where cargo-fuzz keeps its corpus.
pub fn sow(name: &str, target: &targets::Target) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("corpus")
        .join(name);
    fs::create_dir_all(&folder).unwrap();
    for (index, seed) in (target.seeds)().iter().enumerate() {
        fs::write(folder.join(format!("seed-{index}")), seed).unwrap();
    }
}
