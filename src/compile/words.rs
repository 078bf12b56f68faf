//! `words` as a small automaton.
//!
//! Words share their nodes up to where they part, as in a trie, and again once each is the only one
//! left and their endings agree. `{ATG, GTG, TTG}` takes three nodes. The shape depends on the words
//! alone, not on their probabilities, and every word is settled at one symbol of one node.

use super::graph::normalize;
use foldhash::HashMap;

/// Every word starts at point 0 and finishes at point 1.
#[derive(Debug)]
pub(super) struct Automaton {
    pub points: usize,
    pub steps: Vec<Step>,
}

/// One node, which leads from a point to another.
#[derive(Debug)]
pub(super) struct Step {
    pub from: usize,
    pub to: usize,
    pub probability: f64,
    /// The symbol's place in the word, from 0.
    pub offset: usize,
    pub choices: Vec<Choice>,
}

/// A symbol that a step may emit.
#[derive(Clone, Debug)]
pub(super) struct Choice {
    pub symbol: u32,
    pub probability: f64,
    /// The word that this symbol settles.
    pub word: Option<usize>,
}

/// The automaton of the words that `chosen` indexes, with their probabilities scaled to sum to 1.
pub(super) fn automaton(words: &[Vec<u32>], weights: &[f64], mut chosen: Vec<usize>) -> Automaton {
    chosen.sort_by_key(|&word| &words[word]);
    let mut builder = Builder {
        automaton: Automaton {
            points: 2,
            steps: Vec::new(),
        },
        endings: HashMap::default(),
    };
    let mut forks = vec![(0, 0, &chosen[..])];
    while let Some((from, offset, group)) = forks.pop() {
        let mut branches = Vec::new();
        for branch in group.chunk_by(|&a, &b| words[a][offset] == words[b][offset]) {
            let word = &words[branch[0]];
            let settled = branch.len() == 1 || offset + 1 == word.len();
            let to = if settled {
                builder.ending(word, offset + 1)
            } else {
                let point = builder.point();
                forks.push((point, offset + 1, branch));
                point
            };
            let choice = Choice {
                symbol: word[offset],
                probability: branch.iter().map(|&word| weights[word]).sum(),
                word: settled.then_some(branch[0]),
            };
            branches.push((to, choice));
        }
        builder.fork(from, offset, branches);
    }
    builder.automaton
}

struct Builder {
    automaton: Automaton,
    /// The point from which one symbol leads to a point that has no choice left.
    endings: HashMap<(u32, usize), usize>,
}

impl Builder {
    fn point(&mut self) -> usize {
        self.automaton.points += 1;
        self.automaton.points - 1
    }

    /// The point from which the rest of a word is certain.
    fn ending(&mut self, word: &[u32], start: usize) -> usize {
        (start..word.len()).rev().fold(1, |to, offset| {
            let symbol = word[offset];
            if let Some(&point) = self.endings.get(&(symbol, to)) {
                return point;
            }
            let point = self.point();
            self.endings.insert((symbol, to), point);
            let choice = Choice {
                symbol,
                probability: 1.0,
                word: None,
            };
            self.fork(point, offset, vec![(to, choice)]);
            point
        })
    }

    /// Adds one step for each point that the branches lead to.
    fn fork(&mut self, from: usize, offset: usize, mut branches: Vec<(usize, Choice)>) {
        branches.sort_by_key(|&(to, _)| to);
        let weights = |group: &[(usize, Choice)]| -> Vec<f64> {
            group.iter().map(|(_, choice)| choice.probability).collect()
        };
        let groups = || branches.chunk_by(|a, b| a.0 == b.0);
        let mut shares: Vec<f64> = groups().map(|group| weights(group).iter().sum()).collect();
        normalize(&mut shares);
        for (group, probability) in groups().zip(shares) {
            let mut within = weights(group);
            normalize(&mut within);
            let choices = (group.iter().zip(within))
                .map(|((_, choice), probability)| Choice {
                    probability,
                    ..*choice
                })
                .collect();
            self.automaton.steps.push(Step {
                from,
                to: group[0].0,
                probability,
                offset,
                choices,
            });
        }
    }
}
