//! Picks what `Intl` needs from ICU's bundles. The first part of a key names its table, which is
//! the unit that the guest loads.

use std::collections::BTreeMap;

use icu_locale::{LanguageIdentifier, LocaleExpander};

use crate::bundle::{self, Rows};

/// The units that ECMA-402 allows.
const UNITS: &str = "acre bit byte celsius centimeter day degree fahrenheit fluid-ounce foot gallon \
    gigabit gigabyte gram hectare hour inch kilobit kilobyte kilogram kilometer liter megabit \
    megabyte meter microsecond mile mile-scandinavian milliliter millimeter millisecond minute month \
    nanosecond ounce percent petabyte pound second stone terabit terabyte week yard year";
const FIELDS: &str = "era year quarter month week weekday day dayperiod hour minute second zone";
/// The languages that CLDR covers at its modern level. Only these have the names of languages,
/// scripts and regions.
const MODERN: &str = "af ak am ar as az ba be bg bn bs ca chr cs cv cy da de dsb el en es et eu fa fi \
    fil fr ga gd gl gu ha he hi hr hsb ht hu hy id ig is it ja jv ka kk km kn ko kok ky lo lt lv mk \
    ml mn mr ms my nb ne nl nn no or pa pcm pl ps pt qu rm ro root ru sd shn si sk sl so sq sr sv \
    sw ta te th ti tk tr uk ur uz vi yo yue zh zu";

/// The rows of each locale. Those of `root` include what belongs to no locale.
pub fn of(library: &[u8]) -> BTreeMap<String, Rows> {
    let files = bundle::files(library);
    let read = |folder: &str, name: &str| {
        let file = |name| files.get(format!("{folder}{name}.res").as_str());
        let rows = |bundle: &&[u8]| bundle::rows(bundle, file("pool").unwrap_or(bundle));
        file(name).map(rows).unwrap_or_default()
    };
    let listed = |folder| -> Vec<String> {
        let index = read(folder, "res_index").into_keys();
        index.filter_map(|key| Some(key.split_once("Locales/")?.1.into())).collect()
    };

    let currencies = read("curr/", "supplementalData");
    let (mut locales, mut parents) = (BTreeMap::new(), BTreeMap::new());
    for locale in listed("").into_iter().chain(["root".into()]) {
        let mut rows = Rows::new();
        for folder in ["", "curr/", "unit/", "zone/", "lang/", "region/"] {
            for (key, value) in read(folder, &locale) {
                if folder.is_empty() && matches!(key.as_str(), "%%ALIAS" | "%%Parent") {
                    parents.insert(locale.clone(), value.clone());
                }
                add(&locale, &key, value, &mut rows);
            }
        }
        // Some currencies have their own separators in a locale, which ICU then uses for all money.
        let region = locale.rsplit('_').next().unwrap_or_default();
        let all = currencies.get(&format!("CurrencyMap/{region}"));
        let newest = all.and_then(|all| all.split('|').next()).unwrap_or_default();
        let own = ["CVE", "EUR", "TRY"].into_iter().find(|code| newest.contains(code));
        rows.extend(own.map(|code| ("symbol/local".into(), code.into())));
        locales.insert(locale, rows);
    }

    let mut shared = shared_rows(&read);
    let plurals = read("", "plurals").into_keys();
    let plurals = plurals.filter_map(|key| Some(key.strip_prefix("locales/")?.into())).collect();
    let with_lists =
        locales.iter().filter(|(_, rows)| rows.keys().any(|key| key.starts_with("list/")));
    let with_lists: Vec<_> = with_lists.filter_map(|(name, _)| name.split('_').next()).collect();
    for (list, names) in [
        ("locales", listed("")),
        ("listLocales", listed("")),
        ("segmentLocales", listed("")),
        ("sortLocales", listed("coll/")),
        ("pluralLocales", plurals),
    ] {
        // V8 also takes a locale without its script.
        let unscripted = |name: &String| match name.split('_').collect::<Vec<_>>()[..] {
            [language, script, region] if script.len() == 4 => Some(format!("{language}_{region}")),
            _ => None,
        };
        for name in names.iter().filter_map(unscripted).chain(names.iter().cloned()) {
            // V8 leaves out the languages that have no data of their own for a service.
            let language = name.split('_').next().unwrap_or_default();
            let is_listed = match list {
                _ if name == "root" => false,
                "locales" | "listLocales" if name.starts_with("nb_") => false,
                "listLocales" => with_lists.contains(&language) || language == "nb",
                "sortLocales" => !matches!(language, "ars" | "yue") && name != "no_NO",
                _ => true,
            };
            let mut chain = ancestry(&name, &parents, &|name| locales.contains_key(name));
            chain.retain(|name| locales.get(name).is_some_and(|rows| !rows.is_empty()));
            let tag = name.replace('_', "-").replace("VALENCIA", "valencia");
            let region = likely(&name).region.map_or("001".into(), |region| region.to_string());
            let implied = if names.contains(&name) { "" } else { "implied" };
            let row = format!("{tag}|{}|{region}|{implied}", chain.join(" "));
            shared.extend(is_listed.then(|| (format!("{list}/{tag}"), row)));
        }
    }
    locales.get_mut("root").expect("it was read").extend(shared);
    locales
}

/// A locale with the script and the region that it implies.
fn likely(name: &str) -> LanguageIdentifier {
    let mut id = name.replace('_', "-").parse().unwrap_or(LanguageIdentifier::UNKNOWN);
    LocaleExpander::new_extended().maximize(&mut id);
    id
}

type Parents = BTreeMap<String, String>;

/// A locale, and those that it inherits from.
fn ancestry(name: &str, parents: &Parents, exists: &dyn Fn(&str) -> bool) -> Vec<String> {
    let script = |name| likely(name).script;
    let parent = match (parents.get(name), name.rsplit_once('_')) {
        _ if name == "root" => return vec![name.into()],
        (Some(parent), _) => parent.clone(),
        // A region may imply another script than the language's usual one.
        (_, Some((language, region))) if !exists(name) && script(name) != script(language) => {
            match script(name) {
                Some(script) if region.len() < 4 => format!("{language}_{script}_{region}"),
                _ => "root".into(),
            }
        }
        (_, shorter) => shorter.map_or("root", |(start, _)| start).into(),
    };
    [vec![name.into()], ancestry(&parent, parents, exists)].concat()
}

fn add(locale: &str, key: &str, value: String, rows: &mut Rows) {
    if let Some(code) = key.strip_prefix("Currencies/") {
        let columns: Vec<_> = value.split('|').collect();
        rows.insert(format!("currency/{code}"), columns[1].into());
        rows.insert(format!("symbol/{code}"), columns[0].into());
        rows.extend(columns.get(2).map(|own| (format!("symbol/{code}/pattern"), (*own).into())));
    } else if value.starts_with(">/LOCALE/NumberElements/latn") && !key.contains("/latn/") {
        // The guest falls back on Latin digits' patterns anyway.
    } else if let Some(key) = renamed(locale, key) {
        let alias = |target| Some(format!(">{}", renamed(locale, target)?));
        let value = value.strip_prefix(">/LOCALE/").map_or(Some(value.clone()), alias);
        rows.extend(value.map(|value| (key, value)));
    }
}

/// Our key for one of ICU's, unless we have no use for it.
fn renamed(locale: &str, key: &str) -> Option<String> {
    let has = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    let language = locale.split('_').next()?;
    let path: Vec<_> = key.split('/').collect();
    let under = |table: &str, skipped: usize| Some([&[table], &path[skipped..]].concat().join("/"));
    match path[..] {
        ["Currencies%narrow", code] => Some(format!("symbol/{code}/narrow")),
        ["calendar", "gregorian", "DateTimePatterns%atTime"] => under("gregorian", 2),
        ["calendar", _, "DateTimePatterns%atTime"] => under("calendar", 1),
        ["Languages" | "Languages%short", code] if !has_name(code) && language != "en" => None,
        ["Languages" | "Languages%short" | "Scripts" | "Scripts%short" | "Variants", _]
        | ["localeDisplayPattern", _]
        | ["Types", "calendar", _] => under("language", 0).filter(|_| has(MODERN, language)),
        ["Countries" | "Countries%short", _] => {
            under("region", 0).filter(|_| has(MODERN, language))
        }
        _ if key.contains('%') => None,

        ["NumberElements", "minimalPairs", ..] | [.., "scientificFormat"] => None,
        ["NumberElements", _, "miscPatterns", kind] if kind != "range" => None,
        ["NumberElements", ..] => under("number", 1),
        ["CurrencyPlurals", ..] => under("currency", 1),
        ["CurrencyUnitPatterns", _] => under("currency/pattern", 1),
        [width @ ("units" | "unitsShort" | "unitsNarrow"), ref rest @ ..] => {
            let width = if width == "units" { "long".into() } else { width[5..].to_lowercase() };
            match rest {
                [] => Some(format!("unit/{width}")),
                ["compound", "per"] => Some(format!("unit/{width}/per")),
                [_, _, "dnam" | "gender"] => None,
                [_, unit, _] if unit.split("-per-").all(|unit| has(UNITS, unit)) => {
                    under(&format!("unit/{width}"), 2)
                }
                _ => None,
            }
        }

        ["calendar", "default"] => under("gregorian", 1),
        ["calendar", _, "quarters" | "DateTimeSkeletons", ..]
        | ["calendar", _, "NoonMarker" | "NoonMarkerNarrow"]
        | ["calendar", _, "dayPeriod", "stand-alone", ..]
        | ["calendar", _, "dayNames", _, "short"] => None,
        ["calendar", _, "cyclicNameSets", set, ..] if set != "years" => None,
        ["calendar", _, "availableFormats", fields, ..] if fields.contains(['Q', 'w', 'W']) => None,
        // Meiji is the first of the modern eras.
        ["calendar", "japanese", "eras", _, era] if era.parse::<u8>().ok()? < 232 => None,
        ["calendar", "gregorian", ..] => under("gregorian", 2),
        ["calendar", ..] => under("calendar", 1),
        ["fields", field, ..] if has(FIELDS, field.split('-').next()?) => under("fields", 1),
        ["listPattern", ..] => under("list", 1),
        ["zoneStrings", _, "ec"] if !matches!(language, "en" | "root") => None,
        ["zoneStrings", _, _] => under("zone", 1),
        ["zoneStrings", _] => under("gregorian", 0),
        _ => None,
    }
}

/// Whether a language is named in every modern locale, and not in English alone.
fn has_name(code: &str) -> bool {
    let language = code.split('_').next().unwrap_or(code);
    language.len() == 2 || MODERN.split(' ').chain(["und", "ckb"]).any(|known| known == language)
}

fn shared_rows(read: &dyn Fn(&str, &str) -> Rows) -> Rows {
    let mut shared = Rows::new();
    let general = ["supplementalData", "numberingSystems", "metaZones"];
    let rules = ["dayPeriods", "plurals", "pluralRanges"];
    let sources = general.into_iter().chain(rules).map(|name| ("", name));
    for (folder, name) in sources.chain([("curr/", "supplementalData")]) {
        for (key, mut value) in read(folder, name) {
            let key = match (name, &key.split('/').collect::<Vec<_>>()[..]) {
                (_, ["timeData", place, "preferred"]) => format!("gregorian/hour/{place}"),
                (_, ["calendarPreferenceData", region]) => format!("places/calendars/{region}"),
                (_, ["weekData", region]) => format!("places/week/{region}"),
                (_, ["CurrencyMeta", code]) => format!("symbol/{code}/digits"),
                (_, ["mapTimezones", metazone, region]) => format!("metazones/{metazone}/{region}"),
                // The other systems are rules, and not sets of digits.
                (_, ["numberingSystems", system, "desc"])
                    if !value.contains('%') && value.chars().count() == 10 =>
                {
                    value = format!("{system}|{value}");
                    format!("number/digits/{system}")
                }
                ("plurals", ["locales", locale]) => format!("plurals/cardinal/{locale}"),
                ("plurals", ["locales_ordinals", locale]) => format!("plurals/ordinal/{locale}"),
                (_, ["locales" | "rules", ..]) if rules.contains(&name) => format!("{name}/{key}"),
                _ => continue,
            };
            // Examples follow a plural rule.
            shared.insert(key, value.split('@').next().unwrap_or_default().trim().into());
        }
    }
    shared.extend(zone_rows(read));
    shared
}

/// Each name of a zone gives CLDR's name for it, its region, the key of its names, whether it goes by
/// the name of the region, and its metazones.
fn zone_rows(read: &dyn Fn(&str, &str) -> Rows) -> Rows {
    let [zones, types, meta] = ["zoneinfo64", "timezoneTypes", "metaZones"].map(|it| read("", it));
    let [names, links, regions] =
        ["Names", "Zones", "Regions"].map(|key| zones[key].split('|').collect::<Vec<_>>());
    let canonical = |name: &str| {
        let row = |table| types.get(&format!("{table}/timezone/{}", name.replace('/', ":")));
        row("typeAlias").cloned().or(row("typeMap").map(|_| name.into()))
    };
    let id = |at: usize| {
        canonical(names[at]).or_else(|| canonical(names[links[at].parse::<usize>().ok()?]))
    };
    let region =
        |id: &str| names.iter().position(|name| *name == id).map_or("001", |at| regions[at]);
    let zones = (0..names.len()).filter_map(|at| id(at).map(|id| (names[at], region(&id), id)));
    let zones: Vec<_> = zones.collect();
    let row = |(name, region, id): &(&str, &str, String)| {
        let is_alone = zones.iter().all(|other| other.1 != *region || other.2 == *id);
        let is_main = is_alone || meta.get(&format!("primaryZones/{region}")) == Some(id);
        let (key, main) = (id.replace('/', ":"), if is_main { "main" } else { "" });
        let periods = meta.get(&format!("metazoneInfo/{key}")).map_or("", String::as_str);
        (format!("zones/{}", name.to_lowercase()), format!("{id}|{region}|{key}|{main}|{periods}"))
    };
    zones.iter().map(row).collect()
}
