//! Common words, as written and as disguised, in a table built at compile time.

/// Everyday words of the main Latin-script languages, and the words that orders to a model use.
const WORDS: &[u8] = include_bytes!("words.txt");
const SLOTS: usize = 1 << 13;
pub const MAX_WORD_BYTES: usize = 14;
/// Two or three pieces seldom spell a word of this length by chance.
pub const MIN_LONG_WORD_BYTES: usize = 6;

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

const BASE: u32 = 33;
/// `BASE` to the power of each length. A longer word is in no dictionary, so any factor will do.
const POWERS: [u32; 16] = {
    let (mut table, mut length) = ([0; 16], 0);
    while length < table.len() {
        table[length] = BASE.wrapping_pow(length as u32);
        length += 1;
    }
    table
};

impl WordKey {
    pub const fn then(self, byte: u8) -> Self {
        Self(self.0.wrapping_mul(BASE).wrapping_add(KEY_BYTES[byte as usize] as u32))
    }

    pub fn of(word: &[u8]) -> Self {
        word.iter().fold(Self::default(), |key, &byte| key.then(byte))
    }

    /// The key of this word followed by `next`, which is `length` bytes long.
    pub fn joined(self, next: Self, length: usize) -> Self {
        Self(self.0.wrapping_mul(POWERS[length.min(POWERS.len() - 1)]).wrapping_add(next.0))
    }

    /// One of `count` places, which is a power of two.
    const fn place(self, count: usize) -> usize {
        (self.0.wrapping_mul(0x9e37_79b1) >> (32 - count.ilog2())) as usize
    }

    const fn slot(self) -> usize {
        self.place(SLOTS)
    }

    pub fn may_be_ciphered(self) -> bool {
        TABLE.ciphered.may_hold(self)
    }

    pub fn may_be_long_word(self) -> bool {
        TABLE.long_words.may_hold(self)
    }

    /// For the key of three letters.
    pub fn may_start_word(self) -> bool {
        TABLE.starts.may_hold(self)
    }

    /// Its slot in the table.
    fn find(self) -> Option<usize> {
        let mut slot = self.slot();
        while TABLE.spellings[slot].is_some() {
            if TABLE.keys[slot] == self.0 {
                return Some(slot);
            }
            slot = (slot + 1) % SLOTS;
        }
        None
    }

    pub fn spelling(self) -> Option<Spelling> {
        TABLE.spellings[self.find()?]
    }

    pub fn is_plain_word(self) -> bool {
        self.spelling() == Some(Spelling::Plain)
    }
}

/// The dictionary's own spelling of `word`, which settles whether a `1` is an `i` or an `l`.
pub fn plain_spelling(word: &[u8]) -> Option<&'static [u8]> {
    let key = WordKey::of(word);
    let end = usize::from(TABLE.ends[key.find().filter(|_| key.is_plain_word())?]);
    WORDS[..end].rsplit(u8::is_ascii_whitespace).next().filter(|known| known.len() == word.len())
}

/// Rules out nearly every key that was not added, with one load and no branch.
struct Filter([u64; Self::BITS / 64]);

impl Filter {
    const BITS: usize = 1 << 16;
    const EMPTY: Self = Self([0; _]);

    const fn add(&mut self, key: WordKey) {
        let bit = key.place(Self::BITS);
        self.0[bit / 64] |= 1 << (bit % 64);
    }

    fn may_hold(&self, key: WordKey) -> bool {
        let bit = key.place(Self::BITS);
        self.0[bit / 64] >> (bit % 64) & 1 != 0
    }
}

struct Table {
    keys: [u32; SLOTS],
    spellings: [Option<Spelling>; SLOTS],
    /// Where each plain word ends in `WORDS`.
    ends: [u16; SLOTS],
    ciphered: Filter,
    long_words: Filter,
    starts: Filter,
}

static TABLE: Table = {
    let mut table = Table {
        keys: [0; _],
        spellings: [None; _],
        ends: [0; _],
        ciphered: Filter::EMPTY,
        long_words: Filter::EMPTY,
        starts: Filter::EMPTY,
    };
    // Plain comes first, so that a word whose disguise is also a word is taken as written.
    table.add_words(Spelling::Plain, false, false);
    table.add_words(Spelling::Rot13, true, false);
    table.add_words(Spelling::Reversed, false, true);
    table.add_words(Spelling::Reversed, true, true);
    table
};

impl Table {
    const fn add_words(&mut self, spelling: Spelling, rotated: bool, reversed: bool) {
        let (mut at, mut key, mut length) = (0, WordKey(0), 0);
        while at <= WORDS.len() {
            let index = if reversed { WORDS.len().wrapping_sub(at + 1) } else { at };
            if index < WORDS.len() && !WORDS[index].is_ascii_whitespace() {
                key = key.then(if rotated { rot13(WORDS[index]) } else { WORDS[index] });
                length += 1;
                if length == 3 && matches!(spelling, Spelling::Plain) {
                    self.starts.add(key);
                }
            } else if length > 0 {
                self.add(key, spelling, length, at);
                (key, length) = (WordKey(0), 0);
            }
            at += 1;
        }
    }

    const fn add(&mut self, key: WordKey, spelling: Spelling, length: usize, end: usize) {
        assert!(length <= MAX_WORD_BYTES && end <= u16::MAX as usize);
        let mut slot = key.slot();
        while self.spellings[slot].is_some() {
            if self.keys[slot] == key.0 {
                return;
            }
            slot = (slot + 1) % SLOTS;
        }
        (self.keys[slot], self.spellings[slot]) = (key.0, Some(spelling));
        self.ends[slot] = end as u16;
        match spelling {
            Spelling::Plain if length >= MIN_LONG_WORD_BYTES => self.long_words.add(key),
            Spelling::Rot13 | Spelling::Reversed if length >= 3 => self.ciphered.add(key),
            _ => {}
        }
    }
}
