//! Scripts that nest in every way, at any depth.

/// A start, an opening to repeat, a middle and a closing to repeat.
pub struct Nesting([String; 4]);

pub fn all() -> impl Iterator<Item = (&'static str, Nesting)> {
    include_str!("nestings.txt").lines().filter(|line| !line.starts_with('#')).map(|line| {
        let mut parts = line.split('|').map(|part| part.trim().replace("\\n", "\n"));
        (line, Nesting(std::array::from_fn(|_| parts.next().expect("four parts"))))
    })
}

impl Nesting {
    pub fn script(&self, depth: usize) -> String {
        let [start, opening, middle, closing] = &self.0;
        format!("{start}{}{middle}{}", opening.repeat(depth), closing.repeat(depth))
    }

    /// The greatest depth that fits in `bytes`.
    pub fn depth_in(&self, bytes: usize) -> usize {
        (bytes - self.script(0).len()) / (self.0[1].len() + self.0[3].len())
    }
}
