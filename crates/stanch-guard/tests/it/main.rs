mod chat;
mod coding;
mod ledger;
mod properties;
mod provenance;
mod screening;
mod shell;
mod tools;
