//! Boosted decision trees. Each tree asks the same questions of every block, so it runs a column at a time.

use std::collections::HashMap;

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

#[derive(Deserialize)]
pub struct Forest {
    signals: Vec<String>,
    trees: Vec<Tree>,
}

/// Questions as (signal, threshold), and a log-odds leaf in thousandths for each pattern of answers.
#[derive(Deserialize)]
struct Tree(Vec<(usize, f32)>, Vec<i16>);

impl Forest {
    /// For each block, the chance that it is content.
    pub fn predict(&self, signals: &Signals) -> Vec<f32> {
        let by_name: HashMap<_, _> = signals.columns.iter().map(|(name, values)| (name, values)).collect();
        let columns: Vec<_> = self.signals.iter().map(|name| by_name[name]).collect();
        let mut sums = vec![0_i32; columns[0].len()];
        let mut answers = vec![0_u32; sums.len()];
        for Tree(questions, leaves) in &self.trees {
            answers.fill(0);
            for &(signal, threshold) in questions.iter().rev() {
                for (answer, &value) in answers.iter_mut().zip(columns[signal]) {
                    *answer = *answer * 2 + u32::from(value > threshold);
                }
            }
            for (sum, &answer) in sums.iter_mut().zip(&answers) {
                *sum += i32::from(leaves[answer as usize]);
            }
        }
        sums.into_iter().map(|sum| 1.0 / (1.0 + (sum as f32 / -1000.0).exp())).collect()
    }
}
