//! `Intl.Locale`.

use icu_locale::extensions::unicode::Key;
use icu_locale::{LanguageIdentifier, LocaleDirectionality, LocaleExpander};
use rquickjs::Value;

use super::{Locale, Tag, keyword, likely_region, parse};
use crate::call::{Call, to_text};
use crate::collator::collations;
use crate::data::Data;
use crate::date::{HOUR_CYCLES, calendar_id, usual_hour_cycle, zones_where};
use crate::error::{Error, Result, quoted};
use crate::options::{Options, Resolved};
use crate::service::{self, Class, Method};

pub(crate) struct LocaleObject(Tag);

impl Class for LocaleObject {
    const NAME: &str = "Locale";
    const METHODS: &[(&str, Method<Self>)] = &[
        ("toString", |this, call| call.reply(this.0.to_string())),
        ("maximize", |this, call| this.changed(call, |id| _ = EXPANDER.maximize(id))),
        ("minimize", |this, call| this.changed(call, |id| _ = EXPANDER.minimize(id))),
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
            return Err(Error::Type("Intl.Locale needs a tag such as \"en-US\"".into()));
        }
        let mut tag = parse(&to_text(call.arg(0))?)?;
        let options = Options::from_js(call.arg(1))?;
        tag.id.language = subtag("language", options.text("language")?)?.unwrap_or(tag.id.language);
        tag.id.script = subtag("script", options.text("script")?)?.or(tag.id.script);
        tag.id.region = subtag("region", options.text("region")?)?.or(tag.id.region);
        for (key, value) in [
            ("ca", options.keyword("calendar")?),
            ("co", options.keyword("collation")?),
            (
                "fw",
                options.text("firstDayOfWeek")?.map(|day| {
                    let number = day.parse::<u8>().ok().filter(|day| *day <= 7);
                    number.map_or(day, |day| WEEKDAYS[(usize::from(day) + 6) % 7].into())
                }),
            ),
            ("hc", options.choice("hourCycle", HOUR_CYCLES)?.map(String::from)),
            ("kf", options.choice("caseFirst", &["upper", "lower", "false"])?.map(String::from)),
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

const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const EXPANDER: LocaleExpander = LocaleExpander::new_extended();

fn subtag<T: std::str::FromStr>(name: &str, text: Option<String>) -> Result<Option<T>> {
    let invalid = |text: &str| Error::Range(format!("{} is no valid {name}", quoted(text)));
    text.map(|text| text.parse().map_err(|_| invalid(&text))).transpose()
}

impl LocaleObject {
    fn keyword(&self, key: &str) -> Option<String> {
        keyword(&self.0.extensions.unicode.keywords, key)
    }

    fn changed<'js>(
        &self,
        call: &Call<'_, 'js>,
        change: fn(&mut LanguageIdentifier),
    ) -> Result<Value<'js>> {
        let mut tag = self.0.clone();
        change(&mut tag.id);
        service::sibling(call, Self(tag))
    }

    /// A language has no data in a script that it is not written in.
    fn data(&self) -> Data {
        let script = |id: &LanguageIdentifier| EXPANDER.get_likely_script(id);
        let fits = |locale: &Locale| {
            self.0.id.script.is_none()
                || parse(locale.name).is_ok_and(|found| script(&found.id) == self.0.id.script)
        };
        Locale::find(&self.0, "locales").filter(fits).map_or(Data::ROOT, |locale| locale.data)
    }

    /// The items of the region's row in a table, or else of the world's.
    fn of_region(&self, table: &str) -> Vec<&'static str> {
        let row = |region: &str| Data::ROOT.get(&["places", table, region]);
        row(&likely_region(&self.0.id)).or(row("001")).unwrap_or_default().split('|').collect()
    }

    /// A list of what is `usual`, unless the tag makes the choice.
    fn choices<'js>(
        &self,
        call: &Call<'_, 'js>,
        key: &str,
        usual: Vec<&str>,
    ) -> Result<Value<'js>> {
        call.reply(self.keyword(key).as_deref().map_or(usual, |chosen| vec![chosen]))
    }

    fn calendars<'js>(&self, call: &Call<'_, 'js>) -> Result<Value<'js>> {
        self.choices(call, "ca", self.of_region("calendars").into_iter().map(calendar_id).collect())
    }

    fn collations<'js>(&self, call: &Call<'_, 'js>) -> Result<Value<'js>> {
        self.choices(call, "co", collations(self.data().language()))
    }

    fn hour_cycles<'js>(&self, call: &Call<'_, 'js>) -> Result<Value<'js>> {
        self.choices(call, "hc", vec![usual_hour_cycle(&self.0.id)])
    }

    fn numbering_systems<'js>(&self, call: &Call<'_, 'js>) -> Result<Value<'js>> {
        self.choices(call, "nu", vec![self.data().text(&["number/default"])])
    }

    fn time_zones<'js>(&self, call: &Call<'_, 'js>) -> Result<Value<'js>> {
        call.reply(self.0.id.region.map(|own| zones_where(|region| region == own.as_str())))
    }

    fn text_info<'js>(&self, call: &Call<'_, 'js>) -> Result<Value<'js>> {
        let mut info = Resolved::default();
        let leftwards = LocaleDirectionality::new_extended().is_right_to_left(&self.0.id);
        info.text("direction", if leftwards { "rtl" } else { "ltr" });
        info.into_js(call.ctx())
    }

    fn week_info<'js>(&self, call: &Call<'_, 'js>) -> Result<Value<'js>> {
        let row = self.of_region("week");
        // ICU counts the days from Sunday, and ECMA-402 from Monday.
        let day = |column: usize| (row[column].parse().unwrap_or(1) + 5) % 7 + 1;
        let mut weekend = vec![day(2), day(4)];
        weekend.dedup();
        let info = rquickjs::Object::new(call.ctx().clone())?;
        let chosen = WEEKDAYS.iter().position(|day| self.keyword("fw").as_deref() == Some(day));
        info.set("firstDay", chosen.map_or(day(0), |index| index + 1))?;
        info.set("weekend", weekend)?;
        call.reply(info)
    }
}
