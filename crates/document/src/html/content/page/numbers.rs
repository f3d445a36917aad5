//! Arithmetic that several measurements share.

pub fn ratio(part: u32, whole: u32) -> f32 {
    part as f32 / whole.max(1) as f32
}

pub fn first_greatest(values: impl Iterator<Item = f32>) -> Option<usize> {
    values
        .enumerate()
        .filter(|(_, value)| *value > 0.0)
        .min_by(|a, b| b.1.total_cmp(&a.1))
        .map(|(index, _)| index)
}
