//! A model hub on loopback, with the one model `acme/tiny`.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use data_encoding::HEXLOWER;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::tiny::Tiny;
use crate::support::{Outcome, Sandbox};

pub const NAME: &str = "acme/tiny";
const FILES: &str = "/acme/tiny/resolve/main/";

pub struct Hub {
    pub url: String,
    /// The answer for each path.
    pages: Arc<Mutex<BTreeMap<String, Vec<u8>>>>,
    /// The head of each request, in lower case.
    requests: Arc<Mutex<Vec<String>>>,
}

impl Hub {
    pub fn of(kb: &Sandbox, model: &Tiny) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let hub = Self { url, pages: Arc::default(), requests: Arc::default() };
        let mut tree =
            vec![json!({"type": "directory", "path": "1_Pooling", "size": 0, "oid": "0"})];
        for (path, bytes) in model.contents() {
            let oid =
                Outcome::of(kb.program("git").args(["hash-object", "--stdin"]), &bytes).text();
            let mut listed = json!({"path": path, "size": bytes.len(), "oid": oid.trim()});
            if path.ends_with("safetensors") {
                listed["lfs"] = json!({"oid": HEXLOWER.encode(&Sha256::digest(&bytes))});
                listed["oid"] = json!("that of the pointer");
            }
            tree.push(listed);
            hub.change(&path, |page| *page = bytes);
        }
        let listing = format!("/api/models/{NAME}/tree/main?recursive=true");
        hub.pages.lock().unwrap().insert(listing, json!(tree).to_string().into());
        let (pages, requests) = (hub.pages.clone(), hub.requests.clone());
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let head = read_head(&stream);
                requests.lock().unwrap().push(head.to_lowercase());
                answer(&stream, pages.lock().unwrap().get(head.split(' ').nth(1).unwrap()));
            }
        });
        hub
    }

    /// Changes what is sent for a file, and not what is listed.
    pub fn change(&self, file: &str, change: impl FnOnce(&mut Vec<u8>)) {
        change(self.pages.lock().unwrap().entry(format!("{FILES}{file}")).or_default());
    }

    /// Those since this was last asked.
    pub fn requests(&self) -> Vec<String> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }

    pub fn run(&self, kb: &Sandbox, arguments: &[&str]) -> Outcome {
        let variables = [("HF_ENDPOINT", self.url.as_str()), ("HF_TOKEN", "walrus")];
        Outcome::of(kb.command(arguments).envs(variables), b"")
    }
}

fn read_head(stream: &TcpStream) -> String {
    let lines = BufReader::new(stream).lines().map(Result::unwrap);
    Vec::from_iter(lines.take_while(|line| !line.is_empty())).join("\n")
}

fn answer(mut stream: &TcpStream, page: Option<&Vec<u8>>) {
    let (status, body) = page.map_or(("404 Not Found", &[][..]), |page| ("200 OK", page));
    let length = body.len();
    let head =
        format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n");
    // A client that has found a fault hangs up early.
    let _ = stream.write_all(&[head.as_bytes(), body].concat());
}
