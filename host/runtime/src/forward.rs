//! Joins an import of the worker to the export of another store.
//!
//! Both sides use the worker's generated types, so a value is copied out of one memory and into the
//! other, and never converted.

use wasmtime::Store;
use wasmtime::component::{ComponentNamedList, Instance, Lift, Lower, TypedFunc};
use wasmtime::error::Context;

use crate::Fault;
use crate::sandbox::Sandbox;
use crate::world::interface;

/// Finds a function of an instance, and checks its type.
pub fn export<T, Params, Results>(
    store: &mut Store<Sandbox<T>>,
    instance: &Instance,
    (interface_name, function): (&str, &str),
) -> wasmtime::Result<TypedFunc<Params, Results>>
where
    Params: ComponentNamedList + Lower,
    Results: ComponentNamedList + Lift,
{
    let (name, function) = (interface(interface_name), function.replace('_', "-"));
    let within = instance.get_export_index(&mut *store, None, &name);
    let index = within.and_then(|it| instance.get_export_index(&mut *store, Some(&it), &function));
    let index = index.ok_or_else(|| wasmtime::format_err!("it lacks `{function}` of {name}"))?;
    let typed = instance.get_typed_func(store, index);
    typed.with_context(|| format!("`{function}` of {name} has another type"))
}

/// Nothing if the instance lacks the whole interface.
pub fn optional_export<T, Params, Results>(
    store: &mut Store<Sandbox<T>>,
    instance: &Instance,
    path: (&str, &str),
) -> Result<Option<TypedFunc<Params, Results>>, Fault>
where
    Params: ComponentNamedList + Lower,
    Results: ComponentNamedList + Lift,
{
    let within = instance.get_export_index(&mut *store, None, &interface(path.0));
    let found = within.map(|_| export(store, instance, path)).transpose();
    found.map_err(Fault::unfit(store.data().name()))
}

/// Defines `$owner`: an instance in its own store that serves the listed imports of the worker. Its
/// world says which of the interfaces it must have.
macro_rules! forwarded {
    (
        $(#[$about:meta])*
        pub struct $owner:ident($granted:ty);
        $(impl $interface:ident {
            $(fn $function:ident as $field:ident($($name:ident: $param:ty),*) -> $answer:ty;)*
        })*
    ) => {
        $(#[$about])*
        pub struct $owner {
            store: wasmtime::Store<$crate::sandbox::Sandbox<$granted>>,
            #[allow(dead_code, reason = "for the functions that only the host calls")]
            instance: wasmtime::component::Instance,
            $($($field: Option<wasmtime::component::TypedFunc<($($param,)*), ($answer,)>>,)*)*
        }

        impl $owner {
            fn link(
                mut store: wasmtime::Store<$crate::sandbox::Sandbox<$granted>>,
                instance: wasmtime::component::Instance,
            ) -> Result<Self, $crate::Fault> {
                Ok(Self {
                    $($($field: $crate::forward::optional_export(
                        &mut store,
                        &instance,
                        (stringify!($interface), stringify!($function)),
                    )?,)*)*
                    store,
                    instance,
                })
            }

            $($(pub fn $field(&mut self, $($name: $param),*) -> Result<$answer, $crate::Fault> {
                let lacking = || wasmtime::format_err!("it lacks `{}`", stringify!($interface));
                $crate::sandbox::call(&mut self.store, |store| {
                    Ok(self.$field.ok_or_else(lacking)?.call(store, ($($name,)*))?.0)
                })
            })*)*
        }

        $(impl $interface::Host for $owner {
            $(fn $function(&mut self, $($name: $param),*) -> wasmtime::Result<$answer> {
                Ok($owner::$field(self, $($name),*)?)
            })*
        })*
    };
}

pub(crate) use forwarded;
