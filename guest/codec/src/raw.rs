//! A thin owning wrapper over engine values.
//!
//! rquickjs counts a reference to the context in every value, which costs more than reading most
//! JSON values does. A guest has one context that is never freed, so these types need none.
//!
//! Every `unsafe` block relies on that context being alive and on `Raw` owning one reference.

use std::cell::Cell;
use std::ffi::c_void;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::Range;
use std::ptr::{self, NonNull};
use std::slice;

use fuelcell_realm::{Kind as Class, context, raw_context as ctx};
use rquickjs::qjs::{self, JSAtom, JSContext, JSValue};
use rquickjs::{Error, Exception, Result, Value};

// Added by `patches/`.
unsafe extern "C" {
    fn JS_DupShape(object: JSValue, count: i32) -> Option<NonNull<c_void>>;
    fn JS_GetShape(ctx: *mut JSContext, keys: *const ShapeKey, count: i32) -> NonNull<c_void>;
    static mut js_read_members: Option<unsafe extern "C" fn(*mut Raw, i32) -> bool>;
    fn JS_NewObjectWithShape(
        ctx: *mut JSContext,
        shape: NonNull<c_void>,
        values: *const JSValue,
    ) -> JSValue;
    fn JS_FreeShape(ctx: *mut JSContext, shape: NonNull<c_void>);
    fn JS_IsRecord(ctx: *mut JSContext, object: JSValue) -> bool;
    fn JS_GetSlots(object: JSValue, values: &mut *const JSValue) -> NonNull<c_void>;
    fn JS_IsPlainData(ctx: *mut JSContext, object: JSValue) -> bool;
    fn JS_NewStringLatin1(ctx: *mut JSContext, len: i32, bytes: &mut *mut u8) -> JSValue;
    fn JS_SubString(ctx: *mut JSContext, string: JSValue, start: i32, end: i32) -> JSValue;
    fn JS_FindString(string: JSValue, part: JSValue, from: i32) -> i32;
    fn JS_GetStringData(string: JSValue, len: &mut u32, is_wide: &mut bool) -> *const c_void;
}

type ReadMembers = fn(&mut [Raw]) -> Result<()>;

/// Has the engine call `read` with an object's deferred members, when a script first needs one.
pub fn on_first_use(read: ReadMembers) {
    thread_local! {
        static READ: Cell<ReadMembers> = const { Cell::new(|_| Ok(())) };
    }
    unsafe extern "C" fn read_members(members: *mut Raw, count: i32) -> bool {
        // SAFETY: The engine lends `count` values, which `Raw` wraps transparently.
        let members = unsafe { slice::from_raw_parts_mut(members, count as usize) };
        READ.get()(members).inspect_err(|_| members.fill(Raw::NULL)).is_ok()
    }
    READ.set(read);
    // SAFETY: The engine runs on this thread alone.
    unsafe { js_read_members = Some(read_members) };
}

/// One reference to a value.
#[repr(transparent)]
pub struct Raw(pub(crate) JSValue, PhantomData<*mut ()>);

pub enum Kind {
    /// `undefined` or a symbol.
    Absent,
    Null,
    Bool(bool),
    Int(i32),
    Float(f64),
    BigInt,
    String,
    Object,
}

pub enum Text<'a> {
    Latin1(&'a [u8]),
    Utf16(&'a [u16]),
}

impl Text<'_> {
    pub fn len(&self) -> usize {
        match self {
            Self::Latin1(bytes) => bytes.len(),
            Self::Utf16(units) => units.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

impl Raw {
    pub const NULL: Self = Self(qjs::JS_NULL, PhantomData);
    pub const TRUE: Self = Self(qjs::JS_TRUE, PhantomData);
    pub const FALSE: Self = Self(qjs::JS_FALSE, PhantomData);

    #[inline]
    fn own(value: JSValue) -> Result<Self> {
        // SAFETY: This only reads the tag.
        if unsafe { qjs::JS_IsException(value) } {
            Err(Error::Exception)
        } else {
            Ok(Self(value, PhantomData))
        }
    }

    #[inline]
    pub fn int(number: i32) -> Self {
        Self(qjs::JS_MKVAL(qjs::JS_TAG_INT, number), PhantomData)
    }

    pub fn number(number: f64) -> Self {
        let whole = number as i32;
        if f64::from(whole).to_bits() == number.to_bits() {
            Self::int(whole)
        } else {
            Self(qjs::__JS_NewFloat64(number), PhantomData)
        }
    }

    #[inline]
    pub fn latin1(bytes: &[u8]) -> Result<Self> {
        Self::latin1_with(bytes.len(), |to| to.copy_from_slice(bytes))
    }

    /// A string whose bytes `write` sets.
    #[inline]
    pub fn latin1_with(len: usize, write: impl FnOnce(&mut [u8])) -> Result<Self> {
        if len >= 1 << 30 {
            return Err(Exception::throw_range(&context(), "invalid string length"));
        }
        let mut bytes = ptr::null_mut();
        // SAFETY: The length is within the engine's cap, and nothing else has the new string yet.
        unsafe {
            let string = JS_NewStringLatin1(ctx(), len as i32, &mut bytes);
            write(slice::from_raw_parts_mut(bytes, len));
            Self::own(string)
        }
    }

    pub fn utf16(units: &[u16]) -> Result<Self> {
        // SAFETY: The engine copies `units`.
        Self::own(unsafe { qjs::JS_NewStringUTF16(ctx(), units.as_ptr(), units.len() as _) })
    }

    pub fn utf8(bytes: &[u8]) -> Result<Self> {
        // SAFETY: The engine copies `bytes`.
        Self::own(unsafe { qjs::JS_NewStringLen(ctx(), bytes.as_ptr().cast(), bytes.len() as _) })
    }

    /// Stands for a member at `offset` in the text numbered `text`, in a shape that says so. The
    /// engine takes its halves for two pointers, and here it is no more than a number.
    #[inline]
    pub fn deferred(text: usize, offset: usize) -> Self {
        let halves = (offset as u64) << 32 | (text as u64) << 3 | 4;
        // SAFETY: A value is at least as large. Offsets are too small to be a tag with a reference.
        unsafe {
            let mut value = qjs::JS_NULL;
            (&raw mut value).cast::<u64>().write(halves);
            Self(value, PhantomData)
        }
    }

    /// The text and offset that were given to [`Self::deferred`].
    #[inline]
    pub fn place(&self) -> (usize, usize) {
        // SAFETY: A value is at least as large.
        let halves = unsafe { (&raw const self.0).cast::<u64>().read() };
        (halves as u32 as usize >> 3, (halves >> 32) as usize)
    }

    /// Moves `stack[from..]` into a new array.
    #[inline]
    pub fn array(stack: &mut Vec<Self>, from: usize) -> Result<Self> {
        let items = &stack[from..];
        // SAFETY: The engine takes over the items' references, so the stack forgets them.
        Self::own(unsafe {
            let array = qjs::JS_NewArrayFrom(ctx(), items.len() as i32, items.as_ptr().cast());
            stack.set_len(from);
            array
        })
    }

    /// Defines a data property, even one called `__proto__`.
    pub fn define(&self, key: &Key, value: Self) -> Result<()> {
        let value = ManuallyDrop::new(value).0;
        let flags = qjs::JS_PROP_C_W_E as i32;
        // SAFETY: The engine takes over `value`.
        let status = unsafe { qjs::JS_DefinePropertyValue(ctx(), self.0, key.0, value, flags) };
        if status < 0 { Err(Error::Exception) } else { Ok(()) }
    }

    #[inline]
    pub fn get(&self, key: &Key) -> Result<Self> {
        // SAFETY: See the module's note.
        Self::own(unsafe { qjs::JS_GetProperty(ctx(), self.0, key.0) })
    }

    #[inline]
    pub fn at(&self, index: u32) -> Result<Self> {
        // SAFETY: See the module's note.
        Self::own(unsafe { qjs::JS_GetPropertyUint32(ctx(), self.0, index) })
    }

    pub fn length(&self) -> Result<u32> {
        let mut length = 0;
        // SAFETY: See the module's note.
        let status = unsafe { qjs::JS_GetLength(ctx(), self.0, &mut length) };
        if status < 0 { Err(Error::Exception) } else { Ok(length.try_into().unwrap_or(u32::MAX)) }
    }

    /// The keys that `Object.keys` would give.
    pub fn own_keys(&self) -> Result<Vec<Key>> {
        assert!(matches!(self.kind(), Kind::Object));
        let flags = (qjs::JS_GPN_STRING_MASK | qjs::JS_GPN_ENUM_ONLY) as i32;
        let (mut table, mut count) = (ptr::null_mut(), 0);
        // SAFETY: On success `table` holds `count` owned atoms. They move to `keys`, so only the
        // table itself is freed.
        unsafe {
            if qjs::JS_GetOwnPropertyNames(ctx(), &mut table, &mut count, self.0, flags) < 0 {
                return Err(Error::Exception);
            }
            let keys =
                (0..count as usize).map(|i| Key((*table.add(i)).atom, PhantomData)).collect();
            qjs::js_free(ctx(), table.cast());
            Ok(keys)
        }
    }

    #[inline]
    pub fn kind(&self) -> Kind {
        // SAFETY: Each payload is read under its own tag.
        unsafe {
            match qjs::JS_VALUE_GET_NORM_TAG(self.0) {
                qjs::JS_TAG_OBJECT => Kind::Object,
                qjs::JS_TAG_STRING | qjs::JS_TAG_STRING_ROPE => Kind::String,
                qjs::JS_TAG_INT => Kind::Int(qjs::JS_VALUE_GET_INT(self.0)),
                qjs::JS_TAG_FLOAT64 => Kind::Float(qjs::JS_VALUE_GET_FLOAT64(self.0)),
                qjs::JS_TAG_BOOL => Kind::Bool(qjs::JS_VALUE_GET_BOOL(self.0)),
                qjs::JS_TAG_NULL => Kind::Null,
                qjs::JS_TAG_BIG_INT | qjs::JS_TAG_SHORT_BIG_INT => Kind::BigInt,
                _ => Kind::Absent,
            }
        }
    }

    /// What an object is inside, which no script can change.
    #[inline]
    pub fn class(&self) -> Class {
        // SAFETY: This only reads the value.
        Class::of_class(unsafe { qjs::JS_GetClassID(self.0) } as usize)
    }

    /// The same for two references to one object.
    #[inline]
    pub fn identity(&self) -> usize {
        // SAFETY: The pointer is never followed.
        unsafe { qjs::JS_VALUE_GET_PTR(self.0) as usize }
    }

    pub fn is_plain_data(&self) -> bool {
        // SAFETY: It is an object.
        matches!(self.kind(), Kind::Object) && unsafe { JS_IsPlainData(ctx(), self.0) }
    }

    /// The characters of a string, unless it is a rope.
    #[inline]
    pub fn text(&self) -> Option<Text<'_>> {
        let (mut len, mut is_wide) = (0, false);
        // SAFETY: The tag says that it is a flat string, and `self` keeps the characters alive.
        unsafe {
            let is_flat = qjs::JS_VALUE_GET_TAG(self.0) == qjs::JS_TAG_STRING;
            let data = is_flat.then(|| JS_GetStringData(self.0, &mut len, &mut is_wide))?;
            Some(if is_wide {
                Text::Utf16(slice::from_raw_parts(data.cast(), len as usize))
            } else {
                Text::Latin1(slice::from_raw_parts(data.cast(), len as usize))
            })
        }
    }

    /// A part of a string that has [`Self::text`].
    #[inline]
    pub fn substring(&self, range: Range<usize>) -> Self {
        assert!(self.text().is_some_and(|text| range.end <= text.len()));
        // SAFETY: The part lies in a flat string, and the guest's allocator never fails.
        Self(
            unsafe { JS_SubString(ctx(), self.0, range.start as i32, range.end as i32) },
            PhantomData,
        )
    }

    /// Where `part` next starts, if both are strings that have [`Self::text`].
    #[inline]
    pub fn find(&self, part: &Self, from: usize) -> Option<usize> {
        let is_valid = from <= self.text()?.len() && part.text().is_some();
        // SAFETY: Both are flat strings, and the search starts within the first.
        is_valid.then(|| unsafe { JS_FindString(self.0, part.0, from as i32) })?.try_into().ok()
    }

    /// Lends the characters of `String(self)`.
    #[inline]
    pub fn with_text<T>(&self, read: impl FnOnce(Text<'_>) -> T) -> Result<T> {
        let string = match self.text() {
            Some(_) => self.clone(),
            // SAFETY: See the module's note.
            None => Self::own(unsafe { qjs::JS_ToString(ctx(), self.0) })?,
        };
        Ok(read(string.text().expect("the engine's conversion never gives a rope")))
    }

    /// `String(self)`, with U+FFFD in place of each lone surrogate.
    pub fn to_text(&self) -> Result<String> {
        self.with_text(|text| match text {
            Text::Latin1(bytes) => bytes.iter().copied().map(char::from).collect(),
            Text::Utf16(units) => String::from_utf16_lossy(units),
        })
    }

    pub fn to_value(&self) -> Value<'static> {
        // SAFETY: The new reference moves into the result.
        unsafe { Value::from_raw(context(), ManuallyDrop::new(self.clone()).0) }
    }

    /// The count of references, which lies just before every value that has one.
    #[inline]
    fn references(&self) -> Option<*mut i32> {
        // SAFETY: The pointer is read only where the tag says that there is one, and
        // `patches/embedding/rust-access.h` asserts where the count is.
        unsafe {
            qjs::JS_VALUE_HAS_REF_COUNT(self.0)
                .then(|| qjs::JS_VALUE_GET_PTR(self.0).cast::<i32>().sub(1))
        }
    }
}

impl From<&Value<'_>> for Raw {
    fn from(value: &Value<'_>) -> Self {
        assert_eq!(value.ctx().as_raw().as_ptr(), ctx(), "the value is of the adopted context");
        Self::clone(&ManuallyDrop::new(Self(value.as_raw(), PhantomData)))
    }
}

impl Clone for Raw {
    #[inline]
    fn clone(&self) -> Self {
        if let Some(references) = self.references() {
            // SAFETY: This is all that `JS_DupValue` does, without the call.
            unsafe { *references += 1 };
        }
        Self(self.0, PhantomData)
    }
}

impl Drop for Raw {
    #[inline]
    fn drop(&mut self) {
        let Some(references) = self.references() else { return };
        // SAFETY: This gives up our one reference. Only the last needs the engine.
        unsafe { if *references > 1 { *references -= 1 } else { qjs::JS_FreeValue(ctx(), self.0) } }
    }
}

/// An interned property name.
#[derive(PartialEq)]
pub struct Key(JSAtom, PhantomData<*mut ()>);

impl Key {
    pub fn new(name: &Raw) -> Result<Self> {
        // SAFETY: See the module's note.
        match unsafe { qjs::JS_ValueToAtom(ctx(), name.0) } {
            0 => Err(Error::Exception),
            atom => Ok(Self(atom, PhantomData)),
        }
    }

    pub fn number(&self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub fn name(&self) -> Result<Raw> {
        // SAFETY: See the module's note.
        Raw::own(unsafe { qjs::JS_AtomToString(ctx(), self.0) })
    }
}

impl Drop for Key {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: This gives up our one reference.
        unsafe { qjs::JS_FreeAtom(ctx(), self.0) }
    }
}

/// The keys of a plain object, in order. It is never freed, and the engine never changes a shape
/// that is shared.
#[derive(Clone, Copy)]
pub struct Shape {
    shape: NonNull<c_void>,
    len: usize,
}

#[repr(C)]
struct ShapeKey(JSAtom, bool);

impl Shape {
    /// The keys must all differ. Each comes with whether its value is [`Raw::deferred`].
    pub fn new<'a>(keys: impl Iterator<Item = (&'a Key, bool)>) -> Self {
        let keys: Vec<_> = keys.map(|(key, is_deferred)| ShapeKey(key.0, is_deferred)).collect();
        // SAFETY: The engine only reads `keys`.
        let shape = unsafe { JS_GetShape(ctx(), keys.as_ptr(), keys.len() as i32) };
        Self { shape, len: keys.len() }
    }

    /// Moves one value for each key from the top of `stack` into a new object.
    #[inline]
    pub fn fill(self, stack: &mut Vec<Raw>) -> Result<Raw> {
        let from = stack.len().checked_sub(self.len).expect("a value for each key");
        // SAFETY: The engine takes over `len` references, so the stack forgets them.
        Raw::own(unsafe {
            let object = JS_NewObjectWithShape(ctx(), self.shape, stack.as_ptr().add(from).cast());
            stack.set_len(from);
            object
        })
    }
}

/// The shape of an object whose properties are all ordinary entries. While this reference lives,
/// an object whose keys change gets another shape.
pub struct RecordShape {
    shape: NonNull<c_void>,
    len: usize,
}

impl RecordShape {
    /// `len` is the number of the object's keys.
    pub fn of(object: &Raw, len: usize) -> Option<Self> {
        assert!(matches!(object.kind(), Kind::Object));
        // SAFETY: It is an object.
        unsafe { JS_IsRecord(ctx(), object.0).then(|| JS_DupShape(object.0, len as i32)) }?
            .map(|shape| Self { shape, len })
    }

    /// The same for objects that share a shape.
    #[inline]
    pub fn id_of(object: &Raw) -> usize {
        Self::slots(object).0.addr().get()
    }

    #[inline]
    pub fn fits(&self, object: &Raw) -> bool {
        Self::slots(object).0 == self.shape
    }

    /// The value of the key at `index`, if the object still has this shape.
    #[inline]
    pub fn value(&self, object: &Raw, index: usize) -> Option<Raw> {
        let (shape, values) = Self::slots(object);
        // SAFETY: An object of this shape has `len` values, and `Raw` is a transparent wrapper.
        (shape == self.shape && index < self.len)
            .then(|| unsafe { (*values.add(index).cast::<Raw>()).clone() })
    }

    #[inline]
    fn slots(object: &Raw) -> (NonNull<c_void>, *const JSValue) {
        assert!(matches!(object.kind(), Kind::Object));
        let mut values = ptr::null();
        // SAFETY: It is an object.
        (unsafe { JS_GetSlots(object.0, &mut values) }, values)
    }
}

impl Drop for RecordShape {
    fn drop(&mut self) {
        // SAFETY: This gives up our one reference.
        unsafe { JS_FreeShape(ctx(), self.shape) }
    }
}
