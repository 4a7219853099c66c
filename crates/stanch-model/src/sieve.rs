//! The sieve: a three-token convolution, pooled over each sentence and weighed with its neighbours.
//!
//! Training derives each token's row from the judge's multilingual embeddings and folds the
//! convolution into it, so reading a token is three additions of table rows.

use multiversion::multiversion;

use crate::linear::Linear;
use crate::math::{dot, larger};
use crate::tokenizer::{PAD, Token};
use crate::weights::Weights;
use crate::{Audience, Document, Sentence};

const CHANNELS: usize = 48;
/// A token's effect as the left, middle and right of a phrase, and on its own.
type Row = [[i8; CHANNELS]; 4];
/// The peak and mean of the phrase and word channels, and the opening phrase.
const FEATURES: usize = 5 * CHANNELS;
const SUMMARY: usize = 64;
const HIDDEN: usize = 32;
/// Sentences are scored this many at a time, which keeps the buffers small enough for the allocator to reuse.
const BATCH: usize = 46;

pub struct Sieve {
    table: &'static [Row],
    summarise: Linear,
    summary_biases: Vec<f32>,
    weigh: Linear,
    /// For each audience, the output weights and then the bias.
    outputs: Vec<f32>,
}

impl Sieve {
    pub fn load(file: &'static [u8]) -> Self {
        let weights = Weights::open(file);
        Self {
            table: bytemuck::cast_slice(weights.bytes("table")),
            summarise: Linear::load(&weights, "summarise"),
            summary_biases: weights.floats("summary_biases"),
            weigh: Linear::load(&weights, "weigh"),
            outputs: weights.floats("outputs"),
        }
    }

    /// A logit for each sentence of `document`.
    pub fn score(&self, document: &Document, audience: &Audience) -> Vec<f32> {
        let count = document.sentences.len();
        let mut logits = Vec::with_capacity(count);
        for first in (0..count).step_by(BATCH) {
            let (from, to) = (first.saturating_sub(1), count.min(first + BATCH + 1));
            let batch =
                score_run(self, &document.tokens, &document.sentences[from..to], audience.index());
            logits.extend(batch.into_iter().skip(first - from).take(BATCH));
        }
        logits
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn score_run(sieve: &Sieve, tokens: &[Token], sentences: &[Sentence], audience: usize) -> Vec<f32> {
    let mut features = vec![[0.0; FEATURES]; sentences.len()];
    for (sentence, features) in sentences.iter().zip(&mut features) {
        pool(sieve.table, &tokens[sentence.tokens()], features);
    }
    let summaries = sieve.summarise.apply(features.as_flattened());
    let biases = &sieve.summary_biases[audience * SUMMARY..][..SUMMARY];

    // Each row is the summary of the sentence before, of this one, and of the one after.
    let mut neighbourhoods = vec![[[0.0; SUMMARY]; 3]; sentences.len()];
    for (index, summary) in summaries.as_chunks::<SUMMARY>().0.iter().enumerate() {
        let summary = std::array::from_fn(|at| larger(summary[at] + biases[at], 0.0));
        for (place, row) in [index + 1, index, index.wrapping_sub(1)].into_iter().enumerate() {
            if let Some(row) = neighbourhoods.get_mut(row) {
                row[place] = summary;
            }
        }
    }
    let mut hidden = sieve.weigh.apply(neighbourhoods.as_flattened().as_flattened());
    hidden.iter_mut().for_each(|value| *value = larger(*value, 0.0));
    let output = &sieve.outputs[audience * (HIDDEN + 1)..][..=HIDDEN];
    hidden.as_chunks::<HIDDEN>().0.iter().map(|row| dot(row, output) + output[HIDDEN]).collect()
}

#[inline(always)]
fn pool(table: &[Row], tokens: &[Token], features: &mut [f32; FEATURES]) {
    let row = |at: usize| &table[usize::from(tokens.get(at).copied().unwrap_or(PAD))];
    let (mut peaks, mut opening) = ([[0i16; CHANNELS]; 2], [0i16; CHANNELS]);
    // A sentence has at most 96 tokens, so 16 bits hold its sums.
    let mut sums = [[0u16; CHANNELS]; 2];
    for at in 0..tokens.len() {
        let (left, middle, right) = (&row(at.wrapping_sub(1))[0], row(at), &row(at + 1)[2]);
        let phrase: [i16; CHANNELS] = std::array::from_fn(|c| {
            (i16::from(left[c]) + i16::from(middle[1][c]) + i16::from(right[c])).max(0)
        });
        let word: [i16; CHANNELS] = std::array::from_fn(|c| i16::from(middle[3][c]).max(0));
        for (kind, values) in [&phrase, &word].into_iter().enumerate() {
            for c in 0..CHANNELS {
                peaks[kind][c] = peaks[kind][c].max(values[c]);
                sums[kind][c] = sums[kind][c].wrapping_add(values[c].cast_unsigned());
            }
        }
        if at == 0 {
            opening = phrase;
        }
    }
    let per_token = 2.0 / tokens.len() as f32;
    for c in 0..CHANNELS {
        for kind in 0..2 {
            features[kind * CHANNELS + c] = f32::from(peaks[kind][c]);
            features[(2 + kind) * CHANNELS + c] = f32::from(sums[kind][c]) * per_token;
        }
        features[4 * CHANNELS + c] = f32::from(opening[c]);
    }
}
