//! Lets a guest reach the hosts that it was granted, and no others.
//!
//! A socket may connect to an address that was granted, or that a granted name resolved to. Other
//! names are not even looked up, since a lookup carries data to whoever owns the name.

use std::collections::{HashMap, HashSet};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use http::{Request, Response};
use parking_lot::Mutex;
use wasmtime::Result;
use wasmtime::component::{HasData, Linker, Resource};
use wasmtime_wasi::WasiCtxBuilder;
use wasmtime_wasi::p2::bindings::sockets::network::{self, ErrorCode, IpAddress};
use wasmtime_wasi::p2::bindings::sync::sockets::ip_name_lookup::{self, ResolveAddressStream};
use wasmtime_wasi::p2::{DynPollable, SocketError, SocketResult};
use wasmtime_wasi::sockets::{SocketAddrUse, WasiSocketsCtxView};
use wasmtime_wasi_http::{
    Error, RequestOptions, WasiBody, WasiHttpCtx, WasiHttpCtxView, WasiHttpHooks, WasiHttpView,
};

use super::Sandbox;
use crate::{Endpoint, Grants};

pub struct Network {
    http: WasiHttpCtx,
    origins: Origins,
    sockets: Sockets,
}

struct Origins(Vec<Endpoint>);

struct Sockets {
    granted: Vec<Endpoint>,
    /// By lookup: the ports that were granted on its host.
    lookups: HashMap<u32, Vec<u16>>,
    reachable: Arc<Mutex<HashSet<SocketAddr>>>,
}

struct Lookups<'a> {
    wasi: WasiSocketsCtxView<'a>,
    sockets: &'a mut Sockets,
}

pub fn add_to_linker<T: Send + 'static>(linker: &mut Linker<Sandbox<T>>) -> Result<()> {
    wasmtime_wasi_http::p2::add_only_http_to_linker_sync(linker)?;
    ip_name_lookup::add_to_linker::<_, Lookups>(linker, |it| Lookups {
        wasi: WasiSocketsCtxView { ctx: it.wasi.sockets(), table: &mut it.table },
        sockets: &mut it.network.sockets,
    })
}

impl Network {
    pub fn new(grants: &Grants, wasi: &mut WasiCtxBuilder) -> Self {
        let granted = grants.sockets.clone();
        let addresses = granted.iter().filter_map(|it| Some((it.address()?, it.port()).into()));
        let reachable = Arc::new(Mutex::new(addresses.collect::<HashSet<SocketAddr>>()));
        let sockets = Sockets { granted, lookups: HashMap::new(), reachable: reachable.clone() };
        let has_any = !sockets.granted.is_empty();
        wasi.allow_tcp(has_any).allow_ip_name_lookup(has_any).allow_udp(false);
        wasi.socket_addr_check(move |address, purpose| {
            let is_allowed = match purpose {
                SocketAddrUse::TcpConnect => reachable.lock().contains(&address),
                // Connecting binds to a port of the system's choice. Listening stays refused.
                SocketAddrUse::TcpBind => address.ip().is_unspecified() && address.port() == 0,
                _ => false,
            };
            Box::pin(async move { is_allowed })
        });
        Self { http: WasiHttpCtx::new(), origins: Origins(grants.http.clone()), sockets }
    }
}

impl<T: Send> WasiHttpView for Sandbox<T> {
    fn http(&mut self) -> WasiHttpCtxView<'_> {
        let Network { http, origins, .. } = &mut self.network;
        WasiHttpCtxView { ctx: http, table: &mut self.table, hooks: origins }
    }
}

type Later<T> = Box<dyn Future<Output = Result<T, Error>> + Send>;

impl WasiHttpHooks for Origins {
    /// The host follows no redirect, so each request that a guest makes comes through here.
    fn send_request(
        &mut self,
        request: Request<WasiBody>,
        options: Option<RequestOptions>,
        outcome: Later<()>,
    ) -> Later<(Response<WasiBody>, Later<()>)> {
        if Endpoint::of_request(request.uri()).is_some_and(|target| self.0.contains(&target)) {
            wasmtime_wasi_http::default_hooks().send_request(request, options, outcome)
        } else {
            Box::new(async { Err(Error::HttpRequestDenied) })
        }
    }
}

impl HasData for Lookups<'static> {
    type Data<'a> = Lookups<'a>;
}

impl ip_name_lookup::Host for Lookups<'_> {
    fn resolve_addresses(
        &mut self,
        network: Resource<network::Network>,
        name: String,
    ) -> SocketResult<Resource<ResolveAddressStream>> {
        let on_host = self.sockets.granted.iter().filter(|endpoint| endpoint.is_at(&name));
        let ports: Vec<_> = on_host.map(Endpoint::port).collect();
        if ports.is_empty() {
            return Err(ErrorCode::PermanentResolverFailure.into());
        }
        let lookup = self.wasi.resolve_addresses(network, name)?;
        self.sockets.lookups.insert(lookup.rep(), ports);
        Ok(lookup)
    }
}

impl ip_name_lookup::HostResolveAddressStream for Lookups<'_> {
    fn resolve_next_address(
        &mut self,
        lookup: Resource<ResolveAddressStream>,
    ) -> SocketResult<Option<IpAddress>> {
        let ports = self.sockets.lookups.get(&lookup.rep()).into_iter().flatten();
        let Some(found) = self.wasi.resolve_next_address(lookup)? else { return Ok(None) };
        let address: IpAddr = match found {
            IpAddress::Ipv4(octets) => Ipv4Addr::from(<[u8; 4]>::from(octets)).into(),
            IpAddress::Ipv6(segments) => Ipv6Addr::from(<[u16; 8]>::from(segments)).into(),
        };
        self.sockets.reachable.lock().extend(ports.map(|port| SocketAddr::new(address, *port)));
        Ok(Some(found))
    }

    fn subscribe(
        &mut self,
        lookup: Resource<ResolveAddressStream>,
    ) -> Result<Resource<DynPollable>> {
        ip_name_lookup::HostResolveAddressStream::subscribe(&mut self.wasi, lookup)
    }

    fn drop(&mut self, lookup: Resource<ResolveAddressStream>) -> Result<()> {
        self.sockets.lookups.remove(&lookup.rep());
        ip_name_lookup::HostResolveAddressStream::drop(&mut self.wasi, lookup)
    }
}

/// The generated bindings ask for these too, to convert errors.
impl network::Host for Lookups<'_> {
    fn convert_error_code(&mut self, error: SocketError) -> Result<ErrorCode> {
        self.wasi.convert_error_code(error)
    }

    fn network_error_code(
        &mut self,
        error: Resource<wasmtime::Error>,
    ) -> Result<Option<ErrorCode>> {
        self.wasi.network_error_code(error)
    }
}

impl network::HostNetwork for Lookups<'_> {
    fn drop(&mut self, network: Resource<network::Network>) -> Result<()> {
        network::HostNetwork::drop(&mut self.wasi, network)
    }
}
