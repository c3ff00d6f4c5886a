//! What [`OnceCell::get_or_try_init`] does, which is not stable yet.

use std::cell::OnceCell;

pub fn get_or_try<T>(cell: &OnceCell<T>, make: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<&T> {
    cell.get().map_or_else(|| make().map(|value| cell.get_or_init(|| value)), Ok)
}
