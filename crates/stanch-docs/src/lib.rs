//! Runs the manual's Rust examples as doctests.
#![allow(rustdoc::invalid_codeblock_attributes, reason = "blocks in other languages have titles")]

#[cfg(doctest)]
include!(concat!(env!("OUT_DIR"), "/pages.rs"));
