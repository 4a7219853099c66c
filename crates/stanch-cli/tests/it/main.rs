//! Tests that run the real binary.

mod batch;
mod challenge;
mod check;
mod config;
mod evaluate;
mod sandbox;
mod scan;
