//! Screens whole conversations, remembering each text's outcome so that history is scanned once.

mod deadline;
mod outcome;
mod review;
mod ruling;

use std::{sync::Arc, time::Duration};

use quick_cache::{OptionsBuilder, Weighter, sync::Cache};
use sha2::{Digest, Sha256};
use stanch::{Context, Error, Firewall, Source};
use stanch_guard::Guard;
use stanch_wire::{Tool, ToolCall};

pub use deadline::Deadline;
pub use outcome::Outcome;
pub use review::Review;
pub use ruling::Ruling;

type Key = [u8; 32];

/// The circumstances of a text, which with the text decide its outcome.
enum Origin<'a> {
    /// Said in the conversation, or a tool's definition.
    Said(Context<'a>),
    /// Fetched by a call, or attached.
    Fetched(Source, &'a ToolCall, Option<&'a Tool<'a>>),
}

/// An [`Origin`] with its digest, which is worth computing once: a system prompt can be long.
struct Setting<'a> {
    origin: Origin<'a>,
    digest: Sha256,
}

impl<'a> Setting<'a> {
    fn new(origin: Origin<'a>) -> Self {
        let mut digest = Sha256::new();
        let mut add = |text: &str| {
            digest.update(text.len().to_le_bytes());
            digest.update(text);
        };
        match &origin {
            Origin::Said(context) => {
                add(context.source.into());
                add(context.system_prompt);
                context.available_tools.iter().for_each(|name| add(name));
            }
            Origin::Fetched(source, call, tool) => {
                let definition = tool.map_or("", |tool| tool.definition.raw());
                [source.into(), &*call.name, &call.arguments, definition].into_iter().for_each(add);
            }
        }
        digest.update(usize::MAX.to_le_bytes());
        Self { origin, digest }
    }
}

#[derive(Clone)]
struct BySize;

impl Weighter<Key, Arc<Outcome>> for BySize {
    fn weight(&self, _: &Key, outcome: &Arc<Outcome>) -> u64 {
        outcome.weight as u64
    }
}

pub struct Screener {
    guard: Guard,
    cache: Cache<Key, Arc<Outcome>, BySize>,
    timeout: Duration,
}

impl Screener {
    pub fn new(guard: Guard, cache_bytes: usize, timeout: Duration) -> Self {
        // An entry must fit its shard, so few shards, whatever the number of cores.
        let options = (OptionsBuilder::new().shards(4))
            .weight_capacity(cache_bytes as u64)
            .estimated_items_capacity(cache_bytes / 4096 + 1)
            .build()
            .expect("the capacities are set");
        let cache = Cache::with_options(options, BySize, Default::default(), Default::default());
        Self { guard, cache, timeout }
    }

    pub fn deadline(&self) -> Deadline {
        Deadline::after(self.timeout)
    }

    pub fn firewall(&self) -> &Firewall {
        self.guard.firewall()
    }

    pub fn cached_bytes(&self) -> u64 {
        self.cache.weight()
    }

    /// The outcome for `text`, and whether it took a scan.
    fn screen(&self, setting: &Setting, text: &str) -> Result<(Arc<Outcome>, bool), Error> {
        let key: Key = setting.digest.clone().chain_update(text).finalize().into();
        if let Some(outcome) = self.cache.get(&key) {
            return Ok((outcome, false));
        }
        let outcome = Arc::new(Outcome::new(&self.guard, &setting.origin, text)?);
        self.cache.insert(key, outcome.clone());
        Ok((outcome, true))
    }
}
