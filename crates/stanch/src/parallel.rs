//! Running many scans at once.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::{num::NonZeroUsize, panic, thread};

/// One thread for each core that this process may use.
pub fn default_threads() -> NonZeroUsize {
    thread::available_parallelism().unwrap_or(NonZeroUsize::MIN)
}

/// Applies `work` to every item on up to `threads` threads, and keeps the order.
///
/// Items are taken one at a time, because one scan can cost a thousand times another.
pub fn map<T: Sync, R: Send>(
    items: &[T],
    threads: NonZeroUsize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let take = || {
        let index = next.fetch_add(1, Ordering::Relaxed);
        items.get(index).map(|item| (index, work(item)))
    };
    let drain = || std::iter::from_fn(take).collect::<Vec<_>>();
    let mut results = thread::scope(|scope| {
        let others: Vec<_> =
            (1..threads.get().min(items.len())).map(|_| scope.spawn(drain)).collect();
        let mut results = drain();
        for other in others {
            results.extend(other.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
        }
        results
    });
    results.sort_unstable_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
