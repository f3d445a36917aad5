//! Runs the target of `src/fuzz.rs` that the variable `TARGET` names, so that one build serves them
//! all.
#![no_main]

use std::sync::LazyLock;

use dsh_uplink::fuzz::{TARGETS, Target};

static CHOSEN: LazyLock<Target> = LazyLock::new(|| {
    let name = std::env::var("TARGET").unwrap_or_default();
    TARGETS.iter().find(|(known, _)| *known == name).expect("TARGET names one of the seeds").1
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| CHOSEN(bytes));
