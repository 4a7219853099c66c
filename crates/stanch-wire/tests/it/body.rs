use std::io::Read;

use flate2::{Compression, read::GzEncoder};
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use stanch_wire::Unreadable;
use stanch_wire::body::{decode, may_be_json};

fn pack(encoding: &str, text: &str) -> Vec<u8> {
    if encoding == "zstd" {
        return compress_to_vec(text.as_bytes(), CompressionLevel::Fastest);
    }
    let mut packed = Vec::new();
    GzEncoder::new(text.as_bytes(), Compression::fast()).read_to_end(&mut packed).unwrap();
    packed
}

#[test]
fn every_frame_is_read_and_no_more_than_the_limit() {
    for encoding in ["gzip", "zstd"] {
        let two = [pack(encoding, "one "), pack(encoding, "two")].concat();
        assert_eq!(decode(&two, encoding, 100).unwrap(), "one two");
        let bomb = pack(encoding, &" ".repeat(200_000));
        assert_eq!(decode(&bomb, encoding, 10_000), Err(Unreadable::BodyTooLarge(10_000)));
        assert_eq!(decode(&two[..12], encoding, 100), Err(Unreadable::MalformedEncoding));
    }
    assert_eq!(decode(b"x", "br", 100), Err(Unreadable::UnsupportedEncoding));
    assert_eq!(decode(b"x", "identity, gzip", 100), Err(Unreadable::UnsupportedEncoding));
}

#[test]
fn a_content_type_cannot_excuse_json() {
    for start in [&b" {"[..], b"[{", b"\xEF\xBB\xBF{", b"\0{", &[b' '; 2000]] {
        assert_eq!(may_be_json("text/plain", "", start), Some(true));
    }
    assert_eq!(may_be_json("text/plain", "gzip", b"\x1f"), Some(true));
    assert_eq!(may_be_json("Application/JSON; charset=utf-8", "", b"x"), Some(true));
    assert_eq!(may_be_json("text/plain", "", b"  "), None);
    for start in [&b"--boundary"[..], b"name=Kim", b"[INFO] up", b"\xFF\xD8", &[0; 2000]] {
        assert_eq!(may_be_json("", "", start), Some(false));
    }
}
