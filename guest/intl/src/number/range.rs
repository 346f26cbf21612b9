//! Ranges of numbers, such as "3–5 km".

use super::{Figure, Number, NumberFormat};

impl NumberFormat {
    pub(super) fn range(&self, ends: [Number; 2]) -> String {
        let [start, end] = ends.map(|number| self.figure(number));
        let sign =
            |figure: &Figure| figure.amount.as_ref().map_or(figure.sign, |amount| amount.0.sign);
        if (&start.digits, start.compact, sign(&start)) == (&end.digits, end.compact, sign(&end)) {
            return self.write(&start, true).text();
        }
        let layout = &self.layout;
        let key = |figure: &Figure| (figure.compact, figure.sign, false);
        let affixes = |figure: &Figure| layout.affixes(key(figure));
        let first = affixes(&start);
        let length = first.before.as_str().chars().chain(first.after.as_str().chars()).count();
        // Both ends keep a symbol of one character, as in "$3 – $5".
        let is_shared = length > 1 && first == affixes(&end);
        let [mut both, to] = [&start, &end].map(|figure| match is_shared {
            true => figure.digits.clone(),
            false => layout.surround(&figure.digits, key(figure)),
        });

        let mut dash = layout.range_pattern().replace("{0}", "").replace("{1}", "");
        if !is_shared && length > 0 || self.notation.shows_exponent() {
            let space = |has_one: bool| if has_one { "" } else { " " };
            dash = [space(dash.starts_with(' ')), &dash, space(dash.ends_with(' '))].concat();
        }
        both.push("literal", &dash);
        both.append(&to);
        if is_shared {
            both = layout.surround(&both, key(&start));
        }
        let plural = || self.locale.plural_of_range([self.plural(&start), self.plural(&end)]);
        layout.name(both, plural).text()
    }
}
