//! Remembers how the keys of recent objects are written, since rows repeat them.

use std::cell::RefCell;
use std::rc::Rc;

use rquickjs::Result;

use crate::quote::quote;
use crate::raw::{Key, Raw, RecordShape, Text};

const SLOTS: usize = 64;
/// Objects that are used as maps never repeat their keys. These caps bound what they waste.
const MAX_KEYS: usize = 64;
const MAX_KEY_BYTES: usize = 256;

pub struct Layout {
    pub shape: RecordShape,
    pub members: Vec<Member>,
}

pub struct Member {
    pub key: Key,
    pub name: Raw,
    /// The quoted name and its colon.
    pub label: String,
}

/// Each slot holds the last layout whose shape hashed to it.
pub struct Layouts(RefCell<[Option<Rc<Layout>>; SLOTS]>);

impl Layouts {
    pub fn new() -> Self {
        Self(RefCell::new([const { None }; SLOTS]))
    }

    #[inline]
    pub fn find(&self, object: &Raw) -> Option<Rc<Layout>> {
        let slots = self.0.borrow();
        slots[slot_of(object)].as_ref().filter(|layout| layout.shape.fits(object)).cloned()
    }

    /// `keys` are the object's own.
    pub fn learn(&self, object: &Raw, keys: &[Key]) -> Result<()> {
        if !(1..=MAX_KEYS).contains(&keys.len()) {
            return Ok(());
        }
        let Some(shape) = RecordShape::of(object, keys.len()) else { return Ok(()) };
        let mut members = Vec::with_capacity(keys.len());
        for key in keys {
            let name = key.name()?;
            let label = name.with_text(|text| match text {
                Text::Latin1(bytes) if bytes.len() <= MAX_KEY_BYTES => {
                    let mut label = String::with_capacity(bytes.len() + "\"\":".len());
                    quote(text, &mut label);
                    Some(label + ":")
                }
                _ => None,
            })?;
            let Some(label) = label else { return Ok(()) };
            members.push(Member { key: Key::new(&name)?, name, label });
        }
        self.0.borrow_mut()[slot_of(object)] = Some(Rc::new(Layout { shape, members }));
        Ok(())
    }
}

#[inline]
fn slot_of(object: &Raw) -> usize {
    ((RecordShape::id_of(object) as u32).wrapping_mul(0x9e37_79b1) >> 16) as usize % SLOTS
}
