//! Mutated input for the parsers that kbdb has of its own, through the real components. Any answer or
//! refusal will do where nothing more is asserted, and no trap. The journal's turn is in
//! `host/runtime/tests/crashes`.

mod mutation;
mod records;
mod segments;
mod texts;

use fastrand::Rng;
use serde_json::Value;

use crate::daemon::protocol::Client;

/// The result, or null for a refusal.
#[track_caller]
fn survive(client: &mut Client, method: &str, params: Value) -> Value {
    let mut response = client.call(method, params.clone()).unwrap();
    let code = response["error"]["data"]["code"].as_str();
    let refusals = ["INVALID_PARAMS", "NOT_FOUND", "CONFLICT", "DAMAGED", "LIMIT_EXCEEDED"];
    let is_refusal = code.is_some_and(|code| refusals.contains(&code));
    assert!(is_refusal || response.get("result").is_some(), "{method} {params}: {response}");
    // A batch skips what makes a component trap.
    assert!(!response.to_string().contains(" component failed"), "{method} {params}: {response}");
    response["result"].take()
}

fn mutated(samples: &[&str], words: &[&str], random: &mut Rng) -> String {
    let mut bytes = random.choice(samples).unwrap().as_bytes().to_vec();
    (0..random.usize(1..4)).for_each(|_| mutation::mutate(&mut bytes, words, random));
    String::from_utf8_lossy_owned(bytes)
}
