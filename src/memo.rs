//! A cache that several threads share.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

type Cells<K, V> = HashMap<K, Arc<OnceLock<V>>>;

/// Computes each value once, even when threads ask for it at the same time.
pub struct Memo<K, V>(Mutex<Cells<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Clone, V> Clone for Memo<K, V> {
    fn clone(&self) -> Self {
        Self(Mutex::new(self.cells().clone()))
    }
}

impl<K, V> Memo<K, V> {
    fn cells(&self) -> MutexGuard<'_, Cells<K, V>> {
        self.0.lock().expect("no thread panicked")
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    pub fn get(&self, key: K, compute: impl FnOnce() -> V) -> V {
        let cell = self.cells().entry(key).or_default().clone();
        cell.get_or_init(compute).clone()
    }

    /// The value, if it has been computed.
    pub fn peek(&self, key: &K) -> Option<V> {
        self.cells().get(key)?.get().cloned()
    }

    pub fn forget(&mut self, key: &K) {
        self.cells().remove(key);
    }
}

/// Asks each question once. A failure is remembered too, so a source that is down is not asked again.
pub struct Answers<K, V>(Memo<K, Result<V, String>>);

impl<K, V> Default for Answers<K, V> {
    fn default() -> Self {
        Self(Memo::default())
    }
}

impl<K: Eq + Hash, V: Clone> Answers<K, V> {
    pub fn get(&self, question: K, ask: impl FnOnce() -> anyhow::Result<V>) -> anyhow::Result<V> {
        let answer = self
            .0
            .get(question, || ask().map_err(|error| format!("{error:#}")));
        answer.map_err(anyhow::Error::msg)
    }
}
