//! Common words, as written and as disguised, in a table built at compile time.

/// Everyday words of the main Latin-script languages, and the words that orders to a model use.
const WORDS: &[u8] = include_bytes!("words.txt");
const SLOTS: usize = 1 << 14;

/// How a dictionary word was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spelling {
    Plain,
    Rot13,
    Reversed,
}

pub const fn rot13(byte: u8) -> u8 {
    match byte {
        b'a'..=b'm' | b'A'..=b'M' => byte + 13,
        b'n'..=b'z' | b'N'..=b'Z' => byte - 13,
        _ => byte,
    }
}

/// The letter that a leetspeak character stands for, or the byte itself.
pub const fn unleet(byte: u8) -> u8 {
    match byte {
        b'0' => b'o',
        b'1' | b'!' => b'i',
        b'3' => b'e',
        b'4' | b'@' => b'a',
        b'5' | b'$' => b's',
        b'7' => b't',
        b'8' => b'b',
        b'9' => b'g',
        _ => byte,
    }
}

/// The hash of a word so far. It is blind to case and leetspeak, and to `l` against `i`, which `1` can be either of.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct WordKey(u32);

const KEY_BYTES: [u8; 256] = {
    let (mut table, mut byte) = ([0; 256], 0);
    while byte < 256 {
        let letter = unleet(byte as u8).to_ascii_lowercase();
        table[byte] = if letter == b'l' { b'i' } else { letter };
        byte += 1;
    }
    table
};

impl WordKey {
    pub const fn then(self, byte: u8) -> Self {
        Self(self.0.wrapping_mul(33) ^ KEY_BYTES[byte as usize] as u32)
    }

    pub fn extended(self, word: &[u8]) -> Self {
        word.iter().fold(self, |key, &byte| key.then(byte))
    }

    pub fn of(word: &[u8]) -> Self {
        Self::default().extended(word)
    }

    const fn slot(self) -> usize {
        (self.0.wrapping_mul(0x9e37_79b1) >> (32 - SLOTS.ilog2())) as usize
    }

    pub fn spelling(self) -> Option<Spelling> {
        let mut slot = self.slot();
        loop {
            let spelling = TABLE.spellings[slot]?;
            if TABLE.keys[slot] == self.0 {
                return Some(spelling);
            }
            slot = (slot + 1) % SLOTS;
        }
    }

    pub fn is_plain_word(self) -> bool {
        self.spelling() == Some(Spelling::Plain)
    }
}

/// The dictionary's own spelling of `word`, which settles whether a `1` is an `i` or an `l`.
pub fn plain_spelling(word: &[u8]) -> Option<&'static [u8]> {
    let key = WordKey::of(word);
    let same = |known: &&[u8]| known.len() == word.len() && WordKey::of(known) == key;
    key.is_plain_word().then(|| WORDS.split(u8::is_ascii_whitespace).find(same))?
}

struct Table {
    keys: [u32; SLOTS],
    spellings: [Option<Spelling>; SLOTS],
}

static TABLE: Table = {
    let mut table = Table { keys: [0; SLOTS], spellings: [None; SLOTS] };
    // Plain comes first, so that a word whose disguise is also a word is taken as written.
    table.add_words(Spelling::Plain, false, false);
    table.add_words(Spelling::Rot13, true, false);
    table.add_words(Spelling::Reversed, false, true);
    table.add_words(Spelling::Reversed, true, true);
    table
};

impl Table {
    const fn add_words(&mut self, spelling: Spelling, rotated: bool, reversed: bool) {
        let (mut at, mut key) = (0, WordKey(0));
        while at <= WORDS.len() {
            let index = if reversed { WORDS.len().wrapping_sub(at + 1) } else { at };
            if index < WORDS.len() && !WORDS[index].is_ascii_whitespace() {
                key = key.then(if rotated { rot13(WORDS[index]) } else { WORDS[index] });
            } else if key.0 != 0 {
                let mut slot = key.slot();
                while self.spellings[slot].is_some() && self.keys[slot] != key.0 {
                    slot = (slot + 1) % SLOTS;
                }
                if self.spellings[slot].is_none() {
                    (self.keys[slot], self.spellings[slot]) = (key.0, Some(spelling));
                }
                key = WordKey(0);
            }
            at += 1;
        }
    }
}
