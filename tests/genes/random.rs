//! Seeded random models that use every form of emission and duration.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    End,
    Anywhere,
    Stationary,
}

#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    pub ending: Ending,
    pub mirror: bool,
    /// Whether emissions may have an `order` or an `except` that looks back.
    pub context: bool,
}

pub struct Random(Xoshiro256PlusPlus);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0.random_range(0..limit)
    }

    pub fn symbols(&mut self, length: usize) -> Vec<u32> {
        (0..length).map(|_| self.below(4) as u32).collect()
    }

    fn word(&mut self, length: usize) -> String {
        (0..length)
            .map(|_| ['A', 'C', 'G', 'T'][self.below(4)])
            .collect()
    }

    fn weights(&mut self, keys: impl IntoIterator<Item = impl ToString>) -> String {
        let mut keys: Vec<String> = keys.into_iter().map(|key| key.to_string()).collect();
        keys.sort();
        keys.dedup();
        let items: Vec<_> = (keys.iter())
            .map(|key| format!("{key}: {}", 1 + self.below(9)))
            .collect();
        format!("normalize {{{}}}", items.join(", "))
    }

    fn row(&mut self) -> String {
        self.weights(["A", "C", "G", "T"])
    }

    fn part(&mut self, context: bool) -> String {
        let length = 1 + self.below(3);
        match self.below(if context { 7 } else { 4 }) {
            0 => self.row(),
            1 => "shared".to_owned(),
            2 => {
                let words: Vec<_> = (0..2 + self.below(12)).map(|_| self.word(length)).collect();
                format!("words {}", self.weights(words))
            }
            3 => format!(
                "words {} except {{{}}}",
                self.weights(["AA", "AC", "CA", "GT", "TT"]),
                self.word(1)
            ),
            4 => format!(
                "order 2 {{AC: {}, GA: {}, _: {}}}",
                self.row(),
                self.row(),
                self.row()
            ),
            5 => format!("shared except {{{}}}", self.word(length)),
            _ => format!(
                "order 1 {{T: {}, _: {}}} except {{{}}}",
                self.row(),
                self.row(),
                self.word(length)
            ),
        }
    }

    fn state(&mut self, name: &str, context: bool) -> String {
        let parts: Vec<_> = (0..1 + self.below(2)).map(|_| self.part(context)).collect();
        let lasts = match self.below(8) {
            0 => " lasts 2".to_owned(),
            1 => " lasts 1..6".to_owned(),
            2 => format!(" lasts {}", self.weights([1, 2, 4])),
            3 => " lasts 1.. mean 1.7".to_owned(),
            4 => " lasts 2.. mean 3".to_owned(),
            _ => String::new(),
        };
        format!("state {name} emits {}{lasts}\n", parts.join(" then "))
    }

    /// A model of `host`, and of `a`, `b` and the silent `s`, which may be in a `mirror` block.
    pub fn model(&mut self, recipe: Recipe) -> String {
        let mut text = format!("alphabet dna\nemission shared = {}\n", self.row());
        text += &match (recipe.ending, self.below(2)) {
            (Ending::Stationary, _) => "state host emits [0.3, 0.2, 0.2, 0.3]\n".to_owned(),
            (_, 0) => self.state("host", recipe.context),
            _ => "state host emits shared\n".to_owned(),
        };
        let (begin, last) = match recipe.ending {
            Ending::End => ("host", "end"),
            Ending::Anywhere => ("host", "host"),
            Ending::Stationary => ("stationary", "host"),
        };
        text += &format!(
            "begin -> {begin}\nhost -> {}\n",
            self.weights(["host", "a", "s", last])
        );
        let mut block =
            self.state("a", recipe.context) + &self.state("b", recipe.context) + "silent s\n";
        for (state, needed) in [("a", "host"), ("b", "a"), ("s", "b")] {
            let others = ["host", "a", "b", "s"].into_iter();
            let mut targets: Vec<_> = others.filter(|_| self.below(2) == 0).collect();
            targets.retain(|&target| (state, target) != ("s", "s"));
            targets.push(needed);
            block += &format!("{state} -> {}\n", self.weights(targets));
        }
        // A feature changes how a duration is written out, and must change no probability.
        block += ["", "feature F from a to a\n"][self.below(2)];
        text + &if recipe.mirror {
            format!("mirror {{\n{block}}}\n")
        } else {
            block
        }
    }
}
