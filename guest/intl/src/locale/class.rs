//! `Intl.Locale`.

use icu_locale::extensions::unicode::Key;
use icu_locale::subtags::language;
use icu_locale::{LanguageIdentifier, LocaleDirectionality};
use rquickjs::{Object, Value};

use super::{Expander, Locale, Tag, Week, keyword, parse, region, usual_hour_cycle};
use crate::call::{Call, put, to_text};
use crate::collator::{CASE_ORDERS, collations};
use crate::data::Data;
use crate::date::{HOUR_CYCLES, calendar_id, zones_where};
use crate::error::{Result, bail, quoted, refuse};
use crate::options::Options;
use crate::service::{self, Class, Method};

const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

pub(crate) struct LocaleObject(Tag);

impl Class for LocaleObject {
    const NAME: &str = "Locale";
    const METHODS: &[(&str, Method<Self>)] = &[
        ("toString", |this, call| call.reply(this.0.to_string())),
        ("maximize", |this, call| this.changed(call, maximize)),
        ("minimize", |this, call| this.changed(call, minimize)),
        ("getCalendars", Self::calendars),
        ("getCollations", Self::collations),
        ("getHourCycles", Self::hour_cycles),
        ("getNumberingSystems", Self::numbering_systems),
        ("getTextInfo", Self::text_info),
        ("getTimeZones", Self::time_zones),
        ("getWeekInfo", Self::week_info),
    ];
    const GETTERS: &[(&str, Method<Self>)] = &[
        ("baseName", |this, call| call.reply(this.0.id.to_string())),
        ("language", |this, call| call.reply(this.0.id.language.as_str())),
        ("script", |this, call| call.reply(this.0.id.script.map(|it| it.to_string()))),
        ("region", |this, call| call.reply(this.0.id.region.map(|it| it.to_string()))),
        ("calendar", |this, call| call.reply(this.keyword("ca"))),
        ("caseFirst", |this, call| call.reply(this.keyword("kf"))),
        ("collation", |this, call| call.reply(this.keyword("co"))),
        ("firstDayOfWeek", |this, call| call.reply(this.keyword("fw"))),
        ("hourCycle", |this, call| call.reply(this.keyword("hc"))),
        ("numberingSystem", |this, call| call.reply(this.keyword("nu"))),
        ("numeric", |this, call| call.reply(this.keyword("kn").is_some_and(|it| it.is_empty()))),
        ("calendars", Self::calendars),
        ("collations", Self::collations),
        ("hourCycles", Self::hour_cycles),
        ("numberingSystems", Self::numbering_systems),
        ("textInfo", Self::text_info),
        ("timeZones", Self::time_zones),
        ("weekInfo", Self::week_info),
    ];

    fn construct(call: &Call<'_, '_>) -> Result<Self> {
        if !call.arg(0).is_string() && !call.arg(0).is_object() {
            bail!(Type, "Intl.Locale needs a tag such as \"en-US\"");
        }
        let mut tag = parse(&to_text(call.arg(0))?)?;
        let options = Options::from_js(call.arg(1))?;
        tag.id.language = subtag("language", options.text("language")?)?.unwrap_or(tag.id.language);
        tag.id.script = subtag("script", options.text("script")?)?.or(tag.id.script);
        tag.id.region = subtag("region", options.text("region")?)?.or(tag.id.region);
        let weekday = |day: String| match day.parse::<usize>() {
            Ok(number @ ..=7) => WEEKDAYS[(number + 6) % 7].into(),
            _ => day,
        };
        for (key, value) in [
            ("ca", options.keyword("calendar")?),
            ("co", options.keyword("collation")?),
            ("fw", options.text("firstDayOfWeek")?.map(weekday)),
            ("hc", options.choice("hourCycle", HOUR_CYCLES)?.map(String::from)),
            ("kf", options.choice("caseFirst", CASE_ORDERS)?.map(String::from)),
            ("kn", options.flag("numeric")?.map(|flag| flag.to_string())),
            ("nu", options.keyword("numberingSystem")?),
        ] {
            if let (Ok(parsed), Some(value)) = (key.parse::<Key>(), subtag(key, value)?) {
                tag.extensions.unicode.keywords.set(parsed, value);
            }
        }
        Ok(Self(parse(&tag.to_string())?))
    }
}

fn subtag<T: std::str::FromStr>(name: &str, text: Option<String>) -> Result<Option<T>> {
    let Some(text) = text else { return Ok(None) };
    let Ok(subtag) = text.parse() else { bail!(Range, "{} is no valid {name}", quoted(&text)) };
    Ok(Some(subtag))
}

type Change = fn(&mut LanguageIdentifier);

impl LocaleObject {
    fn keyword(&self, key: &str) -> Option<String> {
        keyword(&self.0.extensions.unicode.keywords, key)
    }

    fn changed<'js>(&self, call: &Call<'_, 'js>, change: Change) -> Result<Value<'js>> {
        let mut tag = self.0.clone();
        change(&mut tag.id);
        service::sibling(call, Self(tag))
    }

    /// A language has no data in a script that it is not written in.
    fn data(&self) -> Data {
        let script = |name| Expander.as_ref().get_likely_script(&parse(name).ok()?.id);
        let fits =
            |found: &Locale| self.0.id.script.is_none_or(|it| script(found.name) == Some(it));
        Locale::find(&self.0.to_string(), "locales").filter(fits).map_or(Data::ROOT, |it| it.data)
    }

    /// The region whose customs apply. The keyword `rg` overrides the tag's own, and the subdivision
    /// in `sd` may stand in for it.
    fn region(&self, by_subdivision: bool) -> String {
        let named = |key| {
            let code = self.keyword(key).filter(|value| value.len() > 2)?[..2].to_uppercase();
            region::clock(&code).map(|_| code)
        };
        let mut id = self.0.id.clone();
        let subdivision = named("sd").filter(|_| by_subdivision && id.region.is_none());
        if id.region.is_none() {
            maximize(&mut id);
        }
        named("rg").or(subdivision).or(id.region.map(|it| it.to_string())).unwrap_or_default()
    }

    /// A list of what is `usual`, unless the tag makes the choice.
    fn choices(&self, key: &str, usual: &[&str]) -> Vec<String> {
        let usual = || usual.iter().copied().map(String::from).collect();
        self.keyword(key).map_or_else(usual, |chosen| vec![chosen])
    }

    fn calendars<'js>(&self, call: &Call<'_, 'js>) -> Result<Value<'js>> {
        let usual = region::items("calendars", &self.region(true)).into_iter().map(calendar_id);
        call.reply(self.choices("ca", &Vec::from_iter(usual)))
    }

    fn collations<'js>(&self, call: &Call<'_, 'js>) -> Result<Value<'js>> {
        call.reply(self.choices("co", &collations(self.data().language())))
    }

    fn hour_cycles<'js>(&self, call: &Call<'_, 'js>) -> Result<Value<'js>> {
        let usual = usual_hour_cycle(self.0.id.language.as_str(), &self.region(false));
        call.reply(self.choices("hc", &[usual]))
    }

    fn numbering_systems<'js>(&self, call: &Call<'_, 'js>) -> Result<Value<'js>> {
        call.reply(self.choices("nu", &[self.data().text(&["number/default"])]))
    }

    fn time_zones<'js>(&self, call: &Call<'_, 'js>) -> Result<Value<'js>> {
        let own = self.0.id.region.map(|region| region.to_string());
        if own.as_deref() == Some("001") {
            refuse!("listing the zones of 001", "use Intl.supportedValuesOf(\"timeZone\")");
        }
        call.reply(own.map(|own| zones_where(|region| region == own)))
    }

    fn text_info<'js>(&self, call: &Call<'_, 'js>) -> Result<Value<'js>> {
        let info = Object::new(call.ctx().clone())?;
        let leftwards =
            LocaleDirectionality::new_with_expander(Expander).is_right_to_left(&self.0.id);
        put(&info, "direction", if leftwards { "rtl" } else { "ltr" })?;
        call.reply(info)
    }

    fn week_info<'js>(&self, call: &Call<'_, 'js>) -> Result<Value<'js>> {
        let Week { first_day, weekend: [start, end], .. } = Week::of(&self.region(true));
        let chosen = (1..).zip(WEEKDAYS).find(|day| self.keyword("fw").as_deref() == Some(day.1));
        let usual = if self.keyword("ca").as_deref() == Some("iso8601") { 1 } else { first_day };
        let info = Object::new(call.ctx().clone())?;
        put(&info, "firstDay", chosen.map_or(usual, |day| day.0))?;
        put(&info, "weekend", Vec::from_iter(start..=end))?;
        call.reply(info)
    }
}

/// Where nothing in a tag suggests a language, CLDR takes English, and ICU4X none.
fn maximize(id: &mut LanguageIdentifier) {
    Expander.as_ref().maximize(id);
    if id.language.is_unknown() {
        id.language = language!("en");
        Expander.as_ref().maximize(id);
    }
}

fn minimize(id: &mut LanguageIdentifier) {
    maximize(id);
    Expander.as_ref().minimize(id);
}
