//! Runs the programs in `tests/interop`, each against a database of its own, and checks their code.
//! Has the reference validator of Agent Skills judge exported templates.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::languages::{Python, install_and_check_npm};
use super::scratch::{Scratch, kbdb};
use crate::{run, workspace};

/// The last revision with `initialize`, and the stateless one.
const PROTOCOLS: [&str; 2] = ["2025-11-25", "2026-07-28"];
/// The project that `scenario.json` expects.
const FILES: [(&str, &[u8]); 7] = [
    (
        "docs/deploy.md",
        b"# Deploys\n\nWe deploy on Mondays.\n\n## Rollback\n\nRun `deploy --revert`.\n",
    ),
    ("minutes.md", b"# Minutes\n\nThe launch moves to May.\n"),
    ("upstream/loose/SKILL.md", b"---\nname: Loose\ndescription: Not YAML: at all\n---\nGo.\n"),
    ("upstream/plain/skill.yaml", b"name: plain\ndescription: Has no SKILL.md\n"),
    (
        "upstream/tidy/SKILL.md",
        b"\xef\xbb\xbf---\r\nname: tidy\r\ndescription: >-\r\n  Sorts the imports\r\n  of a module\r\n\
          user-invocable: false\r\nmetadata:\r\n  version: \"1.0\"\r\n---\r\nSort the imports.\r\n",
    ),
    ("upstream/tidy/guide/100% é#1.md", b"By group."),
    ("upstream/tidy/logo.png", b"\x89PNG\r\n\x1a\n\0\xff"),
];

pub fn check() -> Result<()> {
    install_and_check_npm(&sources())?;
    let python = Python::install("mcp", &sources())?;
    python.lint(&["client.py"])?;
    let clients = [
        ("TypeScript", "node".into(), "client.ts"),
        ("Python", python.program("python"), "client.py"),
    ];
    for ((name, interpreter, program), protocol) in
        clients.iter().flat_map(|client| PROTOCOLS.map(|protocol| (client, protocol)))
    {
        println!("{name} client, protocol {protocol}");
        let scratch = prepare()?;
        let mut client = scratch.command(interpreter);
        client.arg(sources().join(program)).arg(kbdb()).arg(protocol);
        run(client.arg(sources().join("scenario.json")))?;
    }
    validate_exports(&prepare()?, &python)
}

fn validate_exports(scratch: &Scratch, python: &Python) -> Result<()> {
    scratch.run_kbdb(&["skill", "export", "--to", "exported"])?;
    let exported =
        fs::read_dir(scratch.project().join("exported"))?.collect::<Result<Vec<_>, _>>()?;
    // The default skills are there too.
    ensure!(exported.len() > templates()?.len(), "only {} skills were exported", exported.len());
    for skill in exported {
        run(Command::new(python.program("agentskills")).arg("validate").arg(skill.path()))?;
    }
    Ok(())
}

/// Those that are hard to write as YAML.
fn templates() -> Result<Vec<Value>> {
    let mut all: Vec<Value> = serde_json::from_slice(&fs::read(sources().join("templates.json"))?)?;
    all.push(json!({ "name": "lengthy", "description": "語 ".repeat(700), "body": "Go." }));
    Ok(all)
}

fn prepare() -> Result<Scratch> {
    let scratch = Scratch::new()?;
    for (path, bytes) in FILES {
        scratch.write(path, bytes)?;
    }
    let commit =
        "-c user.name=test -c user.email=test@example.invalid commit --quiet --message Add";
    for arguments in ["init --quiet", "add .", commit] {
        let mut git = scratch.command("git");
        git.env("GIT_CONFIG_GLOBAL", "/dev/null").args(["-C", "upstream"]);
        run(git.args(arguments.split(' ')))?;
    }
    scratch.run_kbdb(&["db", "init"])?;
    for template in templates()? {
        let text = |field| template.get(field).and_then(Value::as_str).unwrap_or_default();
        scratch.write("body.md", text("body"))?;
        let name = format!("--name={}", text("name"));
        let description = format!("--description={}", text("description"));
        let arguments = format!("--arguments={}", template.get("arguments").unwrap_or(&json!([])));
        scratch.run_kbdb(&["skill", "learn", "--body=body.md", &name, &description, &arguments])?;
    }
    scratch.run_kbdb(&["follow", "docs"])?;
    Ok(scratch)
}

fn sources() -> PathBuf {
    workspace().join("tests/interop")
}
