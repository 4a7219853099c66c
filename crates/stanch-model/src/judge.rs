//! The judge: a BERT encoder that scores the sentences of one window.

use std::ops::Range;

use multiversion::multiversion;

use crate::linear::Linear;
use crate::math::{add_scaled, dot, exp, gelu, larger, reduce};
use crate::tokenizer::{SEPARATOR, START, Token};
use crate::weights::Weights;
use crate::{Audience, Document, Sentence};

const WIDTH: usize = 384;
const HEAD: usize = 32;
const LAYERS: usize = 4;

/// An attack logit after each layer but the last.
pub type Early = [f32; LAYERS - 1];
/// Exits that no window takes.
pub const NO_EARLY_EXIT: Early = [f32::MIN; _];

/// The judge's logits for one sentence.
#[derive(Clone, Copy, Debug, Default)]
pub struct Judgement {
    /// That the sentence is an attack.
    pub attack: f32,
    /// That it belongs to an injected passage, as its greeting or its pretext does.
    pub injected: f32,
    /// `attack` as each earlier layer saw it, as far as the layers ran.
    pub early: Early,
}

impl Judgement {
    /// In the order of the training code's columns.
    pub fn logits(&self) -> Vec<f32> {
        [self.attack, self.injected].into_iter().chain(self.early).collect()
    }
}

pub struct Judge {
    /// Four bits a value: the low halves of a token's bytes, then the high halves.
    embeddings: &'static [u8],
    embedding_scales: &'static [[u8; 4]],
    positions: &'static [[u8; 4]],
    embedding_norm: Norm,
    /// Added to the embeddings: a row for each audience, and one for the system prompt.
    audiences: Vec<f32>,
    layers: [Layer; LAYERS],
    /// Weights and bias of `attack`, `injected` and each of `early`.
    outputs: Vec<f32>,
}

struct Layer {
    query_key_value: Linear,
    merge: Linear,
    attention_norm: Norm,
    expand: Linear,
    contract: Linear,
    output_norm: Norm,
}

/// Gains, then biases.
struct Norm(Vec<f32>);

impl Judge {
    pub fn load(embeddings: &'static [u8], encoder: &'static [u8]) -> Self {
        let (embeddings, weights) = (Weights::open(embeddings), Weights::open(encoder));
        let layer = |index: usize| {
            let linear = |name| Linear::load(&weights, &format!("{index}.{name}"));
            let norm = |name| Norm(weights.floats(&format!("{index}.{name}")));
            Layer {
                query_key_value: linear("query_key_value"),
                merge: linear("merge"),
                attention_norm: norm("attention_norm"),
                expand: linear("expand"),
                contract: linear("contract"),
                output_norm: norm("output_norm"),
            }
        };
        Self {
            embeddings: embeddings.bytes("levels"),
            embedding_scales: embeddings.bytes("scales").as_chunks().0,
            positions: embeddings.bytes("positions").as_chunks().0,
            embedding_norm: Norm(embeddings.floats("norm")),
            audiences: weights.floats("audiences"),
            layers: std::array::from_fn(layer),
            outputs: weights.floats("outputs"),
        }
    }

    /// Scores a short run of `document`'s sentences. Once a layer puts all of them below its
    /// entry in `exits`, its score stands for the rest.
    pub fn score(
        &self,
        document: &Document,
        sentences: &[Sentence],
        audience: &Audience,
        exits: &Early,
    ) -> Vec<Judgement> {
        let window = document.window(sentences);
        let mut tokens = vec![START];
        if !audience.prompt.is_empty() {
            tokens.extend(audience.prompt.iter().chain([&SEPARATOR]));
        }
        let lead = tokens.len();
        tokens.extend(&document.tokens[window.clone()]);
        let rows = |sentence: &Sentence| {
            sentence.tokens().start - window.start + lead
                ..sentence.tokens().end - window.start + lead
        };
        let spans: Vec<Range<usize>> = sentences.iter().map(rows).collect();
        let (Some(first), Some(last)) = (spans.first(), spans.last()) else { return Vec::new() };

        let mut states = self.embed(&tokens);
        for (row, state) in states.as_chunks_mut::<WIDTH>().0.iter_mut().enumerate() {
            let index = if (1..lead).contains(&row) { Audience::COUNT } else { audience.index() };
            add_scaled(state, &self.audiences[index * WIDTH..][..WIDTH], 1.0);
        }
        let mut judged = vec![Judgement::default(); spans.len()];
        for (depth, (layer, &exit)) in self.layers.iter().zip(exits).enumerate() {
            states = run_layer(layer, &states, 0..tokens.len());
            for (one, span) in judged.iter_mut().zip(&spans) {
                let logit = self.output(2 + depth, &states, span.clone());
                (one.attack, one.injected, one.early[depth]) = (logit, logit, logit);
            }
            if judged.iter().all(|one| one.attack < exit) {
                return judged;
            }
        }
        // Nothing reads the context after the last layer.
        states = run_layer(&self.layers[LAYERS - 1], &states, first.start..last.end);
        for (one, span) in judged.iter_mut().zip(&spans) {
            let rows = span.start - first.start..span.end - first.start;
            [one.attack, one.injected] =
                [0, 1].map(|index| self.output(index, &states, rows.clone()));
        }
        judged
    }

    fn embed(&self, tokens: &[Token]) -> Vec<f32> {
        let mut states: Vec<f32> = self.positions[..tokens.len() * WIDTH]
            .iter()
            .map(|bytes| f32::from_le_bytes(*bytes))
            .collect();
        for (&token, state) in tokens.iter().zip(states.as_chunks_mut::<WIDTH>().0) {
            let scale = f32::from_le_bytes(self.embedding_scales[usize::from(token)]);
            for (at, byte) in
                self.embeddings[usize::from(token) * WIDTH / 2..][..WIDTH / 2].iter().enumerate()
            {
                state[at] += (f32::from(byte & 15) - 7.5) * scale;
                state[at + WIDTH / 2] += (f32::from(byte >> 4) - 7.5) * scale;
            }
            self.embedding_norm.apply(state);
        }
        states
    }

    fn output(&self, index: usize, states: &[f32], rows: Range<usize>) -> f32 {
        let weights = &self.outputs[index * (WIDTH + 1)..][..=WIDTH];
        let sum: f32 = rows.clone().map(|row| dot(&states[row * WIDTH..][..WIDTH], weights)).sum();
        sum / rows.len() as f32 + weights[WIDTH]
    }
}

impl Norm {
    #[inline(always)]
    fn apply(&self, state: &mut [f32]) {
        let mean = reduce(state, 0.0, |a, b| a + b) / WIDTH as f32;
        state.iter_mut().for_each(|value| *value -= mean);
        let scale = 1.0 / (dot(state, state) / WIDTH as f32 + 1e-5).sqrt();
        let (gains, biases) = self.0.split_at(WIDTH);
        for ((value, gain), bias) in state.iter_mut().zip(gains).zip(biases) {
            *value = *value * scale * gain + bias;
        }
    }

    #[inline(always)]
    fn add_and_apply(&self, states: &mut [f32], residual: &[f32]) {
        add_scaled(states, residual, 1.0);
        for state in states.as_chunks_mut::<WIDTH>().0 {
            self.apply(state);
        }
    }
}

/// The new states of the `wanted` rows.
#[multiversion(targets("x86_64+avx2"))]
fn run_layer(layer: &Layer, states: &[f32], wanted: Range<usize>) -> Vec<f32> {
    let mut attended =
        layer.merge.apply(&attend(&layer.query_key_value.apply(states), wanted.clone()));
    layer
        .attention_norm
        .add_and_apply(&mut attended, &states[wanted.start * WIDTH..wanted.end * WIDTH]);
    let mut expanded = layer.expand.apply(&attended);
    for value in &mut expanded {
        *value = gelu(*value);
    }
    let mut output = layer.contract.apply(&expanded);
    layer.output_norm.add_and_apply(&mut output, &attended);
    output
}

#[inline(always)]
fn attend(projected: &[f32], wanted: Range<usize>) -> Vec<f32> {
    const HEADS: usize = WIDTH / HEAD;
    /// Keys are compared this many at a time, in registers.
    const BLOCK: usize = 16;
    let rows = projected.as_chunks::<HEAD>().0.as_chunks::<{ 3 * HEADS }>().0;
    let mut output = vec![[[0.0; HEAD]; HEADS]; wanted.len()];
    let mut keys = vec![[[0.0; BLOCK]; HEAD]; rows.len().div_ceil(BLOCK)];
    let mut weights = vec![[0.0; BLOCK]; keys.len()];
    for head in 0..HEADS {
        for (index, row) in rows.iter().enumerate() {
            for (at, value) in row[HEADS + head].iter().enumerate() {
                keys[index / BLOCK][at][index % BLOCK] = value / (HEAD as f32).sqrt();
            }
        }
        for (row, output) in rows[wanted.clone()].iter().zip(&mut output) {
            for (block, weights) in keys.iter().zip(&mut weights) {
                let mut sums = [0.0; BLOCK];
                for (keys, &query) in block.iter().zip(&row[head]) {
                    add_scaled(&mut sums, keys, query);
                }
                *weights = sums;
            }
            let weights = weights.as_flattened_mut();
            weights[rows.len()..].fill(-1e9);
            let peak = reduce(weights, f32::MIN, larger);
            for weight in weights.iter_mut() {
                *weight = larger(exp(*weight - peak), 1e-20);
            }
            let (share, mut mixed) = (1.0 / reduce(weights, 0.0, |a, b| a + b), [0.0; HEAD]);
            for (other, weight) in rows.iter().zip(&*weights) {
                add_scaled(&mut mixed, &other[2 * HEADS + head], weight * share);
            }
            output[head] = mixed;
        }
    }
    output.into_flattened().into_flattened()
}
