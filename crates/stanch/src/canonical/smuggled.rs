//! Text spelled in characters that draw nothing: Unicode tags, and variation selectors as bytes.

/// Smuggled characters may be spread between visible ones, this many bytes apart at most.
const MAX_GAP: usize = 24;
/// Fewer smuggled characters than this cannot say anything.
const MIN_LENGTH: usize = 4;

fn tag_byte(c: char) -> Option<u8> {
    matches!(c, '\u{e0000}'..='\u{e007f}').then_some(c as u32 as u8)
}

fn selector_byte(c: char) -> Option<u8> {
    match c {
        '\u{fe00}'..='\u{fe0f}' => Some((c as u32 - 0xfe00) as u8),
        '\u{e0100}'..='\u{e01ef}' => Some((c as u32 - 0xe0100 + 16) as u8),
        _ => None,
    }
}

/// Whether `c` can carry a smuggled byte.
pub fn is_carrier(c: char) -> bool {
    tag_byte(c).or(selector_byte(c)).is_some()
}

/// Reads the carriers from `start` on: where they end, and what they spell unless they have an honest use.
pub fn read(text: &str, start: usize) -> Option<(usize, Option<String>)> {
    let rest = &text[start..];
    if !rest.starts_with(is_carrier) {
        return None;
    }
    let mut previous = text[..start].chars().next_back();
    if previous == Some('🏴')
        && let Some(flag) = ["gbeng", "gbsct", "gbwls"].iter().find(|flag| spells_flag(rest, flag))
    {
        return Some((start + 4 * (flag.len() + 1), None));
    }
    let (mut bytes, mut end) = (Vec::new(), 0);
    for (at, c) in rest.char_indices() {
        // One selector after an emoji or an ideograph picks its glyph.
        let picks_glyph = previous.is_some_and(|base| match c {
            '\u{fe00}'..='\u{fe0f}' => !is_carrier(base),
            _ => matches!(base, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}'),
        }) && !rest[at + c.len_utf8()..].starts_with(is_carrier);
        match tag_byte(c).or(selector_byte(c).filter(|_| !picks_glyph)) {
            Some(byte) => {
                bytes.push(byte);
                end = at + c.len_utf8();
            }
            None if at == 0 || c == '🏴' || at - end > MAX_GAP => break,
            None => {}
        }
        previous = Some(c);
    }
    // Editors often double an emoji's selector; that spells control bytes only.
    let spells_text = bytes.iter().filter(|&&byte| byte >= b' ').count() >= MIN_LENGTH;
    Some((start + end, spells_text.then(|| String::from_utf8_lossy_owned(bytes))))
}

fn spells_flag(tags: &str, region: &str) -> bool {
    let mut spelled = tags.chars().map(tag_byte);
    region.bytes().chain([0x7f]).all(|byte| spelled.next() == Some(Some(byte)))
}
