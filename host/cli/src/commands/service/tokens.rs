use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Subcommand};
use fuelcell_service::{Role, Store, timestamp};

use super::database::DatabaseFlag;
use crate::commands::block_on;
use crate::{Status, terminal};

/// Makes, lists and revokes the tokens of `serve`
#[derive(Args)]
#[command(after_help = "Example:\n  fuelcell tokens create agent --role run")]
pub struct Tokens {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    database: DatabaseFlag,
}

#[derive(Subcommand)]
enum Action {
    /// Prints a new token, which is shown only this once
    Create {
        /// Stands in the record for whoever has the token
        name: String,
        /// `run` starts runs and sees its own; `approve` also sees and rules on all
        #[arg(long, default_value = "run")]
        #[arg(value_parser = PossibleValuesParser::new(["run", "approve"]).try_map(|it| it.parse::<Role>()))]
        role: Role,
    },
    /// Lists the tokens' names and roles
    List {
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Ends a token. Its runs stay in the record
    Revoke { name: String },
}

impl Tokens {
    pub fn execute(self) -> Result<Status> {
        block_on(async {
            let store = self.database.open().await?;
            let done = self.action.carry_out(&store).await;
            store.close().await;
            done.map(|()| Status::Success)
        })
    }
}

impl Action {
    async fn carry_out(self, store: &Store) -> Result<()> {
        match self {
            Self::Create { name, role } => {
                Ok(terminal::print(&store.create_token(&name, role).await?)?)
            }
            Self::List { json: true } => terminal::print_json(&store.tokens().await?),
            Self::List { json: false } => {
                let tokens = store.tokens().await?.into_iter();
                let rows = tokens.map(|it| [it.name, it.role.name().into(), timestamp(it.created)]);
                terminal::print_table(["NAME", "ROLE", "CREATED"], rows)
            }
            Self::Revoke { name } => Ok(store.revoke_token(&name).await?),
        }
    }
}
