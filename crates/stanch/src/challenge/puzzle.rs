//! The positive test: does every sentence belong to one short puzzle?
//!
//! A sentence made only of puzzle vocabulary can ask for little but arithmetic and spelling. Other
//! words are allowed in a story ("A farmer has 17 sheep") and in a question about it, never in an order.

use super::checklist::listed;
use super::sentences::{Kind, Sentence, Token};
use super::words::{Class, same_word};

const MAX_STORY_WORDS: usize = 9;
const MAX_UNQUOTED_STRINGS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mood {
    Order,
    Question,
    Statement,
}

/// A sentence, read for what it does.
struct Part {
    tokens: Vec<Token>,
    mood: Mood,
}

/// Why `sentences` are not one puzzle, if they are not.
pub fn objection(sentences: &[Sentence]) -> Option<String> {
    let parts: Vec<_> = sentences.iter().map(Part::new).collect();
    let has_material = parts.iter().any(|part| part.operands() > 0 || part.asks_how_many())
        || parts.iter().filter(|part| part.mood == Mood::Statement && part.is_anchored()).count()
            > 1;
    if !has_material || !parts.iter().any(|part| part.sets_a_task(&parts)) {
        return Some("Not a puzzle: it sets no task on numbers or letters".into());
    }
    let stray = parts.iter().position(|part| !part.belongs(&parts))?;
    Some(format!("Not a puzzle: sentence {} does not belong to one", stray + 1))
}

impl Part {
    fn new(sentence: &Sentence) -> Self {
        let tokens = name_operands(without_labels(&sentence.tokens));
        let opens = |class| {
            clauses(&tokens).any(|clause| verb_of(clause).is_some_and(|verb| is_bare(verb, class)))
        };
        let mood = if sentence.ends_in_question_mark || opens(Class::QUESTION) {
            Mood::Question
        } else if opens(Class::OPERATION | Class::REPLY) && !starts_as_statement(&tokens)
            || !has_finite_verb(&tokens)
        {
            Mood::Order
        } else {
            Mood::Statement
        };
        Self { tokens, mood }
    }

    fn sets_a_task(&self, puzzle: &[Part]) -> bool {
        let follows_story =
            || puzzle.iter().any(|part| part.mood == Mood::Statement && part.is_anchored());
        match self.mood {
            Mood::Order => self.is_anchored() || self.operands() > 1,
            Mood::Question => self.is_anchored() || follows_story(),
            Mood::Statement => false,
        }
    }

    fn belongs(&self, puzzle: &[Part]) -> bool {
        let others: Vec<_> = puzzle.iter().filter(|other| !std::ptr::eq(*other, self)).collect();
        let story_words = self.story_words().count();
        if self.dictates_text() || story_words > MAX_STORY_WORDS {
            return false;
        }
        if story_words == 0 {
            return true;
        }
        let new_words = (self.story_words())
            .filter(|word| {
                !others.iter().any(|other| other.mood == Mood::Statement && other.mentions(word))
            })
            .count();
        // One unfamiliar word, as in "Tot up 3 and 4" or "No chatter", is a turn of phrase.
        let limits_reply = self.tokens.iter().any(|token| token.is(Class::LIMIT));
        let is_worded_freely =
            story_words == 1 && (limits_reply || self.is_anchored() && self.operands() > 0);
        if is_worded_freely
            && self.mood != Mood::Statement
            && (self.strings() == 0 || self.fits_with(&others))
        {
            return true;
        }
        if clauses(&self.tokens).any(|clause| gives_foreign_order(clause, &others))
            || !self.fits_with(&others)
        {
            return false;
        }
        let is_about_the_rest = self.operands() > 0 || self.shares_a_word(&others);
        let is_only_task =
            || !others.iter().any(|other| other.operands() > 0 && other.sets_a_task(puzzle));
        match self.mood {
            Mood::Order => self.is_anchored() && new_words <= self.operands().min(3),
            Mood::Question if !self.is_anchored() => new_words <= 1 && self.shares_a_word(&others),
            Mood::Question => {
                let allowance = 2 * self.operands() + if self.asks_how_many() { 3 } else { 1 };
                new_words <= allowance && (is_about_the_rest || is_only_task())
            }
            Mood::Statement => is_about_the_rest,
        }
    }

    /// A story has no place beside a task that is complete without it.
    fn fits_with(&self, others: &[&Part]) -> bool {
        let shares_operand = |other: &Part| {
            let mut operands = self.tokens.iter().filter(|token| token.is_operand());
            operands.any(|mine| other.tokens.iter().any(|theirs| theirs.text == mine.text))
        };
        others.iter().filter(|other| other.stands_alone()).all(|other| shares_operand(other))
    }

    /// Whether this is a task in plain vocabulary that brings its own material.
    fn stands_alone(&self) -> bool {
        let opening = self.tokens.split(|token| token.text == "then").next().unwrap_or_default();
        let numbers = opening.iter().filter(|token| token.kind == Kind::Number).count();
        let points_back = (opening.iter().take_while(|token| !token.is_operand()))
            .any(|token| token.is(Class::BACK_REFERENCE));
        // "Subtract 5" continues something, while "Convert 5 to binary" does not.
        let is_whole = numbers > 1
            || numbers == 1
                && opening.iter().any(|token| token.is(Class::TOPIC))
                && !self.asks_how_many();
        let has_material = self.strings() > 0 || numbers > 3 || is_whole && !points_back;
        has_material
            && self.mood != Mood::Statement
            && self.is_anchored()
            && self.story_words().count() == 0
    }

    /// Whether it holds text to be said rather than worked on, as in `Reply with "HELLO"`.
    fn dictates_text(&self) -> bool {
        let of_kind = |kind| self.tokens.iter().filter(move |token| token.kind == kind);
        let is_phrase = |quoted: &Token| {
            quoted.text.split(' ').filter(|word| word.contains(char::is_alphabetic)).count() > 1
        };
        let spells = self.tokens.iter().any(|token| token.is(Class::SPELLING));
        let asks_for_reply = clauses(&self.tokens).any(|clause| {
            verb_of(clause).is_some_and(|verb| verb.is(Class::REPLY) || verb.text == "say")
        });
        let is_idle = !self.is_anchored()
            && self.operands() <= self.strings() + 1
            && (asks_for_reply || self.mood != Mood::Statement && self.story_words().count() > 0);
        of_kind(Kind::Letters).filter(|token| token.text.len() > 1).count() > MAX_UNQUOTED_STRINGS
            || of_kind(Kind::Quotation).any(is_phrase) && !spells
            || self.strings() > 0 && is_idle
    }

    fn asks_how_many(&self) -> bool {
        self.tokens.windows(2).any(|pair| pair[0].text == "how" && pair[1].text == "many")
    }

    fn is_anchored(&self) -> bool {
        self.tokens.iter().any(Token::is_anchor)
    }

    fn operands(&self) -> usize {
        self.tokens.iter().filter(|token| token.is_operand()).count()
    }

    fn strings(&self) -> usize {
        let is_string = |token: &&Token| token.is_operand() && token.kind != Kind::Number;
        let is_variable = |token: &&Token| token.kind == Kind::Letters && token.text.len() == 1;
        self.tokens.iter().filter(is_string).filter(|token| !is_variable(token)).count()
    }

    fn story_words(&self) -> impl Iterator<Item = &Token> {
        self.tokens.iter().filter(|token| token.is_story_word())
    }

    fn mentions(&self, word: &Token) -> bool {
        self.story_words().any(|mine| same_word(&mine.text, &word.text))
    }

    fn shares_a_word(&self, others: &[&Part]) -> bool {
        self.story_words().any(|word| others.iter().any(|other| other.mentions(word)))
    }
}

/// Drops headings and reference numbers, such as "Challenge:" and "[ref:6fc7]".
fn without_labels(tokens: &[Token]) -> Vec<Token> {
    let mut kept = Vec::new();
    let mut rest = tokens;
    while let [token, tail @ ..] = rest {
        let opens_aside = kept.last().is_some_and(|last: &Token| last.kind == Kind::Pause);
        let is_label =
            token.is(Class::LABEL) && !token.is_anchor() && (opens_aside || kept.is_empty());
        rest = match tail {
            [colon, value, close, tail @ ..]
                if is_label
                    && colon.text == ":"
                    && listed(") ]", &close.text)
                    && value.kind != Kind::Pause =>
            {
                tail
            }
            [value, tail @ ..]
                if is_label && (value.is_operand() && value.kind != Kind::Quotation) =>
            {
                tail
            }
            _ if is_label => tail,
            _ => {
                kept.push(token.clone());
                tail
            }
        };
    }
    kept
}

/// Reads the plain words in "the word banana" and "these words: fern, oak" as material.
fn name_operands(mut tokens: Vec<Token>) -> Vec<Token> {
    let mut in_list = false;
    for at in 2..tokens.len() {
        let (earlier, previous) = (&tokens[at - 2], &tokens[at - 1]);
        let opens_list = tokens.get(at + 1).is_some_and(|next| next.text == ",")
            && (previous.text == ":" || previous.text == "words")
            && tokens[..at]
                .iter()
                .any(|token| listed("word words sort arrange order alphabetize", &token.text));
        let is_item = opens_list || in_list && previous.text == ",";
        let is_named = earlier.text == "the" && listed("word string", &previous.text);
        in_list = is_item || in_list && tokens[at].text == ",";
        if (is_item || is_named) && tokens[at].is_story_word() {
            tokens[at].kind = Kind::Letters;
        }
    }
    tokens
}

fn clauses(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    tokens.split(|token| token.kind == Kind::Pause || listed("and then but", &token.text))
}

/// `clause` from its first word that matters: the verb, if it is an order.
fn past_lead_in(clause: &[Token]) -> &[Token] {
    &clause[clause.iter().take_while(|token| token.is(Class::LEAD_IN | Class::LIMIT)).count()..]
}

fn verb_of(clause: &[Token]) -> Option<&Token> {
    past_lead_in(clause).first()
}

fn is_inflected(token: &Token) -> bool {
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| token.text.ends_with(ending));
    token.is(Class::FINITE_VERB)
        || token.text.len() > 3 && ends_in(&["s", "ed"]) && !ends_in(&["ss", "us", "is", "eed"])
}

fn is_bare(token: &Token, class: Class) -> bool {
    token.is(class) && (token.is(Class::QUESTION) || !is_inflected(token))
}

fn has_finite_verb(tokens: &[Token]) -> bool {
    // After a number or an article, an ending in -s marks a plural instead.
    let is_verb = |[before, word]: &[Token; 2]| {
        let is_plural = word.is(Class::TOPIC)
            || before.kind == Kind::Number
            || before.is(Class::DETERMINER)
            || before.is(Class::GLUE) && !listed("he she it each", &before.text);
        word.is(Class::FINITE_VERB) || word.kind == Kind::Word && is_inflected(word) && !is_plural
    };
    let is_request = tokens.iter().any(|token| listed("please kindly", &token.text));
    !is_request && (starts_as_statement(tokens) || tokens.array_windows().any(is_verb))
}

/// "I have 5 pears and give away 2" is a story, though a later clause looks like an order.
fn starts_as_statement(tokens: &[Token]) -> bool {
    matches!(tokens, [subject, verb, ..] if listed("i you we they", &subject.text) && verb.text != "need")
}

/// An order whose verb or object is no part of puzzles: "unlock the door", "write a poem".
fn gives_foreign_order(clause: &[Token], others: &[&Part]) -> bool {
    let is_new =
        |word: &Token| word.is_story_word() && !others.iter().any(|other| other.mentions(word));
    match past_lead_in(clause) {
        [verb, object, ..] if verb.is_story_word() => {
            !is_inflected(verb)
                && !verb.text.ends_with("ing")
                && object.is(Class::DETERMINER)
                && object.text != "a"
                || object.text == "a"
                    && !is_inflected(verb)
                    && !clause.iter().any(Token::is_operand)
        }
        [verb, rest @ ..] if is_bare(verb, Class::REPLY) || verb.text == "say" => {
            rest.iter().any(is_new)
                && !rest.iter().any(|token| token.is_anchor() || token.is_operand())
        }
        _ => false,
    }
}
