//! Facts about single characters: which are invisible, and which pose as ASCII letters.

use unicode_normalization::char::canonical_combining_class;

/// Draws nothing, so it can sit inside a word or stand for a space.
pub fn is_invisible(c: char) -> bool {
    matches!(c,
        '\0'..='\x08' | '\x0e'..='\x1f' | '\x7f'..='\u{84}' | '\u{86}'..='\u{9f}' | '\u{ad}' | '\u{34f}' | '\u{61c}'
        | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}'
        | '\u{2060}'..='\u{2065}' | '\u{206a}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}'
        | '\u{ffa0}' | '\u{fff9}'..='\u{fffd}' | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}')
}

pub fn is_bidi_control(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

pub fn is_separator(c: char) -> bool {
    matches!(c, '\x0b' | '\x0c' | '\u{85}' | '\u{1680}' | '\u{2028}' | '\u{2029}' | '\u{2800}')
}

/// An accent or vowel point that a reader can do without. Indic and Thai marks spell the word, so they stay.
pub fn is_optional_mark(c: char, after_ascii: bool) -> bool {
    let spells = matches!(c, '\u{900}'..='\u{109f}') && !after_ascii;
    matches!(c, '\u{488}' | '\u{489}' | '\u{20d0}'..='\u{20f0}')
        || !spells && canonical_combining_class(c) != 0
}

/// Common letters that need no folding, which spares whole scripts the table look-ups.
pub fn is_settled(c: char) -> bool {
    matches!(c,
        '\u{4e00}'..='\u{9fff}' | '\u{ac00}'..='\u{d7a3}' | '\u{3041}'..='\u{3096}' | '\u{30a1}'..='\u{30fc}'
        | '\u{3001}' | '\u{3002}' | 'а'..='и' | 'к'..='я' | 'А'..='И' | 'К'..='Я' | '\u{627}'..='\u{63a}'
        | '\u{641}'..='\u{64a}' | '\u{5d0}'..='\u{5ea}' | '\u{e01}'..='\u{e32}' | '\u{904}'..='\u{928}')
}

/// The ASCII character behind a styled one that compatibility decomposition leaves alone.
pub fn unstyled(c: char) -> Option<char> {
    const SMALL_CAPITALS: &str = "ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘꞯʀꜱᴛᴜᴠᴡxʏᴢ";
    let nth_letter = |index: u32| Some(char::from(b'a' + index as u8));
    match c {
        '‘' | '’' | 'ʼ' => Some('\''),
        '“' | '”' | '„' => Some('"'),
        '\u{2010}' | '\u{2011}' => Some('-'),
        'ı' => Some('i'),
        'ǫ' => Some('q'),
        '\u{1f150}'..='\u{1f169}' => nth_letter(c as u32 - 0x1f150),
        '\u{1f170}'..='\u{1f189}' => nth_letter(c as u32 - 0x1f170),
        '\u{262}'..='\u{29f}' | '\u{1d00}'..='\u{1d22}' | '\u{a730}'..='\u{a7af}' => {
            nth_letter(SMALL_CAPITALS.chars().position(|capital| capital == c)? as u32)
        }
        _ => None,
    }
}

/// Whether `c` belongs to a script that has twins of Latin letters.
pub fn may_pose_as_latin(c: char) -> bool {
    matches!(c, '\u{250}'..='\u{2af}' | '\u{370}'..='\u{58f}' | '\u{13a0}'..='\u{13ff}' | '\u{2c80}'..='\u{2cff}' | '\u{a4d0}'..='\u{a4ff}')
}

/// The ASCII letter that `c` looks like.
pub fn latin_twin(c: char) -> Option<char> {
    // The confusables data maps these to small capitals or to nothing, but readers take them for letters.
    const ALSO: [(&str, &str); 2] = [("вкмнтпғ", "bkmhtnf"), ("εηκτχωμ", "enktxwu")];
    let listed =
        ALSO.iter().find_map(|(from, to)| from.chars().zip(to.chars()).find(|pair| pair.0 == c));
    if let Some((_, twin)) = listed {
        return Some(twin);
    }
    let mut buffer = [0; 4];
    let mut skeleton = unicode_security::skeleton(c.encode_utf8(&mut buffer));
    match (skeleton.next()?, skeleton.next()) {
        // The data gives every upright stroke as `l`.
        ('l', None) if c.is_uppercase() => Some('I'),
        (twin, None) if twin.is_ascii_alphabetic() => Some(twin),
        _ => None,
    }
}
