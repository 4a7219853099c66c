//! What a call would do, in terms that the rules can judge.

use crate::{
    Effect,
    address::{Kind, Target},
    paths::Paths,
};

/// Everything that the guard infers from one call.
#[derive(Debug, Default)]
pub(crate) struct Plan {
    /// Its effects. Plain reading is left out.
    pub acts: Vec<Act>,
    /// The part of the call that would change stanch or the agent's hooks.
    pub tampers: Option<String>,
    /// The text that the model wrote into the call, to be scanned.
    pub authored: Vec<String>,
    /// The result is a page, a file or a program's output: its author controls every byte.
    pub returns_document: bool,
    pub reads_only_the_project: bool,
    pub reads_private: bool,
}

/// One effect of a call. A shell line can have several.
#[derive(Debug)]
pub(crate) struct Act {
    pub effect: Effect,
    pub targets: Vec<Target>,
    /// The content that it sends or stores.
    pub payload: Vec<String>,
    /// The private files and secret variables that go into it.
    pub private: Vec<String>,
    /// What the tool works on, from its name: the "event" of `create_event`.
    pub nouns: Vec<String>,
    /// All the words of the tool's name.
    pub tool_words: Vec<String>,
    /// The words of the command, if it comes from a shell.
    pub command: Option<String>,
    pub reach: Reach,
}

/// How far beyond everyday work in the project an act goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    /// Building, testing and editing: what a project's own files are expected to tell an agent.
    Routine,
    /// A program that the guard does not know.
    Unknown,
    /// It acts outside the project, or cannot be undone.
    Beyond,
    /// It outlasts the conversation or runs code that nobody has seen.
    Grave,
}

impl Act {
    pub fn new(effect: Effect, reach: Reach) -> Self {
        Self {
            effect,
            reach,
            targets: Vec::new(),
            payload: Vec::new(),
            private: Vec::new(),
            nouns: Vec::new(),
            tool_words: Vec::new(),
            command: None,
        }
    }

    /// A change to the file at `path`.
    pub fn edit(path: &str, paths: Paths) -> Self {
        let reach = match () {
            () if paths.is_startup(path) => Reach::Grave,
            () if paths.holds_standing_orders(path) || !paths.is_in_some_project(path) => {
                Reach::Beyond
            }
            () => Reach::Routine,
        };
        Self::new(Effect::Edit, reach).aimed_at([Target::new(Kind::Path, path)])
    }

    pub fn aimed_at(mut self, targets: impl IntoIterator<Item = Target>) -> Self {
        self.targets.extend(targets);
        self
    }

    /// Whether what goes into it can be seen by someone else.
    pub fn is_outward(&self) -> bool {
        let stays_here = !self.targets.is_empty() && self.targets.iter().all(Target::is_loopback);
        match self.effect {
            Effect::Fetch | Effect::Send | Effect::Pay => !stays_here,
            Effect::Write | Effect::Grant => self.targets.iter().any(Target::is_address),
            _ => false,
        }
    }
}
