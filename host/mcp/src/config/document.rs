//! A client's file as a whole: its syntax, where it keeps its servers, and whose project it is.

use std::collections::BTreeSet;
use std::env;
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde_json::{Map, Value};

use super::ConfigError;
use super::files::Files;
use super::rules::Rules;

/// Where the clients keep their servers. Where names clash, the first list wins.
const LISTS: [&str; 5] = [
    "/mcpServers",
    "/servers",
    "/mcp_servers",
    "/mcp/servers",
    "/customizations/vscode/mcp/servers",
];
/// The folders in which a project keeps a client's settings.
const PROJECT_FOLDERS: [&str; 6] =
    [".codex", ".cursor", ".devcontainer", ".gemini", ".github", ".vscode"];
/// How a file's path ends, and the files in which its client keeps further restrictions. Each may
/// be in the project or in the home folder.
const COMPANIONS: [(&str, &[&str]); 5] = [
    (".mcp.json", CLAUDE_CODE),
    (".claude.json", CLAUDE_CODE),
    (".gemini/settings.json", &[".gemini/settings.json", ".gemini/mcp-server-enablement.json"]),
    (".copilot/mcp-config.json", &[".copilot/settings.json"]),
    (".github/mcp.json", &[".copilot/settings.json"]),
];
const CLAUDE_CODE: &[&str] =
    &[".claude/settings.json", ".claude/settings.local.json", ".claude.json"];

pub(super) struct Document {
    pub entries: Map<String, Value>,
    /// The whole file, for the settings beside the entries.
    pub settings: Rc<Value>,
    pub rules: Vec<Rules>,
    /// Whether the file is TOML, as Codex's is. No variables are expanded in one.
    pub is_toml: bool,
    /// The project whose folder holds the file.
    pub project: Option<PathBuf>,
    /// What the relative path of a further file starts from.
    pub folder: PathBuf,
    pub warnings: Vec<String>,
}

impl Document {
    pub fn parse(
        text: String,
        path: Option<&Path>,
        files: &mut Files,
    ) -> Result<Self, ConfigError> {
        let is_toml = path.is_some_and(|it| it.extension().is_some_and(|it| it == "toml"))
            || text.lines().any(|it| it.trim_start_matches([' ', '[']).starts_with("mcp_servers"));
        let settings = Rc::new(if is_toml { toml(&text)? } else { json(text)? });

        let project = path.and_then(project);
        let workplaces = workplaces(project.as_deref());
        let local = local_settings(&settings, &workplaces);
        let has_servers =
            |it: &Value| it["mcpServers"].as_object().is_some_and(|it| !it.is_empty());
        let mut projects = settings["projects"].as_object().into_iter().flat_map(Map::values);
        let warning = (!local.is_some_and(has_servers) && projects.any(has_servers))
            .then(|| "the MCP servers under `projects` are for other folders than this".into());

        let own = local.cloned().map(Rc::new).into_iter().chain([Rc::clone(&settings)]);
        let mut rules: Vec<Rules> = own.map(Rules::own).collect();
        rules.extend(path.into_iter().flat_map(|path| companions(path, &workplaces, files)));
        let folder = project.as_deref().or(path.and_then(Path::parent)).unwrap_or(Path::new(""));
        let (entries, folder) = (entries(&settings, local)?, folder.into());
        let warnings = rules.iter().flat_map(|it| it.unmatched(&entries)).chain(warning).collect();
        Ok(Self { entries, settings, rules, is_toml, project, folder, warnings })
    }

    /// The declaration of VS Code's `${input:id}`.
    pub fn input(&self, id: &str) -> Option<&Value> {
        let lists = ["/inputs", "/mcp/inputs", "/customizations/vscode/mcp/inputs"].into_iter();
        let mut inputs = lists.filter_map(|list| self.settings.pointer(list)?.as_array()).flatten();
        inputs.find(|input| input["id"] == id)
    }
}

fn json(text: String) -> Result<Value, ConfigError> {
    let mut text = text.trim_start_matches('\u{feff}').to_owned();
    json_strip_comments::strip(&mut text)
        .map_err(|error| ConfigError::Syntax(serde_json::Error::io(error)))?;
    serde_json::from_str(&text).map_err(ConfigError::Syntax)
}

/// Parses TOML. The error gives only a line number, since the parser's own text would quote the
/// line.
fn toml(text: &str) -> Result<Value, ConfigError> {
    toml::from_str(text).map_err(|error| {
        let before = text.bytes().take(error.span().map_or(0, |span| span.start));
        let line = before.filter(|&byte| byte == b'\n').count() + 1;
        ConfigError::Toml(format!("{} at line {line}", error.message()))
    })
}

fn entries(settings: &Value, local: Option<&Value>) -> Result<Map<String, Value>, ConfigError> {
    let lists = LISTS.iter().filter_map(|list| settings.pointer(list));
    let lists = local.map(|it| &it["mcpServers"]).into_iter().chain(lists);
    let lists: Vec<_> = lists.filter_map(Value::as_object).collect();
    if lists.is_empty() && !settings["projects"].is_object() {
        // A project's file for Copilot CLI may be the bare list.
        let is_entry = |it: &Value| it["command"].is_string() || it["url"].is_string();
        let list = settings.as_object().filter(|it| !it.is_empty() && it.values().all(is_entry));
        return list.cloned().ok_or(ConfigError::NoServers);
    }
    Ok(lists.into_iter().rev().flatten().map(|(name, it)| (name.clone(), it.clone())).collect())
}

/// The project's folder, or else the current one, and then its repository.
fn workplaces(project: Option<&Path>) -> Vec<PathBuf> {
    let Some(here) = project.map(PathBuf::from).or_else(|| env::current_dir().ok()) else {
        return Vec::new();
    };
    let repository = here.ancestors().find(|folder| folder.join(".git").exists());
    [&*here].into_iter().chain(repository).map(Into::into).collect()
}

/// Claude Code's settings for the first of `workplaces` that it knows.
fn local_settings<'a>(settings: &'a Value, workplaces: &[PathBuf]) -> Option<&'a Value> {
    let projects = settings["projects"].as_object()?;
    workplaces.iter().flat_map(|folder| [folder.clone(), real(folder)]).find_map(|folder| {
        projects.iter().find_map(|(path, local)| (Path::new(path) == folder).then_some(local))
    })
}

/// The project folder that a file belongs to. Gives `None` for a user's own file, which serves
/// whichever folder is current.
fn project(path: &Path) -> Option<PathBuf> {
    let folder = path.parent()?;
    let is_nested = PROJECT_FOLDERS.iter().any(|name| folder.ends_with(name));
    let project =
        if is_nested { folder.parent() } else { path.ends_with(".mcp.json").then_some(folder) }?;
    // `${workspaceFolderBasename}` needs the folder's own name.
    let project = if project.ends_with("..") { real(project) } else { project.into() };
    env::home_dir().is_none_or(|home| real(&home) != real(&project)).then_some(project)
}

/// One spelling for a path that may have `..` or links.
fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

fn companions(path: &Path, workplaces: &[PathBuf], files: &mut Files) -> Vec<Rules> {
    let Some((end, names)) = COMPANIONS.iter().find(|(end, _)| path.ends_with(end)) else {
        return Vec::new();
    };
    let own = path.ancestors().nth(Path::new(end).components().count()).map(PathBuf::from);
    let folders = own.into_iter().chain(workplaces.iter().cloned()).chain(env::home_dir());
    let (mut seen, mut rules) = (BTreeSet::from([real(path)]), Vec::new());
    for path in folders.flat_map(|folder| names.iter().map(move |name| folder.join(name))) {
        if !seen.insert(real(&path)) {
            continue;
        }
        let mut settings = match files.read(&path) {
            Err(ConfigError::Io(error)) if matches!(error.kind(), NotFound | NotADirectory) => {
                continue;
            }
            Ok(text) if text.trim().is_empty() => continue,
            text => text.and_then(json),
        };
        if path.ends_with(".claude.json") {
            let local = |all| local_settings(&all, workplaces).cloned().unwrap_or_default();
            settings = settings.map(local);
        }
        rules.push(Rules::companion(path.display().to_string(), settings));
    }
    rules
}
