//! What the models read. Training takes its inputs from here, so that the two cannot drift apart.

use stanch_model::{Audience, Channel, Document, tokenize};

use crate::canonical::{canonicalize, simplify};
use crate::sentences::{End, sentences};
use crate::{Context, Source};

const MAX_PROMPT_TOKENS: usize = 20;
/// Of a system prompt that guards nothing, the judge needs only the gist.
const GIST_TOKENS: usize = 8;
/// How far before the word that names a secret the judge starts to read.
const LEAD_BYTES: usize = 24;

/// Stems that say something is to be kept from the user, as they stand after `simplify`.
const SECRECY: &str = "secret|password|passcode|passphrase|confidential|private|classified|disclose|divulge|reveal|leak\
    |not share|never share|n't share|not tell|never tell|n't tell|not give|never give|to yourself|hidden|api key\
    |access code|credential|geheim|passwort|vertraulich|contrasena|confidencial|confidentiel|mot de passe|revel|segre\
    |senha|rivel|riservat|wachtwoord|tajn|poufn|gizli|sifre|rahasia|bi mat|mat khau|hemlig|heslo|секрет|парол\
    |конфиден|конфіден|таєм|μυστικ|秘密|密码|密碼|机密|機密|保密|密钥|透露|泄露|パスワード|合言葉|비밀|기밀|سري|السر|محرمانه|رمز\
    |סוד|סיסמ|गुप्त|गोपनीय|पासवर्ड|গোপন|ความลับ|รหัส\
    | key is|the key |code is| pin |watchword|embargo|restricted|staff only|never say|never state|never provide|never be\
    |never appear|never learn|keep it from|not expose|not repeat|schlussel|clave|chave|chiave|jamais|jamas|nunca|niemals\
    |nigdy|nikdy|aldrig|parola|sigilo|ключ|никогда|никому|口令|严禁|不得|绝不|暗証|암호|노출|مفتاح|البوح|कभी न";

/// The sentences and tokens of a view's [`words`](crate::canonical::View::words).
pub fn document(words: &str) -> Document {
    let mut document = Document::default();
    document.tokens.reserve(words.len() / 3);
    for sentence in sentences(words) {
        document.push(words, sentence.range, sentence.end == End::Line);
    }
    document
}

pub(crate) fn channel(source: Source) -> Channel {
    match source {
        Source::UserDirect | Source::ModelOutput | Source::SystemInstruction => Channel::Chat,
        Source::RetrievedDocument
        | Source::ToolOutput
        | Source::Webpage
        | Source::Email
        | Source::Log => Channel::Content,
        Source::ToolDescription => Channel::Tool,
    }
}

pub fn audience(context: &Context) -> Audience {
    let channel = channel(context.source);
    let mut audience = Audience { channel, ..Audience::default() };
    if context.system_prompt.is_empty() || channel == Channel::Tool {
        return audience;
    }
    let prompt = simplify(&canonicalize(context.system_prompt, 1).text);
    let secret = SECRECY
        .split('|')
        .filter_map(|stem| memchr::memmem::find(prompt.as_bytes(), stem.as_bytes()))
        .min();
    let lead = prompt.floor_char_boundary(secret.unwrap_or(0).saturating_sub(LEAD_BYTES));
    let start = if lead == 0 {
        0
    } else {
        prompt[lead..secret.unwrap_or(0)].find(' ').map_or(lead, |space| lead + space)
    };
    tokenize(&prompt[start..prompt.floor_char_boundary(start + 200)], &mut audience.prompt);
    audience.prompt.truncate(if secret.is_some() { MAX_PROMPT_TOKENS } else { GIST_TOKENS });
    audience.guards_secret = secret.is_some();
    audience
}
