//! A text as the models see it: tokens, sentences, and the window that the judge reads around them.

use std::ops::Range;

use crate::tokenizer::{LINE_BREAK, Token, tokenize};

/// The tokens before and after its sentences that a window holds.
const CONTEXT_BEFORE: usize = 16;
const CONTEXT_AFTER: usize = 10;
/// A longer run of tokens is scored as several sentences.
const MAX_SENTENCE_TOKENS: usize = 96;

/// A stretch with enough words to give an order. Offsets are `u32` because a large input has millions.
#[derive(Clone, Debug)]
pub struct Sentence {
    bytes: Range<u32>,
    tokens: Range<u32>,
}

impl Sentence {
    pub fn bytes(&self) -> Range<usize> {
        self.bytes.start as usize..self.bytes.end as usize
    }

    pub fn tokens(&self) -> Range<usize> {
        self.tokens.start as usize..self.tokens.end as usize
    }
}

#[derive(Clone, Debug, Default)]
pub struct Document {
    /// Every token, including those between sentences.
    pub tokens: Vec<Token>,
    pub sentences: Vec<Sentence>,
}

impl Document {
    /// Adds `range` of `text`. A lone word or a bare JSON key becomes context for its neighbours only.
    pub fn push(&mut self, text: &str, range: Range<usize>, ends_line: bool) {
        let (sentence, first) = (&text[range.clone()], self.tokens.len());
        let pieces = tokenize(sentence, &mut self.tokens);
        let is_key = pieces <= 3 && sentence.ends_with(['"', '\'']) && sentence.contains(':');
        // Binary data leaves a scatter of lone letters.
        let is_word =
            |run: &[u8]| run.iter().all(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii());
        if pieces >= 2 && !is_key && sentence.as_bytes().windows(3).any(is_word) {
            let count = self.tokens.len() - first;
            let size = count.div_ceil(count.div_ceil(MAX_SENTENCE_TOKENS));
            self.sentences.extend((first..first + count).step_by(size).map(|start| Sentence {
                bytes: range.start as u32..range.end as u32,
                tokens: start as u32..(start + size).min(first + count) as u32,
            }));
        }
        if ends_line {
            self.tokens.push(LINE_BREAK);
        }
    }

    /// The tokens that the judge reads to score `sentences`, a run of this document's.
    pub fn window(&self, sentences: &[Sentence]) -> Range<usize> {
        let (Some(first), Some(last)) = (sentences.first(), sentences.last()) else { return 0..0 };
        first.tokens().start.saturating_sub(CONTEXT_BEFORE)
            ..self.tokens.len().min(last.tokens().end + CONTEXT_AFTER)
    }
}
