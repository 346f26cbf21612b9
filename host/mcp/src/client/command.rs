//! The command that starts a server: its program, and what it gets of our environment.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, io};

use tokio::process::Command;

use crate::config::{ANCESTRY, Program};

/// The variables that a child inherits: enough to find programs and a home, and no credential.
#[rustfmt::skip]
const SYSTEM: &[&str] = if cfg!(windows) {
    &["APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATH", "PATHEXT",
      "PROGRAMFILES", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "USERNAME", "USERPROFILE"]
} else {
    &["HOME", "LANG", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "USER"]
};
/// The variables that a child needs to get out of a company's network: its proxy and its
/// certificates.
#[rustfmt::skip]
const NETWORK: &[&str] = &[
    "ALL_PROXY", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "all_proxy", "http_proxy", "https_proxy",
    "no_proxy", "NODE_USE_ENV_PROXY", "AWS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO",
    "NODE_EXTRA_CA_CERTS", "NODE_USE_SYSTEM_CA", "NPM_CONFIG_CAFILE", "npm_config_cafile", "PIP_CERT",
    "REQUESTS_CA_BUNDLE", "SSL_CERT_DIR", "SSL_CERT_FILE", "UV_NATIVE_TLS",
];

pub(super) fn command(program: &Program) -> io::Result<Command> {
    let mut command = Command::new(resolve(program)?);
    let inherited =
        SYSTEM.iter().chain(NETWORK).filter_map(|name| Some((name, env::var_os(name)?)));
    command.args(&program.args).env_clear().envs(inherited).kill_on_drop(true);
    for (name, value) in &program.env {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    command.env(ANCESTRY, &program.ancestry);
    if let Some(cwd) = &program.cwd {
        command.current_dir(cwd);
    }
    Ok(command)
}

/// Finds the program as a shell would, from the child's folder and with the child's `PATH`. On
/// Windows that makes `npx` into `npx.cmd`.
fn resolve(program: &Program) -> io::Result<PathBuf> {
    let cwd = std::path::absolute(program.cwd.as_deref().unwrap_or(Path::new(".")))?;
    if !cwd.is_dir() {
        return Err(io::Error::other("its `cwd` is no folder"));
    }
    let is_path = |name: &str| name == "PATH" || cfg!(windows) && name.eq_ignore_ascii_case("PATH");
    let own =
        program.env.iter().find(|(name, _)| is_path(name)).and_then(|(_, path)| path.as_ref());
    let path = own.map(OsString::from).or(env::var_os("PATH")).unwrap_or("/usr/bin:/bin".into());
    which::which_in(&program.command, Some(path), cwd)
        .map_err(|_| io::Error::other("no executable file has that path, or that name on the PATH"))
}
