//! Tells when the list of prompts or of resources has changed.
//!
//! Every reading of a list, a client's too, is compared with the one before. A thread reads both
//! when their files change, so an idle server sends nothing to the daemon, and lets it exit.

use std::sync::{Arc, OnceLock, Weak};
use std::thread;
use std::time::{Duration, Instant};

use kbdb::{Database, Lookout, Result};
use parking_lot::Mutex;
use rmcp::model::{
    Prompt, PromptListChangedNotification, Resource, ResourceListChangedNotification,
    ServerNotification,
};
use tokio::sync::watch;

use crate::errors::if_found;
use crate::paging::Page;
use crate::{Finder, prompts, resources, skills};

const TICK: Duration = Duration::from_millis(250);
/// Between two looks, after a failure or in a large database.
const LONGEST_PAUSE: Duration = Duration::from_secs(3);

pub struct Lists {
    find: Finder,
    prompts: List<Prompt>,
    resources: List<Resource>,
    /// The protocol has no notification for it.
    skill_names: List<String>,
    watching: OnceLock<()>,
}

struct List<T> {
    read: fn(&Database) -> Result<Vec<T>>,
    /// Held while the list is read, so that an older reading never follows a newer.
    last: Mutex<Option<Vec<T>>>,
    changed: watch::Sender<()>,
}

/// The changes from the moment it was made. Those that nobody has taken yet count as one.
pub struct Changes {
    prompts: watch::Receiver<()>,
    resources: watch::Receiver<()>,
}

impl Lists {
    pub fn new(find: Finder) -> Self {
        let (prompts, resources) = (List::new(prompts::list), List::new(resources::list));
        Self {
            find,
            prompts,
            resources,
            skill_names: List::new(skills::names),
            watching: OnceLock::new(),
        }
    }

    pub fn prompts(&self, page: Page) -> Result<Vec<Prompt>> {
        self.prompts.for_page(page, &self.find)
    }

    pub fn resources(&self, page: Page) -> Result<Vec<Resource>> {
        self.resources.for_page(page, &self.find)
    }

    pub fn skill_names(&self, page: Page) -> Result<Vec<String>> {
        self.skill_names.for_page(page, &self.find)
    }

    pub fn subscribe(&self) -> Changes {
        let (prompts, resources) = (&self.prompts.changed, &self.resources.changed);
        Changes { prompts: prompts.subscribe(), resources: resources.subscribe() }
    }

    /// Blocks until there are readings that later changes are compared with.
    pub fn watch(self: &Arc<Self>) {
        self.watching.get_or_init(|| {
            // The thread tries again.
            let _ = self.compare();
            let lists = Arc::downgrade(self);
            thread::spawn(move || keep_watch(&lists));
        });
    }

    /// A write of this server must not slip into the first readings unannounced.
    pub fn before_write(self: &Arc<Self>) {
        if self.prompts.changed.receiver_count() > 0 {
            self.watch();
        }
    }

    fn compare(&self) -> Result<()> {
        self.prompts.current(&self.find).and(self.resources.current(&self.find)).map(drop)
    }

    /// Whether the lists may differ from when this was last asked.
    fn may_have_changed(&self, lookout: &mut Option<Lookout>) -> Result<bool> {
        let Some(database) = if_found((self.find)())? else { return Ok(lookout.take().is_some()) };
        lookout.get_or_insert_default().has_seen_change(&database)
    }
}

fn keep_watch(lists: &Weak<Lists>) {
    let (mut lookout, mut has_failed) = (None, false);
    while let Some(lists) = lists.upgrade() {
        let started = Instant::now();
        let compare =
            |has_changed| if has_changed || has_failed { lists.compare() } else { Ok(()) };
        has_failed = lists.may_have_changed(&mut lookout).and_then(compare).is_err();
        drop(lists);
        // In a large database that keeps changing, requests need the daemon more than this does.
        let pause = (started.elapsed() * 10).clamp(TICK, LONGEST_PAUSE);
        thread::sleep(if has_failed { LONGEST_PAUSE } else { pause });
    }
}

impl<T: Clone + PartialEq> List<T> {
    fn new(read: fn(&Database) -> Result<Vec<T>>) -> Self {
        Self { read, last: Mutex::default(), changed: watch::Sender::default() }
    }

    /// Reading a long list again for each of its pages would cost far more than they do.
    fn for_page(&self, page: Page, find: &Finder) -> Result<Vec<T>> {
        let last = (page == Page::Further).then(|| self.last.lock().clone()).flatten();
        last.map_or_else(|| self.current(find), Ok)
    }

    /// Empty while there is no database.
    fn current(&self, find: &Finder) -> Result<Vec<T>> {
        let mut last = self.last.lock();
        let items = if_found(find())?.map_or(Ok(Vec::new()), |it| (self.read)(&it))?;
        if last.replace(items.clone()).is_some_and(|before| before != items) {
            self.changed.send_replace(());
        }
        Ok(items)
    }
}

impl Changes {
    /// Nothing once the server is gone.
    pub async fn next(&mut self) -> Option<ServerNotification> {
        let notification = tokio::select! {
            changed = self.prompts.changed() => {
                changed.map(|()| PromptListChangedNotification::default().into())
            }
            changed = self.resources.changed() => {
                changed.map(|()| ResourceListChangedNotification::default().into())
            }
        };
        notification.ok()
    }
}
