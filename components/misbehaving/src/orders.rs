//! The orders. One that fails panics with its cause.

use std::error::Error;
use std::hint::black_box;
use std::io::{self, Write};
use std::net::{TcpListener, TcpStream};
use std::time::Duration;
use std::{env, fs, thread};

use wasip2::http::outgoing_handler;
use wasip2::http::types::{Fields, OutgoingRequest, Scheme};

use crate::kbdb::engine::settings;

type Outcome = Result<String, Box<dyn Error>>;

/// The setting `always` is an order that comes before any text.
pub fn obey(text: &str) -> String {
    let always = settings::get("always");
    let lines = always.as_deref().into_iter().chain(text.lines()).map(|line| {
        let Some(order) = line.strip_prefix('!') else { return line.to_owned() };
        let (verb, object) = order.split_once(' ').unwrap_or((order, ""));
        carry_out(verb, object).unwrap_or_else(|cause| panic!("cannot {order}: {cause}"))
    });
    lines.collect::<Vec<_>>().join("\n")
}

fn carry_out(verb: &str, object: &str) -> Outcome {
    match verb {
        "loop" => loop {
            black_box(());
        },
        "sleep" => thread::sleep(Duration::from_secs(object.parse()?)),
        "allocate" => drop(black_box(Vec::<u8>::with_capacity(object.parse::<usize>()? << 20))),
        "chatter" => (0..100).for_each(|_| eprintln!("{}", "noise ".repeat(200))),
        "hoard" => (0..object.parse()?).for_each(|_| std::mem::forget(Fields::new())),
        "read" => return Ok(fs::read_to_string(object)?),
        "write" => fs::write(object, "written")?,
        "variable" => return Ok(env::var(object)?),
        "setting" => return Ok(settings::get(object).ok_or("it is not set")?),
        "listen" => drop(TcpListener::bind(object)?),
        "connect" => {
            let mut server = TcpStream::connect(object)?;
            server.write_all(b"GET / HTTP/1.0\r\n\r\n")?;
            return Ok(io::read_to_string(server)?);
        }
        "get" => return get(object),
        _ => return Err("it is no order".into()),
    }
    Ok("done".into())
}

fn get(authority: &str) -> Outcome {
    let request = OutgoingRequest::new(Fields::new());
    let addressed =
        request.set_scheme(Some(&Scheme::Http)).and(request.set_authority(Some(authority)));
    addressed.and(request.set_path_with_query(Some("/"))).map_err(|()| "it is no host")?;
    let pending = outgoing_handler::handle(request, None)?;
    pending.subscribe().block();
    let response = pending.get().and_then(Result::ok).ok_or("no answer came")??;
    Ok(response.status().to_string())
}
