//! Lets the command line fill a public struct of options, without making clap a part of the public API.

use std::ops::{Deref, DerefMut};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{ArgMatches, Args, Command, FromArgMatches};

use crate::choices::Choice;

/// The options `T`, as clap sees them.
#[derive(Clone, Default)]
pub(crate) struct Flags<T>(pub T);

/// Options that have a private twin with the same fields, for which clap derives its traits.
pub(crate) trait HasFlags: Sized {
    fn augment(command: Command) -> Command;
    fn parse(matches: &ArgMatches) -> Result<Self, clap::Error>;
}

impl<T: HasFlags> FromArgMatches for Flags<T> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        T::parse(matches).map(Flags)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        self.0 = T::parse(matches)?;
        Ok(())
    }
}

impl<T: HasFlags> Args for Flags<T> {
    fn augment_args(command: Command) -> Command {
        T::augment(command)
    }

    fn augment_args_for_update(command: Command) -> Command {
        T::augment(command)
    }
}

impl<T> Deref for Flags<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for Flags<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

/// Declares a public struct of options and its twin. Each field has its help as a comment and one `#[arg(…)]`.
/// The fields after `and` are groups of options that are declared in the same way.
///
/// `flag { … => function }` declares a flag that is no field. The function sets the fields from its value.
macro_rules! options {
    (
        $(#[doc = $doc:tt])*
        $(#[command $command:tt])?
        pub struct $name:ident {
            $(
                $(#[doc = $help:tt])* #[arg $arg:tt] $(#[doc $hidden:tt])? pub $field:ident: $type:ty,
                $(flag { #[doc = $flag_help:tt] #[arg $flag_arg:tt] $flag:ident: $flag_type:ty => $set:path })?
            )*
        }
        $(and { $($(#[doc = $group_doc:tt])* pub $group:ident: $group_type:ty,)* })?
    ) => {
        $(#[doc = $doc])*
        #[derive(Clone, Debug, Default)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[doc = $help])* $(#[doc $hidden])? pub $field: $type,)*
            $($($(#[doc = $group_doc])* pub $group: $group_type,)*)?
        }

        const _: () = {
            #[derive(clap::Args)]
            #[group(skip)]
            $(#[command $command])?
            struct Twin {
                $(
                    $(#[doc = $help])* #[arg $arg] $field: $type,
                    $(#[doc = $flag_help] #[arg $flag_arg] $flag: $flag_type,)?
                )*
                $($(#[command(flatten)] $group: $crate::options::Flags<$group_type>,)*)?
            }

            impl $crate::options::HasFlags for $name {
                fn augment(command: clap::Command) -> clap::Command {
                    <Twin as clap::Args>::augment_args(command)
                }

                fn parse(matches: &clap::ArgMatches) -> std::result::Result<Self, clap::Error> {
                    let twin = <Twin as clap::FromArgMatches>::from_arg_matches(matches)?;
                    let options = $name { $($field: twin.$field,)* $($($group: twin.$group.0,)*)? };
                    $($(let options = $set(options, twin.$flag);)?)*
                    Ok(options)
                }
            }
        };
    };
}

pub(crate) use options;

/// The parser of an option whose values have names.
pub(crate) fn one_of<T: Choice + Send + Sync>() -> impl TypedValueParser<Value = T> {
    let values = T::ALL.iter().filter_map(|value| {
        let (&name, aliases) = value.names().split_first()?;
        Some(PossibleValue::new(name).aliases(aliases.iter().copied()).help(value.help().trim()))
    });
    PossibleValuesParser::new(values).try_map(|name| crate::choices::choice::<T>(&name))
}
