//! Says what each kind of object becomes in JSON.

use fuelcell_realm::intrinsics::apply;
use fuelcell_realm::{Entries, Kind, context};
use rquickjs::{Object, Result, Value};

use crate::raw::Raw;

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Record,
    List,
    Map,
    Set,
    /// The simpler value inside it, which the built-in of this name gives.
    Inner(&'static str),
    /// Its name and message.
    Error,
    /// Nothing, as it is a function.
    Absent,
    Promise,
    /// Keeps its content where JSON cannot see it, as an iterator or a WeakMap does.
    Opaque,
}

impl Form {
    #[inline]
    pub fn of(object: &Raw) -> Result<Self> {
        match object.class() {
            Kind::Plain => Ok(Self::Record),
            Kind::Array => Ok(Self::List),
            kind => Self::of_rarer(kind, &object.to_value()),
        }
    }

    fn of_rarer(kind: Kind, object: &Value<'_>) -> Result<Self> {
        Ok(match kind {
            _ if object.is_function() => Self::Absent,
            Kind::TypedArray => Self::List,
            Kind::Proxy if apply("isArray", object)? => Self::List,
            Kind::Proxy | Kind::Arguments => Self::Record,
            Kind::Map => Self::Map,
            Kind::Set => Self::Set,
            Kind::Error | Kind::DomException => Self::Error,
            Kind::ArrayBuffer | Kind::SharedArrayBuffer => Self::Inner("bufferBytes"),
            Kind::DataView => Self::Inner("viewBytes"),
            Kind::Number => Self::Inner("numberValue"),
            Kind::String => Self::Inner("stringValue"),
            Kind::Boolean => Self::Inner("booleanValue"),
            Kind::BigInt => Self::Inner("bigIntValue"),
            Kind::RegExp => Self::Inner("regExpText"),
            Kind::Promise => Self::Promise,
            _ => Self::Opaque,
        })
    }
}

pub fn inner(object: &Raw, built_in: &str) -> Result<Raw> {
    Ok(Raw::from(&apply::<Value>(built_in, &object.to_value())?))
}

pub fn name_and_message(error: &Raw) -> Result<Raw> {
    let error = error.to_value().get::<Object>()?;
    let plain = Object::new_proto(context(), None)?;
    for key in ["name", "message"] {
        plain.set(key, error.get::<_, Value>(key)?)?;
    }
    Ok(Raw::from(plain.as_value()))
}

/// The keys and values of a Map or a Set.
pub fn entries(collection: &Raw) -> Result<Vec<(Raw, Raw)>> {
    let pair = |[key, value]: [Value; 2]| (Raw::from(&key), Raw::from(&value));
    Entries::of(&collection.to_value())?.map(|entry| entry.map(pair)).collect()
}
