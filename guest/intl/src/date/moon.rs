//! The calendar `islamic`, in which ICU starts a month on the first day after a new moon. ICU4X has
//! no such calendar. The orbits are those of Duffett-Smith's "Practical Astronomy with your
//! Calculator", for the epoch 1990.

use std::f64::consts::{PI, TAU};

/// Days are counted from 1970.
const HIJRA_DAY: i64 = -492_148;
const ORBITS_DAY: f64 = 7304.0;
const MONTH_DAYS: f64 = 29.530_588_853;

/// The months since the Hijra, and the day of the month.
pub(super) fn months_and_day(day: i64, epoch_ms: i64) -> (i64, u8) {
    let days = day - HIJRA_DAY;
    let mut months = (days as f64 / MONTH_DAYS) as i64;
    if days - mean_start(months) >= 25 && age(epoch_ms as f64 / 86_400_000.0) > 0.0 {
        months += 1;
    }
    while start(months) > days {
        months -= 1;
    }
    (months, (days - start(months) + 1) as u8)
}

fn mean_start(months: i64) -> i64 {
    (months as f64 * MONTH_DAYS) as i64
}

fn start(months: i64) -> i64 {
    let waxes = |days: &i64| age((HIJRA_DAY + days) as f64) >= 0.0;
    let mean = mean_start(months);
    let found =
        if waxes(&mean) { (0..mean).rev().find(|days| !waxes(days)) } else { (mean..).find(waxes) };
    found.unwrap_or(mean) + 1
}

/// How far the moon is ahead of the sun, from -π to π.
fn age(day: f64) -> f64 {
    let (days, radians) = (day - ORBITS_DAY, f64::to_radians);
    let (perigee, eccentricity) = (radians(282.768_422), 0.016_713_f64);
    let sun_anomaly = (TAU / 365.242_191 * days + radians(279.403_303) - perigee).rem_euclid(TAU);
    let kepler = |angle: f64, _| sun_anomaly + eccentricity * angle.sin();
    let eccentric = (0..6).fold(sun_anomaly, kepler);
    let stretch = ((1.0 + eccentricity) / (1.0 - eccentricity)).sqrt();
    let sun = 2.0 * ((eccentric / 2.0).tan() * stretch).atan() + perigee;

    let mean = radians(13.176_396_6 * days + 318.351_648);
    let anomaly = mean - radians(0.111_404_1 * days + 36.340_410);
    let evection = radians(1.2739) * (2.0 * (mean - sun) - anomaly).sin();
    let annual = radians(0.1858) * sun_anomaly.sin();
    let anomaly = anomaly + evection - annual - radians(0.37) * sun_anomaly.sin();
    let moon = mean + evection - annual
        + radians(6.2886) * anomaly.sin()
        + radians(0.214) * (2.0 * anomaly).sin();
    let moon = moon + radians(0.6583) * (2.0 * (moon - sun)).sin();
    let node = radians(318.510_107 - 0.052_953_9 * days - 0.16 * sun_anomaly.sin());
    let (sine, cosine) = (moon - node).sin_cos();
    let longitude = (sine * radians(5.145_366).cos()).atan2(cosine) + node;
    (longitude - sun + PI).rem_euclid(TAU) - PI
}
