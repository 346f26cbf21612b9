//! The codec, with the run's limits applied.

use std::cell::{Cell, RefCell};

use fuelcell_codec::{Raw, ReadError, Reader, Role, WriteError, Writer};
use fuelcell_realm::context;
use javy::quickjs::{Error, Exception, Result, Value};

use crate::halt::halt;
use crate::heap;
use crate::wit::Limit;

thread_local! {
    static READER: RefCell<Reader> = RefCell::new(Reader::new().expect("BigInt is there"));
    static WRITER: Writer = Writer::new().expect("the built-ins are there");
    static MAX_BYTES: Cell<usize> = const { Cell::new(0) };
    /// The share of the memory that may go to texts which are kept only for speed.
    static SPARE_BYTES: Cell<usize> = const { Cell::new(0) };
}

/// Lets the codec take the built-ins that it needs before a script can replace them.
pub fn install() {
    READER.with(|_| WRITER.with(|_| ()));
    fuelcell_codec::on_first_use(|members| with_reader(|reader| reader.read_deferred(members)));
}

pub fn set_limit(max_value_bytes: usize) {
    MAX_BYTES.set(max_value_bytes);
}

pub fn prepare_for(source: String, max_memory_bytes: usize) {
    SPARE_BYTES.set(max_memory_bytes / 16);
    READER.with_borrow_mut(|reader| reader.allow_deferring(source, SPARE_BYTES.get()));
}

pub fn read(json: &str) -> Result<Value<'static>> {
    with_reader(|reader| reader.read(json))
}

pub fn read_lazily(json: String) -> Result<Value<'static>> {
    with_reader(|reader| reader.read_lazily(json))
}

/// `JSON.parse`, or none where that would throw or the text is very deep.
pub fn parse(json: &str) -> Option<Raw> {
    READER.with_borrow_mut(|reader| reader.parse(json)).ok()
}

/// `JSON.stringify`, or none for a value that is more than plain data, or too long to hold twice.
pub fn stringify(value: &Raw) -> Option<String> {
    WRITER.with(|writer| writer.stringify(value, SPARE_BYTES.get()))
}

fn with_reader<T>(
    read: impl FnOnce(&mut Reader) -> std::result::Result<T, ReadError>,
) -> Result<T> {
    let value = heap::without_collection(|| READER.with_borrow_mut(read));
    value.map_err(|error| match error {
        ReadError::TooDeep => halt(Limit::ValueDepth),
        ReadError::Malformed => Exception::throw_syntax(&context(), "the host sent malformed JSON"),
        ReadError::Thrown => Error::Exception,
    })
}

/// The inner error says which part of the value has no JSON form, in words that follow its name.
pub fn write(values: &[Value<'_>], role: Role) -> Result<std::result::Result<String, String>> {
    let error = match WRITER.with(|writer| writer.write(values, role, MAX_BYTES.get())) {
        Ok(json) => return Ok(Ok(json)),
        Err(error) => *error,
    };
    match error {
        WriteError::TooLarge => halt(Limit::ValueSize),
        WriteError::TooDeep => halt(Limit::ValueDepth),
        WriteError::Thrown => Err(Error::Exception),
        WriteError::Invalid { path, what } => {
            Ok(Err(format!("{path} is {what}, which cannot be sent as JSON")))
        }
    }
}
