//! The options that give a component settings, grants and limits.

use std::env;
use std::path::Path;

use clap::Args;
use kbdb::components::{Folder, Offer, Terms};
use kbdb::{Error, Result, files};

use crate::input;

#[derive(Args)]
#[command(next_help_heading = "Settings")]
pub struct SettingsArguments {
    /// Give a setting a value. Other users of this machine can see a command line
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair)]
    set: Vec<(String, String)>,
    /// Read a value, such as a password, from a file, or from standard input for `-`
    #[arg(long, value_name = "NAME=FILE", value_parser = pair)]
    set_from: Vec<(String, String)>,
    /// Take a value away
    #[arg(long, value_name = "NAME")]
    unset: Vec<String>,
}

#[derive(Args)]
#[command(next_help_heading = "Grants and limits")]
pub struct TermsArguments {
    /// Let it read a folder, which it finds at the absolute path AT
    #[arg(long, value_name = "AT=PATH", value_parser = pair)]
    folder: Vec<(String, String)>,
    /// Let it read and write a folder
    #[arg(long, value_name = "AT=PATH", value_parser = pair)]
    writable_folder: Vec<(String, String)>,
    /// Let it send HTTP requests to a host, such as https://example.com
    #[arg(long, value_name = "HOST")]
    http: Vec<String>,
    /// Let it open TCP connections to one port
    #[arg(long, value_name = "HOST:PORT")]
    socket: Vec<String>,
    /// Give it an environment variable, with the value that it has now
    #[arg(long, value_name = "NAME")]
    variable: Vec<String>,
    /// The memory of each instance
    #[arg(long, value_name = "N")]
    memory_mib: Option<u32>,
    /// The time for each call
    #[arg(long, value_name = "N")]
    seconds: Option<u32>,
    #[command(flatten)]
    settings: SettingsArguments,
}

impl SettingsArguments {
    /// Each setting with its new value, or with none.
    pub fn read(self) -> Result<Vec<(String, Option<String>)>> {
        let mut values = Vec::from_iter(self.unset.into_iter().map(|name| (name, None)));
        values.extend(self.set.into_iter().map(|(name, value)| (name, Some(value))));
        for (name, file) in self.set_from {
            let text = input::text(file.as_ref())?;
            values.push((name, Some(text.trim_end_matches(['\r', '\n']).to_owned())));
        }
        Ok(values)
    }
}

impl TermsArguments {
    pub fn apply(self, offer: &mut Offer) -> Result<()> {
        let Self { folder, writable_folder, http, socket, variable, memory_mib, seconds, settings } =
            self;
        let mut folders = Vec::new();
        for (given, writable) in [(folder, false), (writable_folder, true)] {
            for (at, path) in given {
                let real = files::resolve(Path::new(&path)).map(|it| it.display().to_string());
                folders.push(Folder { path: real.unwrap_or(path), at, writable });
            }
        }
        let (sockets, variables) = (socket, variable);
        offer.terms.extend(Terms {
            folders,
            http,
            sockets,
            variables,
            memory_mib,
            seconds,
            ..Terms::default()
        });
        settings.read()?.into_iter().try_for_each(|(name, value)| offer.set(&name, value))?;
        complete(offer)
    }
}

/// Takes the variables from this process, and asks a person for the settings that are missing.
pub fn complete(offer: &mut Offer) -> Result<()> {
    offer.capture(|name| env::var(name).ok());
    let terminal = console::Term::stderr();
    for name in offer.missing().into_iter().filter(|_| input::has_person()) {
        let setting = &offer.terms.settings[&name];
        let about = setting.description.as_ref().map_or_default(|it| format!(" ({it})"));
        eprint!("{}: ", kbdb::reveal(format!("{name}{about}").replace('\n', " ")));
        let value =
            if setting.secret { terminal.read_secure_line()? } else { terminal.read_line()? };
        offer.set(&name, Some(value).filter(|value| !value.is_empty()))?;
    }
    Ok(())
}

fn pair(text: &str) -> Result<(String, String)> {
    let pair = text.split_once('=').filter(|(name, _)| !name.is_empty());
    pair.map(|(name, value)| (name.into(), value.into()))
        .ok_or_else(|| Error::invalid("it has no `=` after a name"))
}
