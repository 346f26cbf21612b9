//! Reads the files that users name.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::Args;
use serde::de::DeserializeOwned;

/// The most that a file, or a line of a batch, may hold: all the values of a permissive run.
pub const MAX_INPUT_BYTES: u64 = 256 << 20;

#[derive(Args)]
#[group(required = true, multiple = false)]
pub struct ScriptArg {
    /// The script's file, or - for standard input
    file: Option<PathBuf>,
    /// The script itself
    #[arg(short = 'e', long = "eval", value_name = "CODE", allow_hyphen_values = true)]
    code: Option<String>,
}

pub struct Script {
    pub name: String,
    pub text: String,
}

impl ScriptArg {
    pub fn load(&self) -> Result<Script> {
        let (name, text) = match &self.file {
            None => ("<eval>".into(), self.code.clone().unwrap_or_default()),
            Some(path) if path == "-" => {
                ("<stdin>".into(), read(std::io::stdin()).context("cannot read standard input")?)
            }
            Some(path) => (path.display().to_string(), read_file(path)?),
        };
        Ok(Script { name, text })
    }
}

fn read_file(path: &Path) -> Result<String> {
    let text = File::open(path).map_err(Into::into).and_then(read);
    text.with_context(|| format!("cannot read {}", path.display()))
}

/// Reads a JSON file. Comments and trailing commas are allowed, as in the file of MCP servers.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    read_json_or_blank(path)?.with_context(|| format!("{} is empty", path.display()))
}

/// As [`read_json`], for a file that may hold nothing yet.
pub fn read_json_or_blank<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let mut text = read_file(path)?;
    if json_strip_comments::strip(&mut text).is_err() {
        bail!("{}: a `/` outside a string starts no comment", path.display());
    }
    let text = Some(without_bom(&text)).filter(|text| !text.trim().is_empty());
    text.map(serde_json::from_str).transpose().with_context(|| path.display().to_string())
}

pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

fn read(source: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    if source.take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_INPUT_BYTES {
        bail!("it is larger than {} MiB", MAX_INPUT_BYTES >> 20);
    }
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.split(|&byte| byte == b'\n').count();
        anyhow::anyhow!("line {line} is not UTF-8: save the file as UTF-8")
    })
}
