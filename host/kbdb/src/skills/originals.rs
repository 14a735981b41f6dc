//! Text files as a skill's source had them, stored with the skill once its own differ. So whoever
//! updates it can merge lines, even if the source no longer has that version.

use super::ticket::Ticket;
use super::{EXECUTABLE, File, digest, merge};

/// They lie in the skill's section, whose size is limited.
const MAX_BYTES: usize = 256 << 10;

impl Ticket {
    /// Holds the original of each text that `now` has changed, if it did so far or `before` has it.
    pub(crate) fn keep_originals(&mut self, before: &[File], now: &[File]) {
        let (kept, mut room) = (self.original_files(), MAX_BYTES);
        self.originals.clear();
        for File { path, bytes, .. } in now {
            let is_original =
                |it: &&File| it.path == *path && Some(&digest(it)) == self.files.get(path);
            let original = kept.iter().chain(before).find(is_original);
            if let Some(original) = original.filter(|it| it.bytes != *bytes)
                && let Some(text) = merge::mergeable(&original.bytes)
                && let Some(left) = room.checked_sub(text.len())
            {
                room = left;
                self.originals.insert(path.clone(), text.to_owned());
            }
        }
    }

    /// A clone can hold anything here, so each counts only if it has its digest.
    pub(crate) fn original_files(&self) -> Vec<File> {
        let file = |(path, text): (&String, &String)| {
            let executable = self.files.get(path)?.ends_with(EXECUTABLE);
            Some(File { path: path.clone(), executable, bytes: text.clone().into_bytes() })
        };
        self.originals.iter().filter_map(file).collect()
    }
}
