//! The settings file, which gives the options of any command other defaults.

use super::arguments::Arguments;
use anyhow::{Context, Result, bail, ensure};
use clap::{Arg, Command, CommandFactory, FromArgMatches, ValueHint, error::ErrorKind};
use std::{
    env, fs,
    path::{Path, PathBuf},
};
use toml::{Table, Value};

/// The process's arguments, with defaults from the settings file. Wrong usage ends the process.
pub fn arguments() -> Arguments {
    // The variable counts on every system, as it does for most command-line tools.
    let chosen = env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    let folder = chosen.or_else(dirs::config_dir).map(|folder| folder.join("photolore"));
    let command = match folder.map(|folder| folder.join("config.toml")).filter(|file| file.exists()) {
        None => Arguments::command(),
        Some(file) => configured(&file).unwrap_or_else(|error| {
            clap::Error::raw(ErrorKind::InvalidValue, format!("in {}: {error:#}\n", file.display())).exit()
        }),
    };
    Arguments::from_arg_matches(&command.get_matches()).unwrap_or_else(|error| error.exit())
}

fn configured(file: &Path) -> Result<Command> {
    let bytes = fs::read(file)?;
    let table: Table = encoding_rs::UTF_8.decode(&bytes).0.parse()?;
    apply(Arguments::command(), table, file.parent().unwrap_or(file))
}

fn apply(mut command: Command, table: Table, folder: &Path) -> Result<Command> {
    let name = command.get_name().to_owned();
    for (key, value) in table {
        if let Value::Table(inner) = value {
            let own = command.find_subcommand_mut(&key).with_context(|| format!("`{name}` has no command `{key}`"))?;
            *own = apply(own.clone(), inner, folder)?;
            continue;
        }
        let option = command.get_arguments().find(|option| option.get_long() == Some(&key.replace('_', "-")));
        let option = option.with_context(|| format!("`{name}` has no option `--{key}`"))?.clone();
        // The command line could not turn it off again, and `--online` must be asked for each time.
        ensure!(option.get_action().takes_values(), "`--{key}` is a switch, and can be given only on the command line");
        let values = if let Value::Array(values) = value { values } else { vec![value] };
        let values = values.into_iter().map(|value| checked(&option, value, folder)).collect::<Result<Vec<_>>>();
        let values = values.with_context(|| format!("`{key}`"))?;
        // Unlike `mut_arg`, this keeps the options in their order.
        command = command.mut_args(|other| match other.get_id() == option.get_id() {
            true => other.required(false).default_values(values.iter().copied()),
            false => other,
        });
    }
    Ok(command)
}

/// A value as it would be typed. A path starts at the settings file, or with `~` at the home folder.
fn checked(option: &Arg, value: Value, folder: &Path) -> Result<&'static str> {
    let mut text = match value {
        Value::String(text) => text,
        Value::Array(_) | Value::Table(_) => bail!("the value must be text or a number"),
        other => other.to_string(),
    };
    if option.get_value_hint() == ValueHint::AnyPath {
        let at_home = Path::new(&text).strip_prefix("~").ok().and_then(|rest| Some(dirs::home_dir()?.join(rest)));
        text = at_home.unwrap_or_else(|| folder.join(&text)).to_string_lossy().into_owned();
    }
    let alone = Arg::new("value").value_parser(option.get_value_parser().clone()).ignore_case(true);
    let is_valid = Command::new("check").arg(alone).try_get_matches_from(["check", "--", text.as_str()]).is_ok();
    ensure!(is_valid, "`{text}` is not among its values; see --help");
    // Clap keeps its defaults for the life of the process.
    Ok(text.leak())
}
