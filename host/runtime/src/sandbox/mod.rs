//! What every instance gets: clocks, randomness, its settings, and limits on memory and time. It
//! gets no files, network or environment but those that it was granted.

mod memory;
mod network;
mod stderr;
mod ticker;
mod waiting;

pub(crate) use ticker::Ticker;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use wasmtime::component::{Linker, ResourceTable};
use wasmtime::error::Context;
use wasmtime::{Engine, Store, StoreContextMut, Trap, UpdateDeadline};
use wasmtime_wasi::{FsPerms, WasiCtx, WasiCtxBuilder, WasiCtxView, WasiView};

use crate::loader::Program;
use crate::world::interface;
use crate::{Fault, FolderGrant, Part, World};
use memory::Budget;
use network::Network;
use stderr::Tail;

/// The most that one call hands to the host. A batch of the largest documents stays below it.
const TRANSFER_BYTES: usize = 1 << 30;
/// Open files, sockets and streams take the host's memory, which the budget does not see.
const HANDLES: usize = 1024;

/// The state of one store. `T` is what the world's own imports need.
pub struct Sandbox<T> {
    pub(crate) granted: T,
    /// From `config.toml`. The part's own win over them.
    pub(crate) project_settings: BTreeMap<String, String>,
    part: Arc<Part>,
    world: World,
    number: u32,
    wasi: WasiCtx,
    table: ResourceTable,
    network: Network,
    budget: Budget,
    stderr: Tail,
    ticker: Arc<Ticker>,
    /// When the present call has to end.
    deadline: Instant,
}

/// Makes one call into an instance, under its time limit. After a fault, the store is of no use.
pub(crate) fn call<T, R>(
    store: &mut Store<Sandbox<T>>,
    call: impl FnOnce(&mut Store<Sandbox<T>>) -> wasmtime::Result<R>,
) -> Result<R, Fault> {
    let sandbox = store.data_mut();
    sandbox.deadline = Instant::now() + sandbox.part.limits.time;
    sandbox.stderr.clear();
    let _ticking = sandbox.ticker.keep_ticking();
    store.set_epoch_deadline(1);
    call(store).map_err(|error| store.data().blame(error))
}

impl<T: Send + 'static> Sandbox<T> {
    pub(crate) fn linker(engine: &Engine) -> wasmtime::Result<Linker<Self>> {
        let mut linker = Linker::new(engine);
        wasmtime_wasi::p2::add_to_linker_sync(&mut linker)?;
        // These replace interfaces that were just added.
        linker.allow_shadowing(true);
        waiting::add_to_linker(&mut linker)?;
        network::add_to_linker(&mut linker)?;
        linker.instance(&interface("settings"))?.func_wrap(
            "get",
            |store: StoreContextMut<Self>, (name,): (String,)| {
                let Self { number, part, project_settings, .. } = store.data();
                let own = (name == "instance").then(|| number.to_string());
                Ok((own.or_else(|| part.settings.get(&name).or(project_settings.get(&name)).cloned()),))
            },
        )?;
        Ok(linker)
    }

    pub(crate) fn store(
        program: &Program<T>,
        number: u32,
        folders: &[FolderGrant],
        granted: T,
    ) -> wasmtime::Result<Store<Self>> {
        let Part { grants, limits, .. } = &*program.part;
        let (mut wasi, stderr) = (WasiCtxBuilder::new(), Tail::default());
        // Saves a thread hop per file call. It has to come before any folder is granted.
        wasi.allow_blocking_current_thread(true);
        grants
            .folders
            .iter()
            .try_for_each(FolderGrant::require_real)
            .map_err(wasmtime::Error::msg)?;
        for FolderGrant { host, guest, writable } in folders.iter().chain(&grants.folders) {
            let access = if *writable { FsPerms::ReadWrite } else { FsPerms::ReadOnly };
            wasi.preopened_dir(host, guest, access)
                .with_context(|| format!("cannot open its folder {}", host.display()))?;
        }
        wasi.envs(&Vec::from_iter(&grants.variables)).stderr(stderr.clone());
        let mut table = ResourceTable::new();
        table.set_max_capacity(HANDLES);
        let sandbox = Self {
            granted,
            project_settings: BTreeMap::new(),
            part: program.part.clone(),
            world: program.world,
            number,
            network: Network::new(grants, &mut wasi),
            wasi: wasi.build(),
            table,
            budget: Budget::new(limits.memory_bytes),
            stderr,
            ticker: program.ticker.clone(),
            deadline: Instant::now(),
        };
        let mut store = Store::new(program.linked.engine(), sandbox);
        store.limiter(|sandbox| &mut sandbox.budget);
        store.set_hostcall_fuel(TRANSFER_BYTES);
        store.epoch_deadline_callback(|store| {
            let has_time = Instant::now() < store.data().deadline;
            Ok(if has_time { UpdateDeadline::Continue(1) } else { UpdateDeadline::Interrupt })
        });
        Ok(store)
    }
}

impl<T> Sandbox<T> {
    pub(crate) fn name(&self) -> &str {
        &self.part.name
    }

    /// Blames this instance for a failed call, unless another one that it called has the blame.
    fn blame(&self, error: wasmtime::Error) -> Fault {
        error.downcast().unwrap_or_else(|error: wasmtime::Error| {
            let component = self.part.name.clone();
            let said = match error.downcast_ref() {
                Some(Trap::Interrupt) => {
                    return Fault::Timeout {
                        component,
                        world: self.world,
                        limit: self.part.limits.time,
                    };
                }
                // A guest says why it gives up, where the trap only says "unreachable".
                Some(Trap::UnreachableCodeReached) => self.stderr.last_words(),
                _ => None,
            };
            let cause = said.unwrap_or_else(|| error.root_cause().to_string());
            Fault::Trap { component, world: self.world, cause }
        })
    }
}

impl<T: Send> WasiView for Sandbox<T> {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}
