//! What a model reads of a search.

use super::Agent;
use crate::catalogue::{Found, quoted};
use crate::{Catalogue, Tool};

/// How many matches are declared in full. Further ones are only named.
const MAX_DECLARED: usize = 8;
/// Instructions take at most one part in this many of a reply.
const INSTRUCTIONS_PART: usize = 4;
/// The room that is reserved for the lines that count what is left out.
const FOOTER_CHARS: usize = 120;

impl Agent {
    /// What `search_tools` gives: the declarations of the best matches, the names of the rest, and
    /// the instructions of the best matches' namespaces. When little matches, it also lists them all.
    pub fn search(&self, query: &str) -> String {
        let catalogue = self.catalogue();
        let Found { tools, is_close } = catalogue.find(query);
        let mut page = Page { text: String::new(), room: self.budget - FOOTER_CHARS };
        self.outages().for_each(|outage| _ = page.add(&format!("// {outage}\n")));
        if tools.is_empty() || !is_close {
            let verdict = if tools.is_empty() { "No tool matches" } else { "Little matches" };
            page.overview(verdict, &self.overview(), !tools.is_empty());
        }
        let lists_all = query.trim().is_empty() && tools.len() > MAX_DECLARED;
        let max_declared = if lists_all { 0 } else { MAX_DECLARED };
        let declared = tools.iter().copied().take(max_declared);
        let instructions = self.instructions(declared, page.room / INSTRUCTIONS_PART);
        page.room -= instructions.chars().count();
        page.list(catalogue, &tools, max_declared);
        page.text + &instructions
    }
}

struct Page {
    text: String,
    room: usize,
}

impl Page {
    /// Adds all of `text` or nothing.
    fn add(&mut self, text: &str) -> bool {
        let Some(room) = self.room.checked_sub(text.chars().count()) else { return false };
        self.room = room;
        self.text += text;
        true
    }

    fn overview(&mut self, verdict: &str, lines: &[String], has_matches: bool) {
        let for_matches = if has_matches { self.room / 2 } else { 0 };
        self.room -= for_matches;
        let advice =
            if lines.is_empty() { "" } else { " Search for a namespace, or one of its tools:" };
        self.add(&format!("// {verdict}.{advice}\n"));
        let shown = lines.iter().take_while(|line| self.add(line)).count();
        if shown < lines.len() {
            self.text += &format!("// {} more namespaces are left out.\n", lines.len() - shown);
        }
        self.room += for_matches;
    }

    fn list(&mut self, catalogue: &Catalogue, tools: &[&Tool], max_declared: usize) {
        let mut named = Vec::new();
        for (rank, tool) in tools.iter().enumerate() {
            if rank >= max_declared {
                named.push(tool);
                continue;
            }
            let declaration = catalogue.declare(tool);
            match self.add(&declaration) {
                true => {}
                // No search could show the best match whole, so its start is better than nothing.
                false if rank == 0 => {
                    const CUT: &str = "\n// The rest of this declaration is cut.\n";
                    let start = declaration.chars().take(self.room.saturating_sub(CUT.len()));
                    self.add(&(start.collect::<String>() + CUT));
                }
                false => named.push(tool),
            }
        }
        let mut shown = 0;
        if !named.is_empty() && self.add("// Search by name for the declaration of:") {
            shown = named
                .iter()
                .take_while(|tool| self.add(&format!(" {}", quoted(tool.name()))))
                .count();
            self.text.push('\n');
        }
        if shown < named.len() {
            self.text +=
                &format!("// {} more are left out: narrow the query.\n", named.len() - shown);
        }
    }
}
