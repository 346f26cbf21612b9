//! Arranges the entries of an object on lines. The thresholds are Node's, so that the text is the
//! same.

use unicode_width::UnicodeWidthChar;

use super::Options;

const MAX_COLUMNS: usize = 12;
/// The width of the `, ` after an entry.
const GAP: usize = 2;

/// The columns that a text takes in a terminal.
pub(crate) fn width(text: &str) -> usize {
    text.chars().map(|character| character.width().unwrap_or(0)).sum()
}

/// Indents all lines but the first.
pub(crate) fn indent_rest(text: &str, indent: usize) -> String {
    text.replace('\n', &format!("\n{}", " ".repeat(indent)))
}

pub(super) struct Block<'a> {
    pub label: &'a str,
    pub opening: &'a str,
    pub closing: &'a str,
    pub indent: usize,
    pub options: Options,
}

impl Block<'_> {
    pub(super) fn on_one_line(&self, entries: &[String]) -> Option<String> {
        let parts = || entries.iter().map(String::as_str).chain([self.label, self.opening]);
        let length: usize = parts().map(|part| part.encode_utf16().count()).sum();
        let fits = self.indent + length + entries.len() * GAP + 10 <= self.options.line_width;
        (fits && !parts().any(|part| part.contains('\n')))
            .then(|| self.enclose(" ", &entries.join(", "), " "))
    }

    pub(super) fn on_many_lines(&self, entries: &[String]) -> String {
        let margin = format!("\n{}", " ".repeat(self.indent));
        self.enclose(&format!("{margin}  "), &entries.join(&format!(",{margin}  ")), &margin)
    }

    fn enclose(&self, before: &str, body: &str, after: &str) -> String {
        let space = if self.label.is_empty() { "" } else { " " };
        [self.label, space, self.opening, before, body, after, self.closing].concat()
    }

    /// Sets short entries of like width in rows, aiming at a block that looks square.
    pub(super) fn columns(&self, entries: &[String], align_right: bool) -> Option<Vec<String>> {
        // The note on items left out gets a row of its own.
        let (cells, note) =
            entries.split_at(entries.len() - usize::from(entries.len() > self.options.max_items));
        let widths: Vec<_> = cells.iter().map(|cell| width(cell)).collect();
        let total = widths.iter().sum::<usize>() + widths.len() * GAP;
        let widest = widths.iter().max()? + GAP;
        let room = self.options.line_width.saturating_sub(self.indent);
        if widest * 3 >= room || (total <= widest * 5 && widest > 6 + GAP) {
            return None;
        }

        let unevenness = (widest as f64 - total as f64 / entries.len() as f64).sqrt();
        let cell_width = (widest as f64 - 3.0 - unevenness).max(1.0);
        // A character is about 2.5 times as high as it is wide.
        let square = ((2.5 * cell_width * cells.len() as f64).sqrt() / cell_width).round() as usize;
        let count = square.min(room / widest).min(MAX_COLUMNS);
        if count < 2 {
            return None;
        }

        let column_widths: Vec<_> = (0..count)
            .map(|column| widths.iter().skip(column).step_by(count).max().map_or(0, |&max| max))
            .collect();
        let rows = cells.chunks(count).zip(widths.chunks(count)).map(|(cells, widths)| {
            let mut row = String::new();
            for (column, cell) in cells.iter().enumerate() {
                let padding = " ".repeat(column_widths[column] - widths[column]);
                let (left, right) = if align_right { (&*padding, "") } else { ("", &*padding) };
                row.extend([left, cell]);
                if column + 1 < cells.len() {
                    row.extend([", ", right]);
                }
            }
            row
        });
        Some(rows.chain(note.iter().cloned()).collect())
    }
}
