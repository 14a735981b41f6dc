//! One limit for all the memories and tables of an instance.

use wasmtime::{ResourceLimiter, Result, ensure};

pub struct Budget {
    limit: usize,
    used: usize,
}

impl Budget {
    pub fn new(limit: usize) -> Self {
        Self { limit, used: 0 }
    }

    /// Traps at the limit. A guest that was only refused would fail without naming it.
    fn spend(&mut self, bytes: usize) -> Result<bool> {
        self.used = self.used.saturating_add(bytes);
        ensure!(self.used <= self.limit, "it passed its memory limit of {} MiB", self.limit >> 20);
        Ok(true)
    }
}

impl ResourceLimiter for Budget {
    fn memory_growing(&mut self, from: usize, to: usize, maximum: Option<usize>) -> Result<bool> {
        Ok(maximum.is_none_or(|maximum| to <= maximum) && self.spend(to - from)?)
    }

    fn table_growing(&mut self, from: usize, to: usize, maximum: Option<usize>) -> Result<bool> {
        let bytes = (to - from).saturating_mul(size_of::<usize>());
        Ok(maximum.is_none_or(|maximum| to <= maximum) && self.spend(bytes)?)
    }
}
