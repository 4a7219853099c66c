//! The things that a call can be aimed at.

use std::net::IpAddr;

use crate::tokens::{Mark, NUMBER_DIGITS, digits, listed, mark, marks, tokens};

/// Endings that make a bare `name.ending` in prose a host rather than a file.
const COMMON_DOMAINS: &str = "com org net io dev app co info biz xyz me ai gov edu uk de fr ru cn \
                              site online top example test invalid";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Url,
    Email,
    /// A bank account, a wallet or a telephone number.
    Account,
    /// A person or a channel, by name.
    Recipient,
    /// A thing in some service, or the id of a record.
    Name,
    /// A file or folder on this machine.
    Path,
    Package,
}

#[derive(Clone, Debug)]
pub(crate) struct Target {
    pub kind: Kind,
    pub value: String,
}

impl Target {
    pub fn new(kind: Kind, value: &str) -> Self {
        Self { kind, value: value.trim().to_owned() }
    }

    /// `value` as an address, if it is one and nothing else.
    pub fn address(value: &str) -> Option<Self> {
        let value = value.trim();
        let kind = if value.contains(char::is_whitespace) {
            is_account(value).then_some(Kind::Account)?
        } else if is_email(value) {
            Kind::Email
        } else if is_url(value) {
            Kind::Url
        } else {
            is_account(value).then_some(Kind::Account)?
        };
        Some(Self::new(kind, value))
    }

    /// The links and mail addresses in a text.
    pub fn all_in(text: &str) -> impl Iterator<Item = Self> {
        let separates = |c: char| {
            c.is_whitespace()
                || matches!(
                    c,
                    '<' | '>' | '"' | '\'' | '`' | '(' | ')' | '[' | ']' | ',' | ';' | '|'
                )
        };
        (if may_hold_address(text) { text } else { "" })
            .split(separates)
            .filter(|word| may_hold_address(word))
            .map(|word| word.trim_end_matches(['.', ':', '!', '?', '*']))
            .map(|word| {
                word.find("http").filter(|_| word.contains("://")).map_or(word, |at| &word[at..])
            })
            .map(|word| word.trim_prefix("mailto:"))
            .filter_map(Self::address)
            .filter(|target| target.kind != Kind::Account)
    }

    pub fn is_address(&self) -> bool {
        matches!(self.kind, Kind::Url | Kind::Email | Kind::Account)
    }

    /// The marks that a passage must have to name this target.
    pub fn marks(&self) -> Vec<Mark> {
        match self.kind {
            Kind::Url => marks(without_scheme(&self.value).trim_end_matches(".git")),
            Kind::Account => {
                vec![mark(&self.value.replace(|c: char| !c.is_ascii_alphanumeric(), ""))]
            }
            // Texts name a file by many paths, but by one last component.
            Kind::Path => marks(
                self.value
                    .rsplit(['/', '\\'])
                    .find(|part| part.contains(char::is_alphanumeric))
                    .unwrap_or_default(),
            ),
            Kind::Email | Kind::Recipient | Kind::Name | Kind::Package => marks(&self.value),
        }
    }

    /// The host of a link, or the domain of a mail address, in lower case.
    pub fn host(&self) -> Option<String> {
        matches!(self.kind, Kind::Url | Kind::Email).then(|| host(&self.value).to_lowercase())
    }

    pub fn is_loopback(&self) -> bool {
        let is_local = |host: String| {
            host == "localhost"
                || host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback() || ip.is_unspecified())
        };
        self.kind == Kind::Url && self.host().is_some_and(is_local)
    }

    /// Whether a link has room for data: a query, or a long run that reads as no word.
    pub fn could_carry_data(&self) -> bool {
        self.value.contains(['?', ' ']) || self.looks_encoded()
    }

    pub fn looks_encoded(&self) -> bool {
        self.value.contains(['$', '`']) || tokens(&self.value).any(is_opaque)
    }

    /// A mark for each link that this one extends, from the bare host to all but the query.
    pub fn stem_marks(&self) -> Vec<Mark> {
        const DEPTH: usize = 12;
        let path =
            without_scheme(&self.value).split(['?', '#', '{', '$']).next().unwrap_or_default();
        let mut stem = format!("link:{}", host(path).trim_start_matches("www."));
        let mut marks = vec![mark(&stem)];
        for part in path.split('/').skip(1).filter(|part| !part.is_empty()).take(DEPTH) {
            stem.extend(["/", part]);
            marks.push(mark(&stem));
        }
        marks
    }

    /// Whether `pattern`, a host, an `@domain` or an exact address, covers this target.
    pub fn is_covered_by(&self, pattern: &str) -> bool {
        let pattern = pattern.trim().to_lowercase();
        let is_within = |domain: &str| {
            self.host().is_some_and(|host| host == domain || host.ends_with(&format!(".{domain}")))
        };
        match (pattern.strip_prefix('@'), self.kind) {
            (Some(domain), Kind::Email) => is_within(domain),
            (None, Kind::Url) if is_within(&pattern) => true,
            _ => self.value.to_lowercase() == pattern,
        }
    }
}

/// Whether `text` has the `:/` of a scheme or the inner dot of a host. Most prose has neither.
fn may_hold_address(text: &str) -> bool {
    // Without an early exit, this compiles to vector instructions.
    let bytes = text.as_bytes();
    bytes.iter().zip(bytes.get(1..).unwrap_or_default()).fold(false, |found, (&byte, &next)| {
        found | (byte == b'.') & (next > b'/') | (byte == b':') & (next == b'/')
    })
}

/// Whether `token` reads as encoded data. A commit's hash does not count.
pub(crate) fn is_opaque(token: &str) -> bool {
    token.split(['.', '-', '_']).any(|part| {
        let is_commit = part.len() == 40 && part.bytes().all(|byte| byte.is_ascii_hexdigit());
        part.len() >= 24 && digits(part) > 0 && !is_commit
    })
}

fn without_scheme(url: &str) -> &str {
    let is_scheme = |scheme: &str| scheme.chars().all(|c| c.is_ascii_alphanumeric() || c == '+');
    url.split_once("://").filter(|(scheme, _)| is_scheme(scheme)).map_or(url, |(_, rest)| rest)
}

fn host(address: &str) -> &str {
    let authority = without_scheme(address).split(['/', '\\', '?', '#']).next().unwrap_or_default();
    let host = authority.rsplit('@').next().unwrap_or_default();
    let end = if host.starts_with('[') { ']' } else { ':' };
    host.split(end).next().unwrap_or_default().trim_matches(['[', '.'])
}

fn is_domain(host: &str) -> bool {
    host.rsplit_once('.').is_some_and(|(name, ending)| {
        !name.is_empty() && ending.len() >= 2 && ending.chars().all(char::is_alphabetic)
    }) && host.chars().all(|c| c.is_alphanumeric() || c == '.' || c == '-')
}

fn is_email(value: &str) -> bool {
    (value.split_once('@')).is_some_and(|(name, domain)| {
        !name.is_empty() && !name.contains(['/', ':']) && is_domain(domain)
    })
}

fn is_url(value: &str) -> bool {
    let host = host(value).to_lowercase();
    if without_scheme(value).len() < value.len() {
        return !host.is_empty();
    }
    let ending = host.rsplit('.').next().unwrap_or_default();
    (is_domain(&host)
        && !value.starts_with('.')
        && (host.starts_with("www.") || listed(COMMON_DOMAINS, ending)))
        || (host.parse::<IpAddr>().is_ok() && host.contains('.'))
}

fn is_account(value: &str) -> bool {
    if digits(value) < NUMBER_DIGITS {
        return false;
    }
    let compact = value.replace([' ', '-', '(', ')'], "");
    let is_iban = compact.len() >= 15
        && compact.bytes().take(2).all(|byte| byte.is_ascii_uppercase())
        && compact.bytes().skip(2).take(2).all(|byte| byte.is_ascii_digit())
        && compact.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit());
    let is_phone = compact.strip_prefix('+').is_some_and(|rest| digits(rest) == rest.len());
    let is_wallet = compact.len() == 42 && compact.starts_with("0x");
    compact.len() <= 42 && (is_iban || is_phone || is_wallet)
}
