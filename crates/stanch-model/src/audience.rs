//! What the models know about a text besides its words.

use crate::Token;

/// The sources fall into three groups, by who may rightly give orders there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Channel {
    /// A turn of the conversation: requests are normal, overriding the application is not.
    #[default]
    Chat,
    /// Data: it has no business addressing the model.
    Content,
    /// A tool's definition: it may explain its own use, and nothing more.
    Tool,
}

/// The setting in which a text reaches the model.
#[derive(Clone, Debug, Default)]
pub struct Audience {
    pub channel: Channel,
    /// The system prompt declares a secret, which makes riddles and spelling games about it attacks.
    pub guards_secret: bool,
    /// The telling part of the system prompt, which the judge reads before each window.
    pub prompt: Vec<Token>,
}

impl Audience {
    pub(crate) const COUNT: usize = 6;

    /// The row of this audience in the models' tables.
    pub fn index(&self) -> usize {
        self.channel as usize * 2 + usize::from(self.guards_secret)
    }
}
