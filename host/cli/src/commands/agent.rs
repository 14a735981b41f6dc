//! `agent`.

use std::path::PathBuf;

use clap::Subcommand;
use kbdb::Result;
use kbdb::operations::{DeleteAgent, GetAgent, LearnAgent, ListAgents};

use super::InScope;
use super::skill::{definition, removal};
use crate::app::App;
use crate::page::{self, FAINT, PLAIN, STRONG, WARNING};

#[derive(Subcommand)]
#[command(defer = true)]
pub enum AgentCommand {
    /// Store a persona with its skills. The newest agent of a name answers to it
    Learn {
        /// In kebab-case
        #[arg(long)]
        name: String,
        /// What the agent is for
        #[arg(long, default_value = "", hide_default_value = true)]
        description: String,
        /// Who the agent is and how it works: a file, or `-` for standard input
        #[arg(long, value_name = "FILE")]
        persona: PathBuf,
        /// The names or kbids of its skills
        #[arg(long, value_delimiter = ',', value_name = "A,B")]
        skills: Vec<String>,
        #[command(flatten)]
        place: InScope,
    },
    /// List all agents
    List,
    /// Show an agent's persona and skills
    Get {
        /// The agent's name or kbid
        #[arg(value_name = "NAME|KBID")]
        agent: String,
    },
    /// Delete an agent, and none of its skills. It takes the kbid, since names can repeat
    Delete {
        /// As `agent list` shows it
        kbid: String,
    },
}

impl AgentCommand {
    pub fn run(self, app: &App) -> Result<()> {
        match self {
            Self::Learn { name, description, persona, skills, place: InScope { scope } } => {
                let persona = app.text_to_store(&persona)?;
                app.show(
                    &LearnAgent { name, description, persona, skills, scope },
                    |page, agent| {
                        page.text("Learned ")
                            .styled(STRONG, &agent.name)
                            .column(FAINT, &agent.kbid)
                            .end();
                    },
                )
            }
            Self::List => app.show(&ListAgents {}, |page, agents| {
                for it in agents {
                    definition(page, &it.name, &it.kbid, &it.description, it.damaged);
                }
            }),
            Self::Get { agent } => app.show(&GetAgent { agent }, |page, agent| {
                definition(page, &agent.name, &agent.kbid, &agent.description, false);
                for skill in &agent.skills {
                    page.text("  skill").column(PLAIN, skill.name.as_deref().unwrap_or_default());
                    page.column(FAINT, &skill.kbid);
                    page.column(WARNING, page::flag(skill.dangling, "dangling")).end();
                }
                page.end();
                page.block(&agent.persona);
            }),
            Self::Delete { kbid } => app.show(&DeleteAgent { kbid }, removal),
        }
    }
}
