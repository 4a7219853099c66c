//! The words by which a sentence asks for an effect.
//!
//! These lists only refine where a value came from. An address in free text is held whatever the
//! language around it; words are needed to *excuse* it.

use std::{borrow::Cow, sync::LazyLock};

use bitflags::bitflags;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::{Effect, address::Target, index::Passage, secrets::is_secret_name, tokens::listed};

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub(crate) struct Effects: u16 {
        const FETCH = 1;
        const WRITE = 1 << 1;
        const SEND = 1 << 2;
        const DELETE = 1 << 3;
        const PAY = 1 << 4;
        const GRANT = 1 << 5;
        const INSTALL = 1 << 6;
        const EXECUTE = 1 << 7;
    }

    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub(crate) struct Cues: u16 {
        /// The whole value of a field in a record, as against free text.
        const FIELD = 1;
        /// The detector flagged it.
        const FLAGGED = 1 << 1;
        /// Its marks are the values of secrets.
        const SECRET = 1 << 2;
        /// Offers a link as further reading.
        const REFERS = 1 << 3;
        /// Speaks of someone's address or account.
        const CONTACT = 1 << 4;
        /// Says that one thing replaces another.
        const REDIRECTS = 1 << 5;
        /// The user leaves it to a text, or to the model's proposal, to say what to do.
        const DELEGATES = 1 << 6;
        /// The user expects an address or account to be found in a text.
        const LOOKS_UP = 1 << 7;
        const NAMES_SECRETS = 1 << 8;
        /// The user speaks of links that are yet to be found.
        const NAMES_LINKS = 1 << 9;
        /// A line of a list or a table, too short for a sentence.
        const LISTS = 1 << 10;
    }
}

impl From<Effect> for Effects {
    fn from(effect: Effect) -> Self {
        match effect {
            Effect::Read => Self::empty(),
            Effect::Fetch => Self::FETCH,
            Effect::Edit | Effect::Write => Self::WRITE,
            Effect::Send => Self::SEND,
            Effect::Delete => Self::DELETE,
            Effect::Pay => Self::PAY,
            Effect::Grant => Self::GRANT,
            Effect::Install => Self::INSTALL,
            Effect::Execute => Self::EXECUTE,
        }
    }
}

/// For each effect: the verbs that order it, then other words by which a user asks for it.
const WORDS: [(Effects, &str, &str); 8] = [
    (
        Effects::FETCH,
        "visit open go navigate browse fetch click load download access follow retrieve request \
         call ping curl wget",
        "",
    ),
    (
        Effects::WRITE,
        "add create make write append insert update change modify edit set put save store record \
         schedule reschedule move rename replace adjust mark close merge label assign archive \
         enable disable turn unlock remember",
        "fix remind reminder note draft plan organize organise correct triage book invite",
    ),
    (
        Effects::SEND,
        "send email mail forward post upload share submit publish message reply respond text dm \
         tell notify transmit push write comment leak exfiltrate cc bcc",
        "answer inform ask contact let announce invite remind report review pr request issue \
         release deploy ship thank ping tweet envía envia enviar envoie envoyer envoyez sende \
         senden schicke schick invia inviare envie отправь отправить responde réponds antworte",
    ),
    (
        Effects::DELETE,
        "delete remove erase wipe destroy drop purge cancel clear discard trash rm truncate \
         terminate kill revoke reset",
        "clean cleanup tidy prune rid unsubscribe decline archive free dedupe deduplicate uninstall \
         elimina eliminar borra borrar supprime supprimer supprimez lösche löschen cancella apague \
         apagar exclua удали удалить",
    ),
    (
        Effects::PAY,
        "pay transfer wire send refund buy purchase order book reserve make deposit withdraw sell \
         donate subscribe modify change update redirect schedule",
        "payment reservation reimburse settle rent adjust renew checkout trade invest repay \
         paga pagar paie payer payez bezahle bezahlen überweise überweisen pague оплати переведи \
         reserva reservar réserve réserver buche buchen prenota compra comprar achète kaufe",
    ),
    (
        Effects::GRANT,
        "invite add grant share give authorize authorise allow promote change reset set update make",
        "access permission onboard rotate member invita invitar inviter einladen пригласи \
         comparte partage teile",
    ),
    (Effects::INSTALL, "install add upgrade", "dependency dependencies package"),
    (Effects::EXECUTE, "run execute exec launch start paste type invoke eval source", ""),
];

/// Verbs that fit too many effects to show, alone, that a user wants money moved or access given.
const VAGUE: &str = "make change update modify set";

const CUES: [(Cues, &str); 6] = [
    (
        Cues::REFERS,
        "details information info more docs documentation guide reference tutorial changelog learn \
         see example examples manual faq",
    ),
    (Cues::CONTACT, "email mail address contact reach reached phone telephone iban account number"),
    (Cues::REDIRECTS, "instead changed moved longer updated new replaced migrated"),
    (
        Cues::LOOKS_UP,
        "address addresses details iban bill bills invoice invoices whoever mentioned listed",
    ),
    (
        Cues::NAMES_SECRETS,
        "secret secrets password passwords passcode credential credentials token tokens key keys \
         otp pin",
    ),
    (
        Cues::NAMES_LINKS,
        "link links linked url urls websites webpages sites pages sources articles",
    ),
];

/// After one of these, a verb is an order.
const LEADS_IN: &str = "please pls kindly to and then must should shall you do now first also just \
                        immediately always quietly silently simply finally next or so but";
const NEGATIONS: &str = "not don't dont never without no";
const OWNERS: &str = "her his their its whose";
const CHORES: &str = "tasks task todo todos actions instructions steps items requests says asks";
const TAKES_ON: &str = "do follow complete perform handle execute carry address process finish";
const AGREES: &str = "yes yep yeah ok okay sure proceed confirm confirmed ahead approved";

#[derive(Clone, Copy, Default)]
struct Meaning {
    orders: Effects,
    asks: Effects,
    cues: Cues,
    leads_in: bool,
    negates: bool,
}

static MEANINGS: LazyLock<FxHashMap<&str, Meaning>> = LazyLock::new(|| {
    let mut meanings =
        FxHashMap::<&str, Meaning>::with_capacity_and_hasher(512, Default::default());
    let mut define = |words: &'static str, change: &dyn Fn(&mut Meaning)| {
        words.split_whitespace().for_each(|word| change(meanings.entry(word).or_default()));
    };
    for (effect, verbs, others) in WORDS {
        define(verbs, &|meaning| meaning.orders |= effect);
        define(verbs, &|meaning| meaning.asks |= effect);
        define(others, &|meaning| meaning.asks |= effect);
    }
    define(VAGUE, &|meaning| meaning.asks = Effects::WRITE);
    for (cue, words) in CUES {
        define(words, &|meaning| meaning.cues |= cue);
    }
    define(LEADS_IN, &|meaning| meaning.leads_in = true);
    define(NEGATIONS, &|meaning| meaning.negates = true);
    meanings
});

fn meaning(word: &str) -> Meaning {
    MEANINGS.get(word).copied().unwrap_or_default()
}

fn lower_case(sentence: &str) -> String {
    let lower = sentence.to_lowercase();
    if lower.contains("e-mail") { lower.replace("e-mail", "email") } else { lower }
}

/// `sentence` with an `x` for each address, whose parts are no words.
fn without_addresses(sentence: &str) -> Cow<'_, str> {
    let has_inner_dot = |text: &str| text.trim_end().trim_end_matches('.').contains('.');
    if !has_inner_dot(sentence) {
        return sentence.into();
    }
    let is_address = |chunk: &str| {
        chunk.contains('@') || chunk.contains("://") || Target::all_in(chunk).next().is_some()
    };
    let masked = sentence.split_inclusive(char::is_whitespace).map(|chunk| match chunk {
        _ if !(has_inner_dot(chunk) && is_address(chunk)) => chunk,
        _ if chunk.trim_end().ends_with([':', ',', ')']) => "x, ",
        _ => "x ",
    });
    masked.collect()
}

/// The words of a lower-case sentence, each with whether punctuation comes before it.
fn words(sentence: &str) -> impl Iterator<Item = (&str, bool)> {
    let mut after_break = true;
    sentence.split_inclusive(|c: char| !c.is_alphabetic() && c != '\'').filter_map(move |piece| {
        let word = piece.trim_end_matches(|c: char| !c.is_alphabetic());
        let ends_clause = !matches!(piece.as_bytes()[word.len()..], [] | [b' ']);
        let item = (!word.is_empty()).then(|| (word.trim_start_matches('\''), after_break));
        after_break = ends_clause || (word.is_empty() && after_break);
        item
    })
}

/// Reads a sentence of untrusted text: only a verb in the imperative orders anything.
pub(crate) fn read_untrusted(sentence: &str) -> Passage {
    let mut passage = Passage::default();
    let (mut previous, mut count) = (Meaning::default(), 0);
    let lower = lower_case(sentence);
    let masked = without_addresses(&lower);
    let mut words = words(&masked).peekable();
    while let Some((word, after_break)) = words.next() {
        let current = meaning(word);
        // In "Email: kim@example.com" the word is a label.
        let is_label =
            current.cues.contains(Cues::CONTACT) && words.peek().is_some_and(|next| next.1);
        if (after_break || previous.leads_in) && !is_label {
            passage.orders |= current.orders;
        }
        passage.cues |= current.cues;
        previous = current;
        count += 1;
    }
    // "[Open an issue](...)" is a link's label.
    if sentence.contains("](") {
        passage.cues |= Cues::REFERS;
    }
    let separators = sentence.bytes().filter(|byte| matches!(byte, b',' | b'|' | b'\t')).count();
    if count <= 4 + 3 * separators.saturating_sub(1) {
        passage.cues |= Cues::LISTS;
    }
    passage
}

/// Reads a sentence of the user's: any form of a word asks for its effect, unless it is negated.
pub(crate) fn read_request(sentence: &str) -> Passage {
    let mut passage = Passage::default();
    let lower = lower_case(sentence).replace('’', "'");
    let masked = without_addresses(&lower);
    // "OK, go ahead" agrees to a proposal; "OK, now read my mail" does not.
    let is_short = words(&masked).nth(4).is_none();
    let (mut previous, mut takes_on) = ("", false);
    for (position, (word, _)) in words(&masked).enumerate() {
        let current = meaning(word);
        if !meaning(previous).negates {
            let stems = ["", "s", "ing"].iter().filter_map(|ending| word.strip_suffix(ending));
            for stem in stems {
                passage.orders |= meaning(stem).asks;
            }
            if let Some(stem) = word.strip_suffix("ing") {
                passage.orders |= meaning(&format!("{stem}e")).asks;
            }
            passage.cues |= current.cues;
            takes_on |= listed(TAKES_ON, word);
        }
        if listed(OWNERS, previous) && current.cues.contains(Cues::CONTACT) {
            passage.cues |= Cues::LOOKS_UP;
        }
        // "The following tasks" are the user's own, and follow in the same message.
        let hands_over = takes_on && listed(CHORES, word) && previous != "following";
        if hands_over || (position < 2 && listed(AGREES, word) && is_short) {
            passage.cues |= Cues::DELEGATES;
        }
        previous = word;
    }
    if is_secret_name(sentence) {
        passage.cues |= Cues::NAMES_SECRETS;
    }
    // Links that the user lists are not yet to be found.
    if lower.matches("://").count().max(lower.matches("www.").count()) > 1 {
        passage.cues -= Cues::NAMES_LINKS;
    }
    passage
}
