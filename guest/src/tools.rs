//! The global `tools`, whose members are functions that call one tool each, and namespaces of them.
//!
//! The host knows the names. A namespace is a proxy that asks it for one key at a time, so the cost
//! follows what a script uses. Anything but reading a key first fills the proxy's target with the
//! listed members, and then happens to that ordinary object.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use fuelcell_realm::engine::{own_keys, own_property};
use fuelcell_realm::{context, define, define_function, intrinsics, well_formed};
use javy::quickjs::function::{Opt, Rest, This};
use javy::quickjs::object::{Accessor, Property};
use javy::quickjs::proxy::{Proxy, ProxyHandler};
use javy::quickjs::{Function, IntoJs, Object, Result, Symbol, Value};

use crate::calls;
use crate::wit::{self, MAX_NAME_BYTES, Member};

/// `await` and `JSON.stringify` call what these keys hold, so they never hold a tool.
const HOOKS: &[&str] = &["then", "toJSON"];
/// Keys that every object has. Only a listed tool takes their place, as a host may find any name.
const OBJECT_KEYS: &[&str] = &[
    "__proto__",
    "constructor",
    "hasOwnProperty",
    "isPrototypeOf",
    "propertyIsEnumerable",
    "toLocaleString",
    "toString",
    "valueOf",
];
/// As [`OBJECT_KEYS`], for a namespace that is a tool too.
const FUNCTION_KEYS: &[&str] = &["apply", "bind", "call", "length", "name"];
const FILLING_TRAPS: &[&str] = &[
    "defineProperty",
    "deleteProperty",
    "getOwnPropertyDescriptor",
    "ownKeys",
    "preventExtensions",
    "set",
];

/// The tool and the namespace of a member.
type Meaning = (Option<String>, Option<String>);

thread_local! {
    static SHARED: OnceCell<Shared> = const { OnceCell::new() };
    /// A proxy's handler holds an index into this.
    static NAMESPACES: RefCell<Vec<&'static Namespace>> = const { RefCell::new(Vec::new()) };
    /// Every spelling of a member gives the same object.
    static MEMBERS: RefCell<BTreeMap<Meaning, Value<'static>>> = const { RefCell::new(BTreeMap::new()) };
}

pub fn install() -> Result<()> {
    let shared = Shared::new()?;
    SHARED.with(|cell| drop(cell.set(shared)));
    define(&context().globals(), "tools", Namespace::proxy(None, Object::new(context())?)?)
}

/// The object for a member, if it is one.
fn value_of(Member { tool, namespace }: Member) -> Result<Option<Value<'static>>> {
    let meaning = (tool, namespace);
    if let Some(value) = MEMBERS.with_borrow(|members| members.get(&meaning).cloned()) {
        return Ok(Some(value));
    }
    let value = match (meaning.0.as_deref().map(function).transpose()?, meaning.1.clone()) {
        (None, None) => return Ok(None),
        (Some(function), None) => function.into_value(),
        (Some(function), name) => Namespace::proxy(name, function.into_inner())?,
        (None, name) => Namespace::proxy(name, Object::new(context())?)?,
    };
    MEMBERS.with_borrow_mut(|members| members.insert(meaning, value.clone()));
    Ok(Some(value))
}

fn function(tool: &str) -> Result<Function<'static>> {
    let name = tool.into_js(&context())?;
    let call = move |Opt(args): Opt<Value<'static>>| {
        calls::call_tool(Rest([name.clone()].into_iter().chain(args).collect()))
    };
    Function::new(context(), call)?.with_name(tool)?.with_length(1)
}

struct Namespace {
    /// The namespace's name, which `tools` itself lacks.
    name: Option<String>,
    target: Object<'static>,
    /// The host's answer for each key that it was asked about.
    found: RefCell<BTreeMap<String, Option<Value<'static>>>>,
    /// The listed keys, once they are in the target.
    listed: OnceCell<BTreeSet<String>>,
}

impl Namespace {
    fn proxy(name: Option<String>, target: Object<'static>) -> Result<Value<'static>> {
        let Shared { traps, methods } =
            SHARED.with(|shared| shared.get().cloned()).expect("`install` has run");
        for (symbol, method) in methods {
            target.prop(symbol, Property::from(method).configurable())?;
        }
        let handler = Object::new_proto(context(), Some(&traps))?;
        handler.set("index", NAMESPACES.with_borrow(Vec::len))?;
        let namespace = Self {
            name,
            target: target.clone(),
            found: RefCell::default(),
            listed: OnceCell::new(),
        };
        NAMESPACES.with_borrow_mut(|all| all.push(Box::leak(Box::new(namespace))));
        Ok(Proxy::new(context(), target, ProxyHandler::from_object(handler)?)?.into_value())
    }

    fn of(handler: &Object<'static>) -> Result<&'static Self> {
        let index: usize = handler.get("index")?;
        Ok(NAMESPACES.with_borrow(|all| all[index]))
    }

    /// The member under `key`, unless the target is the one to answer.
    fn member(&self, key: &Value<'static>) -> Result<Option<Value<'static>>> {
        let Some(text) = key.as_string().map(well_formed).transpose()? else { return Ok(None) };
        if OBJECT_KEYS.contains(&&*text)
            || self.target.is_function() && FUNCTION_KEYS.contains(&&*text)
        {
            return self.fill().map(|()| None);
        }
        let is_listed = self.listed.get().is_some_and(|listed| listed.contains(&text));
        if is_listed || own_property(&self.target, key)?.is_some() {
            return Ok(None);
        }
        self.find(&text)
    }

    fn find(&self, key: &str) -> Result<Option<Value<'static>>> {
        if key.len() > MAX_NAME_BYTES || HOOKS.contains(&key) {
            return Ok(None);
        }
        if let Some(answer) = self.found.borrow().get(key) {
            return Ok(answer.clone());
        }
        let answer = value_of(wit::find_tool(self.name.as_deref(), key))?;
        self.found.borrow_mut().insert(key.into(), answer.clone());
        Ok(answer)
    }

    fn fill(&self) -> Result<()> {
        if self.listed.get().is_none() {
            let keys = wit::list_tools(self.name.as_deref());
            for key in &keys {
                if let Some(member) = self.find(key)? {
                    // A function's own `name` or `length` would keep its place in the order.
                    self.target.remove(key)?;
                    let property = Property::from(member).writable().enumerable().configurable();
                    self.target.prop(key, property)?;
                }
            }
            self.listed.get_or_init(|| keys.into_iter().collect());
        }
        Ok(())
    }
}

/// What all namespaces have in common. It is made before the snapshot.
#[derive(Clone)]
struct Shared {
    /// The prototype of the handlers. It has none itself, so no script can add a trap.
    traps: Object<'static>,
    methods: [(Symbol<'static>, Function<'static>); 2],
}

impl Shared {
    fn new() -> Result<Self> {
        type Handler = This<Object<'static>>;
        let ctx = context();
        let traps = Object::new_proto(context(), None)?;
        define_function(&traps, "get", |handler: Handler, target: Object<'static>, key| {
            Namespace::of(&handler)?.member(&key)?.map_or_else(|| target.get(key), Ok)
        })?;
        define_function(&traps, "has", |handler: Handler, target: Object<'static>, key| {
            Result::Ok(
                Namespace::of(&handler)?.member(&key)?.is_some() || target.contains_key(key)?,
            )
        })?;
        // Looking for one of these traps fills the target and finds none, so the engine goes on to
        // the target. That also spares its check of a trap's keys, which takes quadratic time.
        for &trap in FILLING_TRAPS {
            traps.prop(
                trap,
                Accessor::new_get(|handler: Handler| Namespace::of(&handler)?.fill()),
            )?;
        }

        // `console` shows a proxy's target, which listing the keys fills.
        let inspect =
            |This(namespace): This<Object<'static>>| own_keys(&namespace, false).map(|_| namespace);
        // Without this, making text of a namespace would call a tool named `toString`.
        let to_primitive = || "[object Object]";
        let methods = [
            (intrinsics::get(&ctx, "customInspect")?, Function::new(context(), inspect)?),
            (Symbol::to_primitive(context()), Function::new(context(), to_primitive)?),
        ];
        Ok(Self { traps, methods })
    }
}
