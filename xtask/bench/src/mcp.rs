//! The least MCP client over standard streams, so that the server is what gets measured.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

pub struct Client {
    server: Child,
    answers: BufReader<ChildStdout>,
    requests: u64,
}

impl Client {
    /// Starts a server, and answers once it has listed its tools, with the size of that list.
    pub fn start(mut command: Command) -> Result<(Self, usize)> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut server = command.spawn().with_context(|| format!("cannot run {command:?}"))?;
        let answers = BufReader::new(server.stdout.take().expect("it is piped"));
        let mut client = Self { server, answers, requests: 0 };
        let me = json!({ "name": "kbdb-bench", "version": env!("CARGO_PKG_VERSION") });
        let hello =
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": me });
        client.request("initialize", hello).with_context(|| format!("no MCP from {command:?}"))?;
        client.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }))?;
        let tools = client.request("tools/list", json!({}))?;
        Ok((client, tools.to_string().len()))
    }

    pub fn pid(&self) -> u32 {
        self.server.id()
    }

    /// Answers with the tool's structured result.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<Value> {
        let mut answer =
            self.request("tools/call", json!({ "name": tool, "arguments": arguments }))?;
        ensure!(answer["isError"] != true, "the tool {tool} answered {answer}");
        Ok(answer["structuredContent"].take())
    }

    /// Answers with the number of results.
    pub fn search(&mut self, tool: &str, arguments: Value) -> Result<usize> {
        let answer = self.call(tool, arguments)?;
        Ok(answer["results"].as_array().with_context(|| format!("{tool} answered {answer}"))?.len())
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        self.requests += 1;
        let id = self.requests;
        self.send(json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }))?;
        loop {
            let mut line = String::new();
            ensure!(self.answers.read_line(&mut line)? > 0, "the MCP server exited");
            let mut message: Value = serde_json::from_str(&line)?;
            if message["id"] == id && message.get("method").is_none() {
                ensure!(message.get("error").is_none(), "{method} failed: {}", message["error"]);
                return Ok(message["result"].take());
            }
        }
    }

    fn send(&mut self, message: Value) -> Result<()> {
        let requests = self.server.stdin.as_mut().expect("it is piped");
        Ok(requests.write_all(format!("{message}\n").as_bytes())?)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // This closes its input first, which tells a server to exit.
        let _ = self.server.wait();
    }
}
