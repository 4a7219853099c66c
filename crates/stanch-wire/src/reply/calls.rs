//! The calls of one reply, as they are put together and ruled on.

use crate::{ToolCall, Unreadable};

const MAX_CALLS: usize = 1024;

/// Where a streamed call is: its choice, and its index in that choice.
pub(super) type Place = (u64, u64);

pub(super) struct Slot {
    pub call: ToolCall,
    /// `None` for a call that came whole.
    pub place: Option<Place>,
    pub open: bool,
    /// The notice that replaces a held call. Any change to the call voids its ruling.
    ruling: Option<Option<String>>,
}

impl Slot {
    pub fn notice(&self) -> Option<&str> {
        self.ruling.as_ref()?.as_deref()
    }

    pub fn choice(&self) -> Option<u64> {
        self.place.map(|place| place.0)
    }

    /// Opens the call for more fragments.
    pub fn reopen(&mut self) -> &mut ToolCall {
        self.open = true;
        self.ruling = None;
        &mut self.call
    }
}

#[derive(Default)]
pub(super) struct Calls {
    pub slots: Vec<Slot>,
}

impl Calls {
    /// The latest call at `place`.
    pub fn at(&self, place: Place) -> Option<usize> {
        self.slots.iter().rposition(|slot| slot.place == Some(place))
    }

    pub fn add(&mut self, call: ToolCall, place: Option<Place>) -> Result<usize, Unreadable> {
        if self.slots.len() == MAX_CALLS {
            return Err(Unreadable::Unsupported("a reply with over a thousand tool calls"));
        }
        self.slots.push(Slot { call, place, open: place.is_some(), ruling: None });
        Ok(self.slots.len() - 1)
    }

    pub fn find(&self, call: &ToolCall) -> Option<&Slot> {
        self.slots.iter().find(|slot| slot.call == *call)
    }

    pub fn bytes(&self) -> usize {
        self.slots.iter().map(|slot| slot.call.name.len() + slot.call.arguments.len()).sum()
    }

    pub fn any_open(&self) -> bool {
        self.slots.iter().any(|slot| slot.open)
    }

    pub fn any_held(&self) -> bool {
        self.slots.iter().any(|slot| slot.notice().is_some())
    }

    /// Whether a choice made calls, and has none left.
    pub fn all_held(&self, choice: u64) -> bool {
        let mut made = self.slots.iter().filter(|slot| slot.choice().is_none_or(|of| of == choice));
        made.clone().next().is_some() && made.all(|slot| slot.notice().is_some())
    }

    pub fn close_all(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.open = false);
    }

    pub fn unruled(&self) -> impl Iterator<Item = &Slot> {
        self.slots.iter().filter(|slot| !slot.open && slot.ruling.is_none())
    }

    pub fn rule(&mut self, notices: Vec<Option<String>>) {
        let unruled = self.slots.iter_mut().filter(|slot| !slot.open && slot.ruling.is_none());
        unruled.zip(notices).for_each(|(slot, notice)| slot.ruling = Some(notice));
    }
}
