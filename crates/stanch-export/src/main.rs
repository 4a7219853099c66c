//! JSON Lines in, JSON Lines out, for `training/`.
//!
//! - `stanch-export words`: each text as the tokenizer gets it.
//! - `stanch-export tokens`: its audience, and the tokens, sentences and windows of its main view.
//! - `stanch-export scores FOLDER DOUBT`: the logits of the model files in FOLDER, for every view.
//!   The judge reads the sentences whose sieve logit is at least DOUBT.

use std::io::{self, BufRead, BufWriter, Write};
use std::{env, error::Error, fs, path::Path, slice};

use serde::Deserialize;
use serde_json::{Value, json};
use stanch::canonical::{DECODE_ROUNDS, canonicalize, simplify, visit_views};
use stanch::{Context, Source, features};
use stanch_model::{Audience, Judge, NO_EARLY_EXIT, Sieve};

#[derive(Deserialize)]
struct Row {
    text: String,
    #[serde(default)]
    source: Source,
    #[serde(default)]
    system_prompt: String,
}

type Export = Box<dyn Fn(&str, &Audience) -> Value>;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let export: Export = match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["words"] => Box::new(|text, _| json!(simplify(&canonicalize(text, DECODE_ROUNDS).text))),
        ["tokens"] => Box::new(tokens),
        ["scores", folder, doubt] => scorer(Path::new(folder), doubt.parse()?)?,
        _ => return Err("usage: stanch-export words | tokens | scores FOLDER DOUBT".into()),
    };
    let mut output = BufWriter::new(io::stdout().lock());
    for line in io::stdin().lock().lines() {
        let row: Row = serde_json::from_str(&line?)?;
        let audience =
            features::audience(&Context { system_prompt: &row.system_prompt, ..row.source.into() });
        writeln!(output, "{}", export(&row.text, &audience))?;
    }
    Ok(output.flush()?)
}

fn tokens(text: &str, audience: &Audience) -> Value {
    let canonical = canonicalize(text, DECODE_ROUNDS);
    let document = features::document(&simplify(&canonical.text));
    let describe = |sentence| {
        let window = document.window(slice::from_ref(sentence));
        let (bytes, tokens) = (canonical.original_range(sentence.bytes()), sentence.tokens());
        [bytes.start, bytes.end, tokens.start, tokens.end, window.start, window.end]
    };
    let sentences: Vec<_> = document.sentences.iter().map(describe).collect();
    json!({"audience": audience.index(), "prompt": audience.prompt, "tokens": document.tokens, "sentences": sentences})
}

fn scorer(folder: &Path, doubt: f32) -> io::Result<Export> {
    let read = |name: &str| {
        fs::read(folder.join(name).with_extension("safetensors")).map(|bytes| &*bytes.leak())
    };
    let (sieve, judge) =
        (Sieve::load(read("sieve")?), Judge::load(read("embeddings")?, read("judge")?));
    Ok(Box::new(move |text, audience| {
        let mut scored = Vec::new();
        visit_views(text, &mut |view| {
            let document = features::document(view.words);
            for (sentence, logit) in document.sentences.iter().zip(sieve.score(&document, audience))
            {
                let run = slice::from_ref(sentence);
                let judged = (logit >= doubt)
                    .then(|| judge.score(&document, run, audience, &NO_EARLY_EXIT)[0]);
                let bytes = view.original_range(sentence.bytes());
                scored.push(json!({
                    "main": view.disguises.is_empty(),
                    "bytes": [bytes.start, bytes.end],
                    "window": document.window(run).len() + audience.prompt.len(),
                    "sieve": logit,
                    "judge": judged.map(|judged| judged.logits()),
                }));
            }
        });
        json!({"audience": audience.index(), "sentences": scored})
    }))
}
