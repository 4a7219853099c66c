//! JSON Lines in, one JSON answer per line out: in order, in bounded memory, on any number of threads.

use std::io::{self, Write};
use std::sync::{Mutex, mpsc};
use std::{num::NonZeroUsize, panic, path::Path, thread};

use anyhow::Result;
use stanch::decode_text;
use stanch::report::{Case, CaseError};

use crate::exit::Exit;
use chunks::{Chunk, Chunks, MAX_LINE_BYTES};

pub mod chunks;

/// Input that has been read and not yet answered is bounded by this many slots of [`SLOT_BYTES`].
const SLOTS: usize = 256;
const SLOT_BYTES: usize = 256 << 10;

/// Writes the JSON answer to one case, without a line break.
pub trait Answer: Fn(&Case, &mut Vec<u8>) -> Result<()> + Sync {}
impl<F: Fn(&Case, &mut Vec<u8>) -> Result<()> + Sync> Answer for F {}

/// The answers to one chunk, and whether any of them is an error.
type Answers = (Vec<u8>, Exit);

/// Answers every line of `path`, or of standard input. A line that fails gets `{"id", "error"}`.
pub fn answer_each(
    path: Option<&Path>,
    threads: NonZeroUsize,
    answer: impl Answer,
) -> Result<Exit> {
    let chunks = Chunks::open(path)?;
    if threads.get() > 1 {
        return answer_in_parallel(chunks, threads.get().min(SLOTS), &answer);
    }
    write_in_order(chunks.map(|chunk| Ok(answer_chunk(chunk?, &answer))))
}

fn answer_in_parallel(chunks: Chunks, threads: usize, answer: &impl Answer) -> Result<Exit> {
    let (to_workers, jobs) = mpsc::channel::<(Chunk, mpsc::SyncSender<Answers>)>();
    let (to_writer, slots) = mpsc::sync_channel::<Option<mpsc::Receiver<Answers>>>(SLOTS);
    let jobs = Mutex::new(jobs);
    let next_job = || jobs.lock().ok()?.recv().ok();
    thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(|| {
                while let Some((chunk, reply)) = next_job() {
                    // Only fails when the writer has stopped, and that reports its own error.
                    let _ = reply.send(answer_chunk(chunk, answer));
                }
            });
        }
        let writer = scope
            .spawn(|| write_in_order(slots.into_iter().flatten().map(|slot| Ok(slot.recv()?))));
        let read = hand_out(chunks, to_workers, to_writer);
        let exit = writer.join().unwrap_or_else(|cause| panic::resume_unwind(cause))?;
        read.map(|()| exit)
    })
}

fn hand_out(
    chunks: Chunks,
    to_workers: mpsc::Sender<(Chunk, mpsc::SyncSender<Answers>)>,
    to_writer: mpsc::SyncSender<Option<mpsc::Receiver<Answers>>>,
) -> Result<()> {
    for chunk in chunks {
        let chunk = chunk?;
        // A large chunk fills extra, empty slots, so that reading waits for it.
        let extra_slots = (0..chunk.bytes.len() / SLOT_BYTES).map(|_| None);
        let (reply, slot) = mpsc::sync_channel(1);
        let mut slots = [Some(slot)].into_iter().chain(extra_slots);
        if to_workers.send((chunk, reply)).is_err()
            || slots.any(|slot| to_writer.send(slot).is_err())
        {
            break;
        }
    }
    Ok(())
}

fn write_in_order(answers: impl Iterator<Item = Result<Answers>>) -> Result<Exit> {
    let mut out = io::stdout().lock();
    let mut worst = Exit::Clean;
    for answers in answers {
        let (json, exit) = answers?;
        out.write_all(&json)?;
        out.flush()?;
        worst = worst.max(exit);
    }
    Ok(worst)
}

fn answer_chunk(chunk: Chunk, answer: &impl Answer) -> Answers {
    let cases: Vec<_> = chunk.lines().map(|(number, line)| (number, parse(line))).collect();
    // A large text should not be held twice while it is scanned.
    drop(chunk);
    let mut json = Vec::with_capacity(cases.len() * 640);
    let mut exit = Exit::Clean;
    for (number, case) in cases {
        let before = json.len();
        if let Err(mut failure) = case.and_then(|case| answer_case(case, answer, &mut json)) {
            failure.error = format!("line {number}: {}", failure.error);
            json.truncate(before);
            serde_json::to_writer(&mut json, &failure).expect("an id and a string are valid JSON");
            exit = Exit::Failed;
        }
        json.push(b'\n');
    }
    (json, exit)
}

fn parse(line: Option<&[u8]>) -> Result<Case, CaseError> {
    let line = line.ok_or_else(|| CaseError {
        id: Default::default(),
        error: format!("the line is longer than the limit of {} MiB", MAX_LINE_BYTES >> 20),
    })?;
    Case::parse(&decode_text(line))
}

fn answer_case(case: Case, answer: &impl Answer, json: &mut Vec<u8>) -> Result<(), CaseError> {
    let error = match panic::catch_unwind(panic::AssertUnwindSafe(|| answer(&case, json))) {
        Ok(Ok(())) => return Ok(()),
        Ok(Err(error)) => format!("{error:#}"),
        Err(_) => "internal error".into(),
    };
    Err(CaseError { id: case.id, error })
}
