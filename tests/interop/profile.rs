//! examples/profile.hmm learns a family from its unaligned members.

use crate::common::Scratch;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const LENGTH: usize = 30;

fn residue(rng: &mut impl RngExt) -> char {
    b"ACDEFGHIKLMNPQRSTVWY"[rng.random_range(0..20)].into()
}

/// Copies of one random protein, with substitutions, insertions and deletions, one a line.
fn family(rng: &mut impl RngExt, count: usize) -> Vec<String> {
    let ancestor: Vec<char> = (0..LENGTH).map(|_| residue(rng)).collect();
    let mut mutate = |&kept: &char| match rng.random_range(0..40) {
        0 => String::new(),
        1 => format!("{kept}{}", residue(rng)),
        2..10 => residue(rng).into(),
        _ => kept.into(),
    };
    let member = |_| ancestor.iter().map(&mut mutate).collect::<String>() + "\n";
    (0..count).map(member).collect()
}

#[test]
fn training_tells_new_members_from_strangers() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let (members, strangers) = (family(&mut rng, 30), family(&mut rng, 10));
    let scratch = Scratch::new();
    let source = scratch
        .read("examples/profile.hmm")
        .replace("= 150", &format!("= {LENGTH}"));
    scratch.write("profile.hmm", source);
    scratch
        .pipe("train profile.hmm - -o family.hmm", members[..20].concat())
        .ok();
    let bits = |proteins: &[String]| -> Vec<f64> {
        let table = scratch.pipe("score family.hmm", proteins.concat()).ok();
        let cells = table
            .lines()
            .skip(1)
            .map(|row| row.rsplit('\t').next().unwrap());
        cells.map(|cell| cell.parse().unwrap()).collect()
    };
    let (members, strangers) = (bits(&members[20..]), bits(&strangers));
    assert_eq!((members.len(), strangers.len()), (10, 10));
    assert!(members.iter().all(|&bits| bits > 10.0), "{members:?}");
    assert!(strangers.iter().all(|&bits| bits < 0.0), "{strangers:?}");
}
