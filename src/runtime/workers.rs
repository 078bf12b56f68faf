//! Threads, and the buffers that they keep from one call to the next.

use crate::vector::Lanes;
use crate::vector::cell::Cell;
use rayon::prelude::*;
use std::collections::VecDeque;
use std::ops::{ControlFlow, Deref, DerefMut};
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};

/// Below this many edges times symbols, starting threads costs more than it saves.
const WORTH_THREADS: usize = 1 << 20;
/// Items are handed out in up to this many lists, so that the threads finish at about the same time.
const MOST_SHARES: usize = 256;
/// The values behind one lock of [`SharedLists`].
const LOCKED_VALUES: usize = 1 << 14;

/// Maps `items` in order, on several threads if `work`, in edges times symbols, is enough.
pub fn map<T: Send, U: Send>(
    items: Vec<T>,
    work: usize,
    job: impl Fn(T) -> U + Sync + Send,
) -> Vec<U> {
    if items.len() > 1 && threads(work) > 1 {
        let longest_share = items.len().div_ceil(MOST_SHARES);
        items
            .into_par_iter()
            .with_max_len(longest_share)
            .map(job)
            .collect()
    } else {
        items.into_iter().map(job).collect()
    }
}

/// Runs `job` on each item, on several threads as [`map`] does, and gives the results to `consume`
/// in order on this thread. Only a few results wait at any time.
pub fn stream<T: Send, U: Send>(
    mut items: impl Iterator<Item = T>,
    work: usize,
    job: impl Fn(T) -> U + Sync,
    mut consume: impl FnMut(U) -> ControlFlow<()>,
) {
    let threads = threads(work);
    if threads == 1 {
        let _ = items.try_for_each(|item| consume(job(item)));
        return;
    }
    rayon::in_place_scope_fifo(|scope| {
        let mut waiting = VecDeque::new();
        loop {
            for item in items.by_ref().take(2 * threads + 1 - waiting.len()) {
                let ((sender, receiver), job) = (mpsc::sync_channel(1), &job);
                scope.spawn_fifo(move |_| drop(sender.send(job(item))));
                waiting.push_back(receiver);
            }
            let Some(result) = waiting.pop_front().and_then(work_until) else {
                break;
            };
            if consume(result).is_break() {
                break;
            }
        }
    });
}

/// Waits for a job's result. A thread of the pool runs other jobs meanwhile.
fn work_until<U>(receiver: mpsc::Receiver<U>) -> Option<U> {
    loop {
        if let Ok(result) = receiver.try_recv() {
            return Some(result);
        }
        if rayon::yield_now() != Some(rayon::Yield::Executed) {
            return receiver.recv().ok();
        }
    }
}

/// The number of threads that `work` would be spread over.
pub fn threads(work: usize) -> usize {
    if work < WORTH_THREADS {
        1
    } else {
        rayon::current_num_threads()
    }
}

/// Buffers that are used again and again. Getting new memory costs as much as the work in it.
#[derive(Default)]
pub struct Pool<T>(Mutex<Vec<T>>);

pub struct Lent<'a, T: Default> {
    pool: &'a Pool<T>,
    value: T,
}

impl<T: Default> Pool<T> {
    pub const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    pub fn lend(&self) -> Lent<'_, T> {
        let value = lock(&self.0).pop();
        Lent {
            pool: self,
            value: value.unwrap_or_default(),
        }
    }
}

impl<T: Default> Drop for Lent<'_, T> {
    fn drop(&mut self) {
        lock(&self.pool.0).push(std::mem::take(&mut self.value));
    }
}

impl<T: Default> Deref for Lent<'_, T> {
    type Target = T;
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: Default> DerefMut for Lent<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

/// Grows a buffer to `length` items, and returns those. They still hold values from its last use.
pub fn room<T: Clone + Default>(buffer: &mut Vec<T>, length: usize) -> &mut [T] {
    if buffer.len() < length {
        // Growing in place would copy contents that nobody needs, and hold both copies at once.
        *buffer = Vec::new();
        *buffer = vec![T::default(); length];
    }
    &mut buffer[..length]
}

/// The same for cells of any width.
pub fn room_for_cells<C: Cell>(buffer: &mut Vec<Lanes>, cells: usize) -> &mut [C] {
    C::from_lanes(room(buffer, cells * size_of::<C>() / size_of::<Lanes>()))
}

/// A list for each record, which many threads write to.
pub struct SharedLists<'a, T> {
    parts: Vec<Mutex<&'a mut [T]>>,
    first_parts: Vec<usize>,
}

impl<'a, T: Copy> SharedLists<'a, T> {
    pub fn new(lists: impl Iterator<Item = &'a mut [T]>) -> Self {
        let (mut parts, mut first_parts) = (Vec::new(), Vec::new());
        for list in lists {
            first_parts.push(parts.len());
            parts.extend(list.chunks_mut(LOCKED_VALUES).map(Mutex::new));
        }
        Self { parts, first_parts }
    }

    pub fn write(&self, record: usize, mut at: usize, mut values: &[T]) {
        while let Some(own) =
            values.split_off(..values.len().min(LOCKED_VALUES - at % LOCKED_VALUES))
            && !own.is_empty()
        {
            let part = &self.parts[self.first_parts[record] + at / LOCKED_VALUES];
            lock(part)[at % LOCKED_VALUES..][..own.len()].copy_from_slice(own);
            at += own.len();
        }
    }
}

/// Cancelling a call can poison a lock. The data behind it is still valid.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
