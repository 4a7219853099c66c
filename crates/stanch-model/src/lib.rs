//! The learned half of stanch: a tokenizer, the sieve and the judge, with their weights inside.
//!
//! The [`Sieve`] scores every sentence of a [`Document`] for next to nothing. The [`Judge`], a small
//! transformer, reads the few that the sieve doubts. Both give logits; [`Calibration`] turns those
//! into a risk. Weights are read in place, so loading costs no more than parsing a header.

mod audience;
mod calibration;
mod document;
mod judge;
mod linear;
mod math;
mod matmul;
mod sieve;
mod tokenizer;
mod weights;

use std::sync::LazyLock;

pub use audience::{Audience, Channel};
pub use calibration::Calibration;
pub use document::{Document, Sentence};
pub use judge::{Early, Judge, Judgement, NO_EARLY_EXIT};
pub use sieve::Sieve;
pub use tokenizer::{Token, tokenize};

static EMBEDDINGS_FILE: &[u8] = include_bytes!("../models/embeddings.safetensors");
static JUDGE_FILE: &[u8] = include_bytes!("../models/judge.safetensors");
static SIEVE_FILE: &[u8] = include_bytes!("../models/sieve.safetensors");

pub static SIEVE: LazyLock<Sieve> = LazyLock::new(|| Sieve::load(SIEVE_FILE));
pub static JUDGE: LazyLock<Judge> = LazyLock::new(|| Judge::load(EMBEDDINGS_FILE, JUDGE_FILE));
pub static CALIBRATION: LazyLock<Calibration> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../models/calibration.json"))
        .expect("the embedded calibration is valid")
});
