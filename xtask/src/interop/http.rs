//! Has the official A2A client, the MCP conformance suite and schemathesis call `kbdb serve`.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::thread;

use anyhow::{Context, Result};
use serde_json::Value;

use super::languages::Python;
use super::scratch::{Scratch, kbdb};
use crate::{run, workspace};

const TOKEN: &str = "a-token-for-this-suite";
const SKILL: &str = "---\nname: tidy\ndescription: Sorts the imports of a module\n---\n\
    Put the standard library first.\n";

/// It ends when this is dropped.
struct Server(Child);

pub fn check() -> Result<()> {
    let sources = workspace().join("tests/interop/http");
    let python = Python::install("http", &sources)?;
    python.lint(&["a2a_client.py"])?;
    run(Command::new("npm").args(["ci", "--prefer-offline"]).current_dir(&sources))?;

    let scratch = Scratch::new()?;
    scratch.write("tidy/SKILL.md", SKILL)?;
    scratch.write("tidy/guide/groups.md", "One group for each origin.")?;
    scratch.write("deploy.md", "# Deploys\n\nWe deploy on Mondays.\n")?;
    for command in ["db init", "learn deploy.md", "skill register tidy --yes"] {
        scratch.run_kbdb(&Vec::from_iter(command.split(' ')))?;
    }
    let (_server, address) = Server::start(&scratch)?;

    let mut a2a = scratch.command(python.program("python"));
    a2a.arg(sources.join("a2a_client.py")).arg(format!("http://{address}"));
    run(a2a.env("KBDB_TOKEN", TOKEN))?;

    let mut conformance = scratch.command("node");
    conformance.arg(sources.join("node_modules/.bin/conformance"));
    conformance.args(["server", "--suite", "all", "--timeout", "120000", "--url"]);
    conformance.arg(format!("http://{}/mcp", relay_with_token(address)?));
    run(conformance.arg("--expected-failures").arg(sources.join("expected-failures.yml")))?;

    // Last, since it changes the database at random.
    let mut fuzzer = scratch.command(python.program("schemathesis"));
    fuzzer.arg("--config-file").arg(sources.join("schemathesis.toml"));
    fuzzer.args(["run", "--phases", "coverage,fuzzing", "--header"]);
    fuzzer.arg(format!("Authorization: Bearer {TOKEN}"));
    run(fuzzer.arg(format!("http://{address}/api/v1/openapi.json")))
}

impl Server {
    fn start(scratch: &Scratch) -> Result<(Self, SocketAddr)> {
        let mut serve = scratch.command(kbdb());
        serve.args(["serve", "--port", "0"]).env("KBDB_TOKEN", TOKEN).stdout(Stdio::piped());
        let (mut server, mut line) = (Self(serve.spawn()?), String::new());
        BufReader::new(server.0.stdout.take().context("it is piped")?).read_line(&mut line)?;
        let opening: Value = serde_json::from_str(&line).context("the server did not start")?;
        Ok((server, opening["address"].as_str().unwrap_or_default().parse()?))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

/// The conformance suite can send no token. This adds one, and leaves every other byte as it is.
fn relay_with_token(server: SocketAddr) -> Result<SocketAddr> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?;
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            thread::spawn(move || relay(&client, &TcpStream::connect(server)?));
        }
    });
    Ok(address)
}

/// The connection closes after one request, so only the first head needs the token.
fn relay(mut client: &TcpStream, mut server: &TcpStream) -> io::Result<()> {
    let (mut request, mut line) = (BufReader::new(client), String::new());
    request.read_line(&mut line)?;
    write!(server, "{line}Authorization: Bearer {TOKEN}\r\nConnection: close\r\n")?;
    thread::scope(|scope| {
        scope.spawn(move || {
            io::copy(&mut request, &mut server).ok();
            server.shutdown(Shutdown::Both)
        });
        io::copy(&mut server, &mut client).ok();
        client.shutdown(Shutdown::Both)
    })
}
