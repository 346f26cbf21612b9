//! Ranges of numbers, such as "3–5 km".

use super::{Figure, Number, NumberFormat};
use crate::parts::{Parts, Spans};

impl NumberFormat {
    pub(super) fn range(&self, ends: [Number; 2]) -> (Parts, Spans) {
        let [start, end] = ends.map(|number| self.figure(number));
        let sign =
            |figure: &Figure| figure.amount.as_ref().map_or(figure.sign, |amount| amount.0.sign);
        if (&start.digits, start.compact, sign(&start)) == (&end.digits, end.compact, sign(&end)) {
            return (self.write(&start, true), Spans::default());
        }
        let layout = &self.layout;
        let affixes = |figure: &Figure| layout.affixes(figure.compact, figure.sign, false);
        let first = affixes(&start);
        let length = first.before.as_str().chars().chain(first.after.as_str().chars()).count();
        // Both ends keep a symbol of one character, as in "$3 – $5".
        let is_shared = length > 1 && first == affixes(&end);
        let [from, to] = [&start, &end].map(|figure| match is_shared {
            true => figure.digits.clone(),
            false => layout.surround(&figure.digits, figure.compact, figure.sign, false),
        });

        let mut dash = layout.range_pattern().replace("{0}", "").replace("{1}", "");
        if !is_shared && length > 0 || self.notation.shows_exponent() {
            let space = |has_one: bool| if has_one { "" } else { " " };
            dash = [space(dash.starts_with(' ')), &dash, space(dash.ends_with(' '))].concat();
        }
        let mut both = from.clone();
        both.push("literal", &dash);
        both.append(&to);

        let signed = if is_shared {
            layout.surround(&both, start.compact, start.sign, false)
        } else {
            both.clone()
        };
        let whole =
            layout.name(signed, || self.plurals().of_range(self.plural(&start), self.plural(&end)));
        let (both, from, to) = (both.as_str(), from.as_str().len(), to.as_str().len());
        let spans = whole
            .as_str()
            .find(both)
            .map(|at| [at..at + from, at + both.len() - to..at + both.len()]);
        (whole, spans.unwrap_or_default())
    }
}
