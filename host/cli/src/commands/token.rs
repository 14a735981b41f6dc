//! `token`.

use clap::Subcommand;
use kbdb::access::{Role, Token, Tokens};
use kbdb::{Environment, Result};
use serde::Serialize;

use super::one_of;
use crate::app::App;
use crate::page::FAINT;

#[derive(Subcommand)]
#[command(defer = true)]
pub enum TokenCommand {
    /// Make a token, and print it once
    Create {
        /// Whom or what it is for
        name: String,
        /// A reader reads, a member also changes documents, and an admin also skills
        #[arg(long, default_value = "reader", value_parser = one_of::<Role>(Role::GUESTS))]
        role: Role,
    },
    /// List the tokens, without their secrets
    List,
    /// End a token and its sessions at once
    Revoke {
        /// As `token list` shows it
        name: String,
    },
}

#[derive(Serialize)]
struct Created {
    #[serde(flatten)]
    about: Token,
    token: String,
}

impl TokenCommand {
    pub fn run(self, app: &App) -> Result<()> {
        let tokens = Tokens::of(&app.project()?, &Environment::of_process()?);
        match self {
            Self::Create { name, role } => {
                let (about, token) = tokens.create(&name, role)?;
                app.output.show(&Created { about, token }, |page, it| {
                    page.line(&it.token);
                    page.styled(FAINT, "It cannot be shown again.").end();
                })
            }
            Self::List => app.output.show(&tokens.list(), |page, tokens| {
                for Token { name, role, created_at } in tokens {
                    page.text(name).column(FAINT, role.name());
                    page.column(FAINT, created_at.strftime("%F")).end();
                }
                if tokens.is_empty() {
                    page.line("No tokens. `kbdb token create NAME --role member` makes one.");
                }
            }),
            Self::Revoke { name } => app.output.show(&tokens.revoke(&name)?, |page, it| {
                page.line(format_args!("Revoked {}", it.name));
            }),
        }
    }
}
