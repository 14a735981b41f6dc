//! `kbdb serve` on a free port of loopback, and a client of it.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};
use serde::Deserialize;
use ureq::Agent;
use ureq::http::Request;

pub struct Server {
    process: Child,
    greeting: Greeting,
}

#[derive(Deserialize)]
struct Greeting {
    url: String,
    token: String,
}

impl Server {
    pub fn start(mut kbdb: Command) -> Result<Self> {
        kbdb.args(["serve", "--port", "0"]).stdin(Stdio::null()).stdout(Stdio::piped());
        let mut process = kbdb.spawn()?;
        let mut lines = BufReader::new(process.stdout.take().expect("it is piped")).lines();
        let greeting = serde_json::from_str(&lines.next().context("`kbdb serve` failed")??)?;
        Ok(Self { process, greeting })
    }

    /// It keeps its connection.
    pub fn client() -> Agent {
        Agent::config_builder().proxy(None).build().into()
    }

    /// Fails on a status of 400 or more. A body is JSON, and spaces in the path are escaped.
    pub fn send(&self, client: &Agent, method: &str, path: &str, body: &str) -> Result<Vec<u8>> {
        let Greeting { url, token } = &self.greeting;
        let request = Request::builder()
            .method(method)
            .uri(format!("{}{}", url.trim_end_matches('/'), path.replace(' ', "+")))
            .header("Authorization", format!("Bearer {token}"))
            .header("Content-Type", "application/json")
            .header("If-Match", "*");
        let mut answer = match body {
            "" => client.run(request.body(())?)?,
            body => client.run(request.body(body)?)?,
        };
        Ok(answer.body_mut().with_config().read_to_vec()?)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
