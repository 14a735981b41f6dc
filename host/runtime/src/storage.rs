//! The storage's instances: the only ones whose world comes with folders.

use std::io;
use std::path::{Path, PathBuf};

use wasmtime::StoreContextMut;
use wasmtime::component::Lift;

use crate::forward::{self, forwarded};
use crate::loader::Program;
use crate::sandbox::{self, Sandbox};
use crate::wit::types::{Error, Layer};
use crate::worker::bindings::kbdb::engine::cache::{self, Range};
use crate::worker::bindings::kbdb::engine::records::{
    self, Batch, Changes, Collection, Key, Listing, Lookup,
};
use crate::world::interface;
use crate::{CallResult, Fault, FolderGrant, Loader, Part, World};

/// The folders that the storage is granted. All must exist.
#[derive(Clone, Hash)]
pub struct Folders {
    pub records: Vec<(Layer, PathBuf)>,
    pub journal: PathBuf,
    pub cache: PathBuf,
}

type Answer<T> = Result<T, Error>;

forwarded! {
    /// One instance of a storage.
    pub struct Storage(Folders);

    impl records {
        fn get as get(layer: Layer, of: Collection, ids: Vec<String>) -> Answer<Vec<Lookup>>;
        fn scan as scan(layer: Layer, of: Collection, starts: Vec<String>) -> Answer<Vec<Listing>>;
        fn commit as commit(layer: Layer, batch: Batch) -> Answer<()>;
        fn changes_since as changes_since(
            layer: Layer, token: Vec<u8>, touched: Option<Vec<String>>
        ) -> Answer<Changes>;
        fn locate as locate(layer: Layer, key: Key) -> String;
    }

    impl cache {
        fn get as get_blob(name: String) -> Answer<Option<Vec<u8>>>;
        fn put as put_blob(name: String, bytes: Vec<u8>) -> Answer<()>;
        fn append as append_blob(name: String, bytes: Vec<u8>) -> Answer<()>;
        fn read as read_blob(name: String, ranges: Vec<Range>) -> Answer<Vec<u8>>;
        fn remove as remove_blobs(names: Vec<String>) -> Answer<()>;
        fn names as blob_names() -> Answer<Vec<String>>;
    }
}

/// The storages of one worker. A swapped one sees only the layers in its own folders, and never the
/// cache, where the index holds the text of every layer.
pub struct Storages {
    pub built_in: Storage,
    pub swapped: Option<Storage>,
}

impl Storage {
    /// Starts one alone, without a worker. No other running instance over the same folders may have
    /// this `number`.
    pub fn start(
        loader: &Loader,
        part: &Part,
        number: u32,
        folders: &Folders,
    ) -> Result<Self, Fault> {
        Self::new(&Self::load(loader, part)?, number, folders)
    }

    /// Finishes what a crash interrupted.
    pub fn recover(&mut self) -> Result<Answer<()>, Fault> {
        self.ask(("recovery", "recover"))
    }

    /// The name of the way it keeps records.
    pub fn format(&mut self) -> Result<String, Fault> {
        self.ask(("identity", "format"))
    }

    /// Calls a function that the worker does not import.
    fn ask<T: Lift + 'static>(&mut self, path: (&str, &str)) -> Result<T, Fault> {
        let function = forward::export(&mut self.store, &self.instance, path);
        let function = function.map_err(Fault::unfit(self.store.data().name()))?;
        sandbox::call(&mut self.store, |store| function.call(store, ())).map(|(answer,)| answer)
    }

    pub(crate) fn load(loader: &Loader, part: &Part) -> Result<Program<Folders>, Fault> {
        loader.load(part, World::Storage, |linker| {
            linker.instance(&interface("disk"))?.func_wrap(
                "flush",
                |store: StoreContextMut<Sandbox<Folders>>, (layer,): (Layer,)| {
                    let flushed = match store.data().granted.of_layer(layer) {
                        Some(folder) => flush(folder).map_err(|error| error.to_string()),
                        None => Err(format!("there is no layer {layer}")),
                    };
                    Ok((flushed,))
                },
            )
        })
    }

    pub(crate) fn new(
        program: &Program<Folders>,
        number: u32,
        folders: &Folders,
    ) -> Result<Self, Fault> {
        let records = folders.records.iter().map(|(layer, it)| (format!("/records/{layer}"), it));
        let others = [("/journal".into(), &folders.journal), ("/cache".into(), &folders.cache)];
        let grant = |(guest, host): (_, &PathBuf)| FolderGrant {
            host: host.clone(),
            guest,
            writable: true,
        };
        let grants: Vec<_> = records.chain(others).map(grant).collect();
        let (store, instance) = program.start(number, &grants, folders.clone())?;
        Self::link(store, instance)
    }
}

impl Folders {
    fn of_layer(&self, layer: Layer) -> Option<&Path> {
        self.records.iter().find(|(number, _)| *number == layer).map(|(_, folder)| &**folder)
    }
}

impl Storages {
    pub fn recover(&mut self) -> Result<Answer<()>, Fault> {
        let built_in = self.built_in.recover()?;
        Ok(built_in.and(self.swapped.as_mut().map_or(Ok(Ok(())), Storage::recover)?))
    }

    pub fn of(&mut self, layer: Layer) -> &mut Storage {
        let has_it = |it: &&mut Storage| it.store.data().granted.of_layer(layer).is_some();
        self.swapped.as_mut().filter(has_it).unwrap_or(&mut self.built_in)
    }
}

impl records::Host for Storages {
    fn get(
        &mut self,
        layer: Layer,
        of: Collection,
        ids: Vec<String>,
    ) -> CallResult<Answer<Vec<Lookup>>> {
        Ok(self.of(layer).get(layer, of, ids)?)
    }

    fn scan(
        &mut self,
        layer: Layer,
        of: Collection,
        starts: Vec<String>,
    ) -> CallResult<Answer<Vec<Listing>>> {
        Ok(self.of(layer).scan(layer, of, starts)?)
    }

    fn commit(&mut self, layer: Layer, batch: Batch) -> CallResult<Answer<()>> {
        Ok(self.of(layer).commit(layer, batch)?)
    }

    fn changes_since(
        &mut self,
        layer: Layer,
        token: Vec<u8>,
        touched: Option<Vec<String>>,
    ) -> CallResult<Answer<Changes>> {
        Ok(self.of(layer).changes_since(layer, token, touched)?)
    }

    fn locate(&mut self, layer: Layer, key: Key) -> CallResult<String> {
        Ok(self.of(layer).locate(layer, key)?)
    }
}

#[cfg(target_os = "linux")]
fn flush(folder: &Path) -> io::Result<bool> {
    rustix::fs::syncfs(std::fs::File::open(folder)?)?;
    Ok(true)
}

#[cfg(not(target_os = "linux"))]
fn flush(_: &Path) -> io::Result<bool> {
    Ok(false)
}
