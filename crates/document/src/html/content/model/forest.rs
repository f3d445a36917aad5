//! Evaluates boosted decision trees. The trees are oblivious: each asks the same questions of every
//! block, so no branch of the code depends on the page.

use std::{array, collections::HashMap};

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
/// Blocks are scored this many at a time, which the compiler turns into vector instructions.
const LANES: usize = 32;

#[derive(Deserialize)]
#[serde(from = "SavedForest")]
pub struct Forest {
    signals: Vec<String>,
    /// The distinct questions of all trees, each as the index of a signal and a threshold.
    questions: Vec<(usize, f32)>,
    /// Each tree has the questions that it asks, and its log-odds in thousandths for each pattern
    /// of answers.
    trees: Vec<([usize; DEPTH], [i16; 1 << DEPTH])>,
}

#[derive(Deserialize)]
struct SavedForest {
    signals: Vec<String>,
    trees: Vec<SavedTree>,
}

#[derive(Deserialize)]
struct SavedTree(Vec<(usize, f32)>, Vec<i16>);

impl From<SavedForest> for Forest {
    fn from(SavedForest { signals, trees }: SavedForest) -> Self {
        let mut questions = Vec::new();
        let mut places = HashMap::new();
        let mut place = |(signal, threshold): (usize, f32)| {
            *places
                .entry((signal, threshold.to_bits()))
                .or_insert_with(|| {
                    questions.push((signal, threshold));
                    questions.len() - 1
                })
        };
        // A shallower tree repeats its questions, and its leaves with them.
        let trees = trees.iter().map(|SavedTree(asked, leaves)| {
            (
                array::from_fn(|level| place(asked[level % asked.len()])),
                array::from_fn(|leaf| leaves[leaf % leaves.len()]),
            )
        });
        Self {
            signals,
            trees: trees.collect(),
            questions,
        }
    }
}

impl Forest {
    /// Returns the probability that each block is content.
    pub fn predict(&self, signals: &Signals) -> Vec<f32> {
        let by_name: HashMap<_, _> = signals
            .columns
            .iter()
            .map(|(name, values)| (name, values))
            .collect();
        let columns: Vec<_> = self.signals.iter().map(|name| by_name[name]).collect();
        let count = columns[0].len();
        let mut answers = vec![[0_u8; LANES]; self.questions.len()];
        let mut probabilities = Vec::with_capacity(count);
        for start in (0..count).step_by(LANES) {
            for (lanes, &(signal, threshold)) in answers.iter_mut().zip(&self.questions) {
                for (lane, &value) in lanes.iter_mut().zip(&columns[signal][start..]) {
                    *lane = u8::from(value > threshold);
                }
            }
            let mut sums = [0_i32; LANES];
            for (asked, leaves) in &self.trees {
                let mut patterns = [0_u8; LANES];
                for &question in asked.iter().rev() {
                    patterns = array::from_fn(|lane| patterns[lane] << 1 | answers[question][lane]);
                }
                for (sum, pattern) in sums.iter_mut().zip(patterns) {
                    *sum += i32::from(leaves[usize::from(pattern) % leaves.len()]);
                }
            }
            probabilities.extend(
                sums.iter()
                    .take(count - start)
                    .map(|&sum| 1.0 / (1.0 + (sum as f32 / -1000.0).exp())),
            );
        }
        probabilities
    }
}
