// `Intl.DurationFormat`, which the standard defines in terms of `NumberFormat` and `ListFormat`.

"use strict";

// The classes are taken now, as a script may replace the globals.
const { ListFormat, NumberFormat } = Intl;
/** @type {(locales: Intl.LocalesArgument, options: object) => string} */
const timeSeparator = Reflect.get(native, "timeSeparator");
const UNITS = "years months weeks days hours minutes seconds milliseconds microseconds nanoseconds".split(" ");
const WORDED = ["long", "short", "narrow"];
const NUMERIC = ["numeric", "2-digit"];
const HOURS = UNITS.indexOf("hours");

/** @param {any} options @param {string} name @param {string[]} allowed @param {string} fallback @returns {any} */
function choice(options, name, allowed, fallback) {
  const value = options[name] === undefined ? fallback : `${options[name]}`;
  if (allowed.includes(value)) return value;
  throw new RangeError(`DurationFormat with ${name}: "${value}" is not supported; use one of: ${allowed.join(", ")}`);
}

/** The amount of each unit. @param {any} duration */
function amountsOf(duration) {
  if (typeof duration === "string") throw new RangeError("A duration is an object such as { hours: 1, minutes: 30 }");
  if (UNITS.every((unit) => duration?.[unit] === undefined)) {
    throw new TypeError(`A duration is an object with some of: ${UNITS.join(", ")}`);
  }
  const amounts = UNITS.map((unit) => (duration[unit] === undefined ? 0 : Number(duration[unit]) + 0));
  if (!amounts.every(Number.isSafeInteger) || (amounts.some((it) => it < 0) && amounts.some((it) => it > 0))) {
    throw new RangeError("The parts of a duration must be whole numbers of one sign");
  }
  return amounts;
}

class DurationFormat {
  #list;
  #units;
  #clock;

  /** @param {Intl.LocalesArgument} [locales] @param {any} options */
  constructor(locales, options = {}) {
    const { numberingSystem } = options;
    choice(options, "fractionalDigits", [..."0123456789"], "0");
    const style = choice(options, "style", [...WORDED, "digital"], "short");
    const wording = style === "digital" ? "short" : style;
    // Najdi Arabic has the lists of Arabic, though `ListFormat` does not know it.
    const locale = new NumberFormat(locales).resolvedOptions().locale.replace(/^ars/, "ar");
    // A language with no lists of its own has CLDR's root pattern, which is the short one of English.
    const hasLists = ListFormat.supportedLocalesOf(locale).length > 0;
    this.#list = new ListFormat(locale, { type: "unit", style: hasLists ? wording : "short" });
    const isDigital = style === "digital" || NUMERIC.includes(options.hours);
    this.#units = UNITS.slice(0, isDigital ? HOURS : undefined).map((unit) => {
      const unitDisplay = choice(options, unit, WORDED, wording);
      const settings = { numberingSystem, style: /** @type {const} */ ("unit"), unit: unit.slice(0, -1), unitDisplay };
      const isAlwaysShown = choice(options, `${unit}Display`, ["auto", "always"], options[unit] === undefined ? "auto" : "always") === "always";
      return { isAlwaysShown, format: (/** @type {number} */ amount) => new NumberFormat(locales, settings).format(amount) };
    });
    this.#clock = isDigital ? clock(locales, options) : undefined;
  }

  /** @param {string | string[]} locales */
  static supportedLocalesOf(locales) {
    return NumberFormat.supportedLocalesOf(locales);
  }

  /** @param {unknown} duration */
  format(duration) {
    const amounts = amountsOf(duration);
    // Only the first part has the sign.
    let sign = amounts.some((amount) => amount < 0) ? -1 : 1;
    const parts = [];
    for (const [index, { isAlwaysShown, format }] of this.#units.entries()) {
      if (amounts[index] === 0 && !isAlwaysShown) continue;
      parts.push(format(sign * Math.abs(amounts[index])));
      sign = 1;
    }
    if (this.#clock) parts.push(this.#clock(sign, amounts.slice(HOURS).map(Math.abs), parts.length > 0));
    return this.#list.format(parts);
  }

  get [Symbol.toStringTag]() {
    return "Intl.DurationFormat";
  }
}

/** Writes hours and all below them as `1:02:03.5`. @param {Intl.LocalesArgument} locales @param {any} options */
function clock(locales, options) {
  const { numberingSystem, fractionalDigits } = options;
  // After the hours, both styles give two digits.
  for (const unit of ["minutes", "seconds"]) {
    choice(options, unit, NUMERIC, "numeric");
    choice(options, `${unit}Display`, ["always"], "always");
  }
  const others = UNITS.slice(UNITS.indexOf("milliseconds")).flatMap((unit) => [unit, `${unit}Display`]);
  const given = others.find((name) => options[name] !== undefined);
  if (given) throw new RangeError(`A digital DurationFormat with ${given} is not supported`);
  const separator = timeSeparator(locales, { numberingSystem }) === "." ? "." : ":";
  const showsNoHours = choice(options, "hoursDisplay", ["auto", "always"], "always") === "auto";
  const hourDigits = choice(options, "hours", NUMERIC, "numeric") === "numeric" ? 1 : 2;
  /** @param {number} minimumIntegerDigits @param {Intl.NumberFormatOptions} [more] */
  const digits = (minimumIntegerDigits, more) =>
    new NumberFormat(locales, { numberingSystem, useGrouping: false, minimumIntegerDigits, ...more });
  const [hour, minute] = [digits(hourDigits), digits(2)];
  const second = digits(2, { minimumFractionDigits: fractionalDigits ?? 0, maximumFractionDigits: fractionalDigits ?? 9, roundingMode: "trunc" });

  /** @param {number} sign @param {number[]} amounts @param {boolean} followsDays */
  return (sign, [hours, minutes, ...rest], followsDays) => {
    // Node would join the minutes to the days.
    if (followsDays && hours === 0 && showsNoHours) throw new RangeError("A digital DurationFormat with days and no hours is not supported");
    const nanoseconds = rest.reduce((sum, amount) => sum * 1000n + BigInt(amount), 0n);
    const last = second.format(/** @type {`${number}`} */ (`${nanoseconds}e-9`));
    const first = hours === 0 && showsNoHours ? [minute.format(sign * minutes)] : [hour.format(sign * hours), minute.format(minutes)];
    return [...first, last].join(separator);
  };
}

exports.DurationFormat = DurationFormat;
