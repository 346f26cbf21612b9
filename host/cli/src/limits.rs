//! Limits as a user writes them.

use clap::{Arg, ArgMatches, Args, FromArgMatches};
use fuelcell::Limit;

/// One flag for each limit.
pub struct LimitFlags(pub Vec<(Limit, u64)>);

impl Args for LimitFlags {
    fn augment_args(command: clap::Command) -> clap::Command {
        command.args(Limit::ALL.map(|limit| {
            Arg::new(limit.name())
                .long(limit.flag())
                .value_name("N")
                .value_parser(Limit::parse_amount)
                .help(format!("At most N {}", limit.counts()))
                .help_heading("Limits (the level gives their defaults)")
        }))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for LimitFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = |limit: Limit| Some((limit, *matches.get_one(limit.name())?));
        Ok(Self(Limit::ALL.into_iter().filter_map(given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}
