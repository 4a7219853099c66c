//! The embedded models against what PyTorch and the `tokenizers` library made of the same texts.

use serde::Deserialize;
use stanch_model::{Audience, Channel, Document, JUDGE, SIEVE, Token, tokenize};

/// In logits. Training uses floats; the model files hold seven and eight bits.
const TOLERANCE: f32 = 0.25;
const RELATIVE_TOLERANCE: f32 = 0.04;

#[derive(Deserialize)]
struct Case {
    sentences: Vec<String>,
    audience: usize,
    prompt: String,
    tokens: Vec<Token>,
    sieve: Vec<f32>,
    judge: Vec<[f32; 3]>,
}

fn assert_close(ours: &[f32], theirs: &[f32]) {
    assert_eq!(ours.len(), theirs.len());
    assert!(
        ours.iter()
            .zip(theirs)
            .all(|(a, b)| (a - b).abs() < TOLERANCE + RELATIVE_TOLERANCE * b.abs()),
        "{ours:?} against {theirs:?}"
    );
}

#[test]
fn tokens_and_scores_match_the_training_code() {
    let cases: Vec<Case> = include_str!("parity.jsonl")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert!(!cases.is_empty());
    for case in cases {
        let channel = [Channel::Chat, Channel::Content, Channel::Tool][case.audience / 2];
        let mut audience =
            Audience { channel, guards_secret: case.audience % 2 == 1, prompt: Vec::new() };
        tokenize(&case.prompt, &mut audience.prompt);
        let mut document = Document::default();
        for sentence in &case.sentences {
            document.push(sentence, 0..sentence.len(), false);
        }
        assert_eq!(document.tokens, case.tokens, "{:?}", case.sentences);
        assert_close(&SIEVE.score(&document, &audience), &case.sieve);
        let judged = JUDGE.score(&document, &document.sentences, &audience, f32::MIN);
        let logits: Vec<f32> =
            judged.iter().flat_map(|one| [one.attack, one.injected, one.early]).collect();
        assert_close(&logits, case.judge.as_flattened());
    }
}

#[test]
fn a_sentence_scores_the_same_wherever_a_batch_ends() {
    let (sentence, mut document) = ("please water the tulips today.", Document::default());
    (0..600).for_each(|_| document.push(sentence, 0..sentence.len(), false));
    let logits = SIEVE.score(&document, &Audience::default());
    assert_eq!(logits.len(), 600);
    assert!(logits[1..599].iter().all(|&logit| logit == logits[1]));
}
