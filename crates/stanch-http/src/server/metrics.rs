//! Prometheus metrics. Every label comes from a fixed set.

use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::metrics::{counter::Counter, family::Family, gauge::Gauge};
use prometheus_client::{encoding::text, registry::Metric, registry::Registry};
use stanch::{Decision, Source};

type Label = (&'static str, &'static str);
type RequestLabels = ([Label; 1], [(&'static str, u16); 1]);

pub(super) struct Metrics {
    requests: Family<RequestLabels, Counter>,
    scans: Family<[Label; 2], Counter>,
    calls: Family<[Label; 1], Counter>,
    pub cache_hits: Counter,
    pub dropped_log_lines: Counter,
    pub screening_seconds: Histogram,
    cache_bytes: Gauge,
    buffered_bytes: Gauge,
    registry: Registry,
}

impl Metrics {
    pub fn new() -> Self {
        fn add<M: Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> M {
            let metric = M::default();
            registry.register(name, help, metric.clone());
            metric
        }
        let mut registry = Registry::with_prefix("stanch");
        let screening_seconds = Histogram::new(exponential_buckets(0.0001, 4.0, 10));
        registry.register("screening_seconds", "Time on a worker", screening_seconds.clone());
        Self {
            requests: add(&mut registry, "requests", "Requests, by route and status"),
            scans: add(
                &mut registry,
                "scans",
                "Scanned texts, by source and decision before the mode",
            ),
            calls: add(&mut registry, "tool_calls", "Tool calls, by ruling"),
            cache_hits: add(&mut registry, "cache_hits", "Texts whose verdict was cached"),
            dropped_log_lines: add(
                &mut registry,
                "dropped_log_lines",
                "Log lines lost to a slow reader",
            ),
            cache_bytes: add(&mut registry, "cache_bytes", "Estimated size of the verdict cache"),
            buffered_bytes: add(&mut registry, "buffered_bytes", "Size of the bodies in memory"),
            screening_seconds,
            registry,
        }
    }

    pub fn count_request(&self, route: &'static str, status: u16) {
        self.requests.get_or_create(&([("route", route)], [("status", status)])).inc();
    }

    pub fn count_scan(&self, source: Source, decision: Decision) {
        self.scans.get_or_create(&[("source", source.into()), ("decision", decision.into())]).inc();
    }

    pub fn count_call(&self, ruling: &'static str) {
        self.calls.get_or_create(&[("ruling", ruling)]).inc();
    }

    pub fn render(&self, cache_bytes: u64, buffered_bytes: usize) -> String {
        self.cache_bytes.set(cache_bytes as i64);
        self.buffered_bytes.set(buffered_bytes as i64);
        let mut page = String::new();
        text::encode(&mut page, &self.registry).expect("a String takes any text");
        page
    }
}
