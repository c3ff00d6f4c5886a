//! Writes that are gathered while slow work goes on, and then made together.

use std::cell::RefCell;

use anyhow::Result;

use super::Room;

type Write<'a> = Box<dyn FnOnce() -> Result<()> + 'a>;

/// Until it is written, the room answers as if it were empty.
#[derive(Default)]
pub struct Batch<'a>(RefCell<Vec<Write<'a>>>);

impl<'a> Batch<'a> {
    pub fn add(&self, write: impl FnOnce() -> Result<()> + 'a) {
        self.0.borrow_mut().push(Box::new(write));
    }

    /// Makes the writes in the order in which they were added, and keeps all or none.
    #[track_caller]
    pub fn write(self, room: &Room) -> Result<()> {
        room.write(|| self.0.into_inner().into_iter().try_for_each(|write| write()))
    }
}
