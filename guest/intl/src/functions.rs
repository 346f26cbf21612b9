//! The functions of `Intl` itself.

use rquickjs::Object;

use crate::call::define_method;
use crate::options::choose;
use crate::{collator, date, locale, number};

const KEYS: &[&str] = &["calendar", "collation", "currency", "numberingSystem", "timeZone", "unit"];
/// The currencies in common use. ICU has this list in its code, and not in its data.
const CURRENCIES: &str = "\
    AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN \
    BWP BYN BZD CAD CDF CHF CLP CNY COP CRC CUC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR \
    FJD FKP GBP GEL GHS GIP GMD GNF GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD \
    JOD JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK \
    MNT MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN \
    PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP SLE SLL SOS SRD SSP STN SVC SYP SZL \
    THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD UYU UZS VES VND VUV WST XAF XCD XCG XDR \
    XOF XPF XSU YER ZAR ZMW ZWG ZWL";

pub(crate) fn install(intl: &Object<'_>) -> rquickjs::Result<()> {
    define_method(intl, "getCanonicalLocales", |call| {
        call.reply(locale::canonical_tags(call.arg(0))?)
    })?;
    define_method(intl, "supportedValuesOf", |call| {
        let mut values: Vec<_> = match choose("the key", call.arg(0), KEYS)? {
            "calendar" => date::CALENDARS.iter().map(|&(id, _)| id).collect(),
            "currency" => CURRENCIES.split(' ').collect(),
            "numberingSystem" => locale::numbering_systems().collect(),
            "timeZone" => date::zones_where(|region| region != "001"),
            "unit" => number::simple_units().collect(),
            _ => collator::COLLATIONS.to_vec(),
        };
        values.sort_unstable();
        call.reply(values)
    })
}
