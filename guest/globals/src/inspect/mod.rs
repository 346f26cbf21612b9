//! Shows any value as Node's `util.inspect` does, but for the stack frames of errors.

mod contents;
mod heading;
mod layout;
mod primitive;

use fuelcell_realm::{Kind, engine, intrinsics, text_of, well_formed};
use heading::Heading;
pub(crate) use layout::{indent_rest, width};
pub(crate) use primitive::bytes as show_bytes;
use rquickjs::function::{Opt, This};
use rquickjs::{Function, Object, Result, Value};

/// The depth that `depth: null` stands for.
const MAX_DEPTH: i32 = 100;

/// Shows a value as `console.log` does. This can run the script's code, such as a getter of
/// `Symbol.toStringTag`, which may throw.
pub fn show(value: &Value<'_>) -> Result<String> {
    value.as_string().map_or_else(|| inspect(value), well_formed)
}

/// As [`show`], with a string in quotes.
pub(crate) fn inspect(value: &Value<'_>) -> Result<String> {
    Options::default().inspect(value)
}

#[derive(Clone, Copy)]
pub(crate) struct Options {
    /// How many levels below the value are opened. At -1 not even the value is.
    pub depth: i32,
    pub max_items: usize,
    pub line_width: usize,
    /// Whether properties that are not enumerable are shown.
    pub show_hidden: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { depth: 2, max_items: 100, line_width: 80, show_hidden: false }
    }
}

impl Options {
    /// Reads the options that a script passes. Null lifts a limit.
    pub(crate) fn read(given: Option<&Value<'_>>) -> Result<Self> {
        let defaults = Self::default();
        let Some(given) = given.and_then(Value::as_object) else { return Ok(defaults) };
        let limit = |name| {
            let value: Value = given.get(name)?;
            Result::Ok(if value.is_null() { Some(f64::INFINITY) } else { value.as_number() })
        };
        Ok(Self {
            depth: limit("depth")?
                .map_or(defaults.depth, |depth| (depth as i32).clamp(-1, MAX_DEPTH)),
            max_items: limit("maxArrayLength")?.map_or(defaults.max_items, |count| count as usize),
            line_width: limit("breakLength")?.map_or(defaults.line_width, |width| width as usize),
            show_hidden: given.get::<_, Value>("showHidden")?.as_bool() == Some(true),
        })
    }

    pub(crate) fn inspect(self, value: &Value<'_>) -> Result<String> {
        Inspector {
            options: self,
            path: Vec::new(),
            cyclic: Vec::new(),
            last_opened: 0,
            errors_shown: 0,
        }
        .value(value, 0)
    }
}

struct Inspector<'js> {
    options: Options,
    /// The objects being shown, outermost first.
    path: Vec<Object<'js>>,
    /// The objects that turned out to contain themselves, in the order of their numbers.
    cyclic: Vec<Object<'js>>,
    /// The level of the object that was opened last.
    last_opened: usize,
    errors_shown: usize,
}

impl<'js> Inspector<'js> {
    /// `indent` is the margin of the line on which the value starts.
    fn value(&mut self, value: &Value<'js>, indent: usize) -> Result<String> {
        let mut value = value.clone();
        loop {
            let Some(mut object) = value.as_object().cloned() else {
                return primitive::show(&value, indent, self.options.line_width);
            };
            while object.is_proxy() {
                let Some(target) = engine::proxy_target(&object) else {
                    return Ok("<Revoked Proxy>".into());
                };
                object = target;
            }
            match self.custom_form(&object, &value)? {
                None => return self.object(&object, indent),
                Some(form) if form.is_object() => value = form,
                Some(form) => return Ok(indent_rest(&text_of(&form)?, indent)),
            }
        }
    }

    fn depth_left(&self) -> i32 {
        self.options.depth - self.path.len() as i32
    }

    /// What the object's `nodejs.util.inspect.custom` method wants shown in its place.
    fn custom_form(
        &self,
        object: &Object<'js>,
        receiver: &Value<'js>,
    ) -> Result<Option<Value<'js>>> {
        let ctx = object.ctx();
        let method: Value = object.get(intrinsics::get::<Value>(ctx, "customInspect")?)?;
        let Some(method) = method.as_function() else { return Ok(None) };
        if heading::owning_class(object)?.is_some() {
            return Ok(None);
        }
        let options = Object::new(ctx.clone())?;
        options.set("depth", self.depth_left())?;
        let inspect =
            Function::new(ctx.clone(), |value: Value<'js>, Opt(options): Opt<Value<'js>>| {
                Options::read(options.as_ref())?.inspect(&value)
            })?;
        let form: Value = method.call((This(receiver), self.depth_left(), options, inspect))?;
        Ok((form != *receiver).then_some(form))
    }

    fn object(&mut self, object: &Object<'js>, indent: usize) -> Result<String> {
        if self.path.contains(object) {
            if !self.cyclic.contains(object) {
                self.cyclic.push(object.clone());
            }
            return Ok(format!("[Circular *{}]", self.cycle_number(object).unwrap_or_default()));
        }

        let kind = Kind::of(object);
        let mut keys = self.keys(object, kind)?;
        let mut heading = Heading::of(object, kind, &mut keys.named, indent)?;
        let errors_before = self.errors_shown;
        if keys.named.is_empty() && !heading.has_contents {
            self.errors_shown += usize::from(heading.is_error);
            return Ok(heading.alone());
        }
        if self.depth_left() < 0 {
            return Ok(heading.collapsed);
        }
        self.errors_shown += usize::from(heading.is_error);

        let level = self.path.len();
        self.last_opened = level;
        self.path.push(object.clone());
        let mut entries = self.contents(object, kind, &keys, indent + 2)?;
        for key in &keys.named {
            entries.push(self.property(object, key, indent + 2)?);
        }
        self.path.pop();

        if let Some(number) = self.cycle_number(object) {
            heading.label = format!("<ref *{number}> {}", heading.label).trim_end().into();
        }
        // In Node the frames of an error break up every object around it. We keep that layout.
        let holds_error = self.errors_shown > errors_before;
        let Heading { label, opening, .. } = &heading;
        let block = layout::Block {
            label,
            opening,
            closing: heading.closing(),
            indent,
            options: self.options,
        };
        if !holds_error && heading.is_list && entries.len() > 6 {
            let numeric = contents::all_numeric(object, entries.len())?;
            if let Some(rows) = block.columns(&entries, numeric) {
                return Ok(block.on_many_lines(&rows));
            }
        }
        // Only the innermost three levels may share a line.
        let may_join = !holds_error && self.last_opened < level + 3;
        Ok(may_join
            .then(|| block.on_one_line(&entries))
            .flatten()
            .unwrap_or_else(|| block.on_many_lines(&entries)))
    }

    fn cycle_number(&self, object: &Object<'js>) -> Option<usize> {
        self.cyclic.iter().position(|cyclic| cyclic == object).map(|index| index + 1)
    }
}
