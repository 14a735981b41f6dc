//! `serve`.

use std::env;
use std::path::Path;

use clap::{Args, ValueHint};
use kbdb::{Environment, Project, Result};
use kbdb_web::{Server, Settings};

use crate::app::App;
use crate::page::FAINT;

#[derive(Args)]
#[command(after_help = "Your own token is KBDB_TOKEN, or one that is made and printed.")]
pub struct ServeArguments {
    /// 0 takes any that is free
    #[arg(long, default_value_t = 5323)]
    port: u16,
    /// The address to listen on. 0.0.0.0 lets other machines in
    #[arg(long, default_value = "127.0.0.1")]
    host: String,
    /// The address that clients use, behind a proxy or by a DNS name: https://kb.example.org
    #[arg(long)]
    url: Option<String>,
    /// Serve another database too, under NAME or its folder's name
    #[arg(long = "vault", value_name = "[NAME=]PATH", value_hint = ValueHint::DirPath)]
    vaults: Vec<String>,
    /// The Commons that the pages share skills with: a path or a git URL
    #[arg(long, value_name = "LOCATION")]
    commons: Option<String>,
}

impl ServeArguments {
    pub fn run(self, app: &App) -> Result<()> {
        let Self { port, host, url, vaults, commons } = self;
        let vault = |given: &String| {
            let named = given.split_once('=').filter(|_| !Path::new(given).exists());
            let (name, path) = named.map_or((None, &**given), |(name, path)| (Some(name), path));
            Ok((name.map(String::from), Project::at(Path::new(path))?))
        };
        let server = Server::bind(Settings {
            project: app.database()?.project().clone(),
            others: vaults.iter().map(vault).collect::<Result<_>>()?,
            environment: Environment::of_process()?,
            program: env::current_exe()?,
            token: env::var("KBDB_TOKEN").ok().filter(|token| !token.is_empty()),
            host,
            port,
            url,
            commons,
        })?;
        app.output.show(server.opening(), |page, it| {
            page.line(format_args!("Serving {} at {}", it.vaults.join(", "), it.url));
            page.styled(FAINT, "Open once: ").line(&it.link);
            if let Some(token) = &it.token {
                page.styled(FAINT, "Your token: ").line(token);
            }
            if let Some(warning) = it.warning {
                page.line(format_args!("Warning: {warning}"));
            }
        })?;
        server.run()
    }
}
