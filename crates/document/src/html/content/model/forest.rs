//! Evaluates boosted decision trees. The trees are oblivious: each asks the same questions of every
//! block, so no branch of the code depends on the page.

use std::{array, collections::HashMap};

use foldhash::fast::RandomState;
use serde::Deserialize;

/// Named measurements, with one value for each block.
#[derive(Default)]
pub struct Signals {
    pub columns: Vec<(String, Vec<f32>)>,
}

impl Signals {
    pub fn add(&mut self, name: impl Into<String>, values: impl Iterator<Item = f32>) {
        self.columns.push((name.into(), values.collect()));
    }
}

const DEPTH: usize = 6;
const LEAVES: usize = 1 << DEPTH;
const BYTE_VALUES: usize = 256;
/// Blocks are scored this many at a time, which the compiler turns into vector instructions.
const LANES: usize = 32;
/// The sums of this many blocks fit in the registers.
const GROUP: usize = 8;

#[derive(Deserialize)]
#[serde(from = "SavedForest")]
pub struct Forest {
    signals: Vec<String>,
    /// The distinct questions of all trees, each as the index of a signal and a threshold.
    questions: Vec<(usize, f32)>,
    /// The questions that each tree asks.
    trees: Vec<[u16; DEPTH]>,
    /// The log-odds of each tree in thousandths, for each pattern of answers. Zeros follow the last
    /// tree, so that any byte can index a tree's leaves without a check.
    leaves: Vec<i32>,
}

#[derive(Deserialize)]
struct SavedForest {
    signals: Vec<String>,
    trees: Vec<SavedTree>,
}

#[derive(Deserialize)]
struct SavedTree(Vec<(usize, f32)>, Vec<i32>);

impl From<SavedForest> for Forest {
    fn from(SavedForest { signals, trees }: SavedForest) -> Self {
        let mut questions = Vec::new();
        let mut places = HashMap::new();
        let mut place = |(signal, threshold): (usize, f32)| {
            *places
                .entry((signal, threshold.to_bits()))
                .or_insert_with(|| {
                    questions.push((signal, threshold));
                    u16::try_from(questions.len() - 1)
                        .expect("a forest has a few thousand questions")
                })
        };
        // A shallower tree repeats its questions, and its leaves with them.
        let leaves = trees
            .iter()
            .flat_map(|SavedTree(_, leaves)| leaves.iter().copied().cycle().take(LEAVES));
        let asked = trees
            .iter()
            .map(|SavedTree(asked, _)| array::from_fn(|level| place(asked[level % asked.len()])));
        Self {
            signals,
            trees: asked.collect(),
            leaves: leaves.chain([0; BYTE_VALUES - LEAVES]).collect(),
            questions,
        }
    }
}

impl Forest {
    /// Returns the probability that each block is content.
    pub fn predict(&self, signals: &Signals) -> Vec<f32> {
        let by_name: HashMap<_, _, RandomState> = signals
            .columns
            .iter()
            .map(|(name, values)| (name, values))
            .collect();
        let columns: Vec<_> = self.signals.iter().map(|name| by_name[name]).collect();
        let count = columns[0].len();
        let mut values = vec![[0.0; LANES]; columns.len()];
        let mut answers = vec![[0_u8; LANES]; self.questions.len()];
        let mut patterns = vec![[0_u8; LANES]; self.trees.len()];
        let mut probabilities = Vec::with_capacity(count + GROUP);
        for start in (0..count).step_by(LANES) {
            let length = LANES.min(count - start);
            for (lanes, column) in values.iter_mut().zip(&columns) {
                match column[start..].first_chunk() {
                    Some(whole) => *lanes = *whole,
                    None => lanes[..length].copy_from_slice(&column[start..]),
                }
            }
            for (lanes, &(signal, threshold)) in answers.iter_mut().zip(&self.questions) {
                *lanes = array::from_fn(|lane| u8::from(values[signal][lane] > threshold));
            }
            for (own, asked) in patterns.iter_mut().zip(&self.trees) {
                *own = asked.iter().rev().fold([0; LANES], |pattern, &question| {
                    array::from_fn(|lane| {
                        pattern[lane].wrapping_add(pattern[lane])
                            | answers[usize::from(question)][lane]
                    })
                });
            }
            for first in (0..length).step_by(GROUP) {
                let sums = self.sum_leaves(&patterns, first);
                probabilities.extend(sums.map(|sum| 1.0 / (1.0 + (sum as f32 / -1000.0).exp())));
            }
        }
        probabilities.truncate(count);
        probabilities
    }

    /// Adds up the leaves of all trees for the group of lanes that starts at `first`.
    fn sum_leaves(&self, patterns: &[[u8; LANES]], first: usize) -> [i32; GROUP] {
        let mut sums = [0; GROUP];
        let tables = self.leaves.windows(BYTE_VALUES).step_by(LEAVES);
        for (pattern, leaves) in patterns.iter().zip(tables) {
            for (sum, &leaf) in sums.iter_mut().zip(&pattern[first..first + GROUP]) {
                *sum += leaves[usize::from(leaf)];
            }
        }
        sums
    }
}
