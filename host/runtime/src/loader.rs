//! Turns the bytes of any component into instances that run on its terms.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use wasmtime::component::{Component, Instance, InstancePre, Linker};
use wasmtime::{Config, Engine, Store};

use crate::sandbox::{self, Sandbox, Ticker};
use crate::{Fault, FolderGrant, Part, Role, World, compile, world};

/// Clones share one compiler and one clock.
#[derive(Clone)]
pub struct Loader {
    engine: Engine,
    cache: PathBuf,
    ticker: Arc<Ticker>,
}

/// A component that is compiled and linked. `T` is what the imports of its world need.
pub(crate) struct Program<T: 'static> {
    pub linked: InstancePre<Sandbox<T>>,
    pub part: Arc<Part>,
    pub world: World,
    pub ticker: Arc<Ticker>,
}

impl Loader {
    /// Machine code is kept in `cache`, which only this user may be able to write.
    pub fn new(cache: &Path) -> Result<Self, Fault> {
        let engine =
            Engine::new(Config::new().generate_address_map(false).epoch_interruption(true));
        let engine = engine.map_err(Fault::loading(Role::Worker.name()))?;
        Ok(Self { ticker: Arc::new(Ticker::start(&engine)), engine, cache: cache.into() })
    }

    /// The world that a component implements, or the first of several.
    pub fn world_of(&self, part: &Part) -> Result<World, Fault> {
        World::of(&self.compile(part)?).ok_or_else(|| Fault::Unfit {
            component: part.name.clone(),
            cause: "it implements no world of the kbdb:engine package".into(),
        })
    }

    /// Refuses what cannot play in a world. It runs none of the component's code.
    pub fn require(&self, part: &Part, world: World) -> Result<(), Fault> {
        world.require(&part.name, &self.compile(part)?)
    }

    /// `imports` adds what the world imports beside WASI and `settings`.
    pub(crate) fn load<T: Send + 'static>(
        &self,
        part: &Part,
        world: World,
        imports: impl FnOnce(&mut Linker<Sandbox<T>>) -> wasmtime::Result<()>,
    ) -> Result<Program<T>, Fault> {
        let component = self.compile(part)?;
        world.require(&part.name, &component)?;
        let mut linker = Sandbox::linker(&self.engine).map_err(Fault::loading(&part.name))?;
        imports(&mut linker).map_err(Fault::loading(&part.name))?;
        let linked = linker.instantiate_pre(&component).map_err(Fault::unfit(&part.name))?;
        Ok(Program { linked, part: Arc::new(part.clone()), world, ticker: self.ticker.clone() })
    }

    fn compile(&self, part: &Part) -> Result<Component, Fault> {
        let unfit =
            |cause: &str| Fault::Unfit { component: part.name.clone(), cause: cause.into() };
        // After the magic number come two bytes of version, and two that tell the kinds apart.
        match *part.wasm {
            [0, b'a', b's', b'm', _, _, 1, 0, ..] => {}
            [0, b'a', b's', b'm', _, _, 0, 0, ..] => {
                return Err(unfit("it is a core WebAssembly module, and not a component"));
            }
            _ => return Err(unfit("it is not a WebAssembly component")),
        }
        let component = compile::component(&self.engine, &part.wasm, &self.cache);
        let component =
            component.map_err(|it| unfit(&format!("it is no valid component: {it:#}")))?;
        world::check_version(&part.name, &component).map(|()| component)
    }
}

impl<T: Send + 'static> Program<T> {
    /// Makes an instance, which has `folders` beside its grants. `number` is its `instance` setting.
    pub fn start(
        &self,
        number: u32,
        folders: &[FolderGrant],
        state: T,
    ) -> Result<(Store<Sandbox<T>>, Instance), Fault> {
        let store = Sandbox::store(self, number, folders, state);
        let mut store = store.map_err(Fault::loading(&self.part.name))?;
        let instance = sandbox::call(&mut store, |store| self.linked.instantiate(store))?;
        Ok((store, instance))
    }
}
