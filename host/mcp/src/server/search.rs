//! `search_tools`.

use std::sync::Arc;

use fuelcell::{Catalogue, Tool};
use rmcp::model::{CallToolResult, ContentBlock};

use super::outcome::headline;
use super::{Server, quoted};

/// Further matches are only named.
const MAX_DECLARED: usize = 8;
/// Kept for the line that counts what is left out.
const FOOTER_CHARS: usize = 80;

impl Server {
    pub(super) async fn search(&self, query: &str) -> CallToolResult {
        let catalogue = self.catalogue().await;
        let mut page = Page { text: String::new(), room: self.budget - FOOTER_CHARS };
        for failure in self.servers.failures() {
            page.add(&format!("// {}\n", headline(&failure)));
        }
        let mut found = catalogue.search(query);
        let mut declared =
            if query.trim().is_empty() && found.len() > MAX_DECLARED { 0 } else { MAX_DECLARED };
        if found.is_empty() {
            page.add("// No tool matches.\n");
            (found, declared) = (catalogue.search(""), 0);
        }
        page.list(&found, declared);
        CallToolResult::success(vec![ContentBlock::text(page.text)])
    }

    async fn catalogue(&self) -> Arc<Catalogue> {
        let listing = self.servers.listing().await;
        let mut cached = self.catalogue.lock().expect("nothing panics under this lock");
        cached.take_if(|(version, _)| *version != listing.version);
        let build = || (listing.version, Arc::new(self.sandbox.catalogue(&listing.tools)));
        Arc::clone(&cached.get_or_insert_with(build).1)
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

    fn list(&mut self, tools: &[&Tool], max_declared: usize) {
        let mut named = Vec::new();
        for (rank, tool) in tools.iter().enumerate() {
            if rank >= max_declared {
                named.push(tool);
                continue;
            }
            let declaration = tool.declaration();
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
