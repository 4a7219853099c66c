//! Compiles the vocabulary into two tries, so that a new process has nothing to build.

use std::{collections::BTreeMap, env, error::Error, fs, path::Path};

use yada::builder::DoubleArrayBuilder;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=models/vocabulary.txt");
    let vocabulary = fs::read_to_string("models/vocabulary.txt")?;
    let (mut starts, mut parts) = (BTreeMap::new(), BTreeMap::new());
    for (id, line) in (0u32..).zip(vocabulary.lines()).filter(|(_, line)| !line.starts_with("<:")) {
        let piece = line.trim_start_matches('▁');
        let is_mark = |c: char| matches!(c, '\u{900}'..='\u{109f}');
        let is_punctuation = !piece.chars().any(|c| c.is_alphabetic() || is_mark(c));
        let value = id | u32::from(is_punctuation) << 16;
        if line.starts_with('▁') {
            starts.insert(piece, value);
        } else {
            parts.insert(piece, value);
            starts.entry(piece).or_insert(value);
        }
    }
    for (name, pieces) in [("starts.trie", starts), ("parts.trie", parts)] {
        let trie = DoubleArrayBuilder::build(&Vec::from_iter(pieces))?;
        fs::write(Path::new(&env::var("OUT_DIR")?).join(name), trie)?;
    }
    Ok(())
}
