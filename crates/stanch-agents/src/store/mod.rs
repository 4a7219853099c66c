//! What hooks and proxies share between processes: ledgers, holds, pins and the log, in SQLite.

mod holds;
mod ledgers;
mod log;
mod pins;

use std::{
    env, fs,
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use etcetera::BaseStrategy;
use rusqlite::{Connection, ErrorCode, Transaction, TransactionBehavior, config::DbConfig};

pub use holds::Pending;
pub use ledgers::{Conversation, Position};
pub use log::{Event, Logged};
pub use pins::{Pin, PinChange};

/// The environment variable that moves the state to another folder.
pub const FOLDER_VARIABLE: &str = "STANCH_STATE_DIR";
const FILE_NAME: &str = "stanch.sqlite3";
const VERSION: u32 = 1;
const LOCK_WAIT: Duration = Duration::from_secs(15);
/// A write-ahead log up to this size is left for the next process, which saves a disk flush per hook.
const SMALL_LOG_BYTES: u64 = 256 << 10;

const SCHEMA: &str = "
    CREATE TABLE conversations (
        id INTEGER PRIMARY KEY, client TEXT NOT NULL, name TEXT NOT NULL, workspace TEXT,
        seen INTEGER NOT NULL, UNIQUE (client, name));
    CREATE TABLE entries (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE, body BLOB NOT NULL);
    CREATE INDEX entries_by_conversation ON entries (conversation);
    CREATE TABLE holds (
        id TEXT PRIMARY KEY, conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
        tool TEXT NOT NULL, reason TEXT NOT NULL, time INTEGER NOT NULL);
    CREATE TABLE pins (
        server TEXT NOT NULL, tool TEXT NOT NULL, definition TEXT, approved INTEGER NOT NULL DEFAULT 0,
        offered TEXT, offer_id TEXT, PRIMARY KEY (server, tool));
    CREATE TABLE log (
        id INTEGER PRIMARY KEY, time INTEGER NOT NULL, client TEXT NOT NULL, conversation TEXT NOT NULL,
        event TEXT NOT NULL, tool TEXT NOT NULL, detail TEXT NOT NULL, hold TEXT);";

pub struct Store {
    connection: Connection,
}

/// The folder of the user's state: `~/.local/state/stanch` by default.
pub fn folder() -> Result<PathBuf> {
    if let Some(folder) = env::var_os(FOLDER_VARIABLE).filter(|folder| !folder.is_empty()) {
        return Ok(std::path::absolute(folder)?);
    }
    let folders = etcetera::choose_base_strategy()?;
    Ok(folders.state_dir().unwrap_or_else(|| folders.data_dir()).join("stanch"))
}

impl Store {
    /// Opens the state in `folder`, creating it if need be.
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE_NAME);
        Self::open_file(&path)
            .with_context(|| format!("cannot use the state in {}", path.display()))
    }

    fn open_file(path: &Path) -> Result<Self> {
        if !path.exists() {
            create_private(path)?;
        }
        let log_bytes = fs::metadata(path.with_extension("sqlite3-wal")).map_or(0, |log| log.len());
        let connection = Connection::open(path)?;
        connection.busy_timeout(LOCK_WAIT)?;
        connection.set_db_config(
            DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE,
            log_bytes < SMALL_LOG_BYTES,
        )?;
        connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;")?;
        let store = Self { connection };
        match store.version()? {
            0 => store.create_tables()?,
            VERSION => {}
            newer => bail!(
                "it has version {newer}, and this release of stanch reads version {VERSION} only"
            ),
        }
        Ok(store)
    }

    fn version(&self) -> rusqlite::Result<u32> {
        self.connection.pragma_query_value(None, "user_version", |row| row.get(0))
    }

    fn create_tables(&self) -> Result<()> {
        // SQLite does not wait for the lock that changing the journal takes.
        let started = Instant::now();
        while let Err(error) = self.connection.pragma_update(None, "journal_mode", "WAL") {
            if error.sqlite_error_code() != Some(ErrorCode::DatabaseBusy)
                || started.elapsed() > LOCK_WAIT
            {
                return Err(error.into());
            }
            thread::sleep(Duration::from_millis(5));
        }
        self.atomically(|| {
            if self.version()? == 0 {
                self.connection.execute_batch(SCHEMA)?;
                self.connection.pragma_update(None, "user_version", VERSION)?;
            }
            Ok(())
        })
    }

    /// Runs `work` under the write lock: all of it is kept, or none.
    fn atomically<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.connection.is_autocommit() {
            return work();
        }
        let transaction =
            Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate)?;
        let outcome = work()?;
        transaction.commit()?;
        Ok(outcome)
    }

    fn run(&self, sql: &str, values: impl rusqlite::Params) -> Result<usize> {
        Ok(self.connection.prepare_cached(sql)?.execute(values)?)
    }

    fn rows<T>(
        &self,
        sql: &str,
        values: impl rusqlite::Params,
        read: impl FnMut(&rusqlite::Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self
            .connection
            .prepare_cached(sql)?
            .query_map(values, read)?
            .collect::<Result<_, _>>()?)
    }

    /// Forgets conversations that have been idle for 30 days, and log lines after 90.
    pub fn expire(&self) -> Result<()> {
        self.atomically(|| {
            self.run("DELETE FROM conversations WHERE seen < unixepoch('now', '-30 days')", [])?;
            self.run("DELETE FROM log WHERE time < unixepoch('now', '-90 days')", []).map(drop)
        })
    }
}

/// SQLite gives its side files the permissions of the database.
fn create_private(path: &Path) -> std::io::Result<()> {
    let (mut folder, mut file) = (fs::DirBuilder::new(), fs::OpenOptions::new());
    #[cfg(unix)]
    {
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        std::os::unix::fs::OpenOptionsExt::mode(&mut file, 0o600);
    }
    folder.recursive(true).create(path.parent().unwrap_or(path))?;
    file.append(true).create(true).open(path).map(drop)
}
