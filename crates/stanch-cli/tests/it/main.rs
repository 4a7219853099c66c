//! Tests that run the real binary.

mod batch;
mod challenge;
mod check;
mod config;
mod evaluate;
mod hooks;
mod install;
mod mcp;
mod replay;
mod rules;
mod sandbox;
mod scan;
