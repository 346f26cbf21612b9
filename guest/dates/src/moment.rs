//! The fields of a date, and the instant that they name.

const DAY_MS: i64 = 86_400_000;
/// A `Date` holds this much time on either side of 1970.
const RANGE_MS: i64 = 100_000_000 * DAY_MS;

/// A date as it was written, with its fields not yet checked.
pub struct Moment {
    /// The year, month and day.
    pub date: [i32; 3],
    /// The hour, minute, second and millisecond, none of them negative.
    pub time: [i32; 4],
    /// How far ahead of UTC the time is, unless it is local.
    pub offset_seconds: Option<i32>,
}

impl Moment {
    pub fn epoch_ms(self, local_offset: impl FnOnce(i64) -> i32) -> Option<i64> {
        // Every month may have 31 days: those that it lacks run into the next one.
        let [year @ -300_000..=300_000, month @ 1..=12, day @ 1..=31] = self.date else {
            return None;
        };
        let ([..24, ..60, ..60, ..1000] | [24, 0, 0, 0]) = self.time else { return None };
        let [hour, minute, second, ms] = self.time;
        let time_ms = ((hour * 60 + minute) * 60 + second) * 1000 + ms;
        let clock_ms = i64::from(days_since_1970(year, month, day)) * DAY_MS + i64::from(time_ms);
        let offset = self.offset_seconds.unwrap_or_else(|| local_offset(clock_ms));
        Some(clock_ms - i64::from(offset) * 1000).filter(|ms| ms.abs() <= RANGE_MS)
    }
}

fn days_since_1970(year: i32, month: i32, day: i32) -> i32 {
    const DAYS_BEFORE_MONTH: [i32; 12] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334];
    let leap_days = |year: i32| year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    let last_february = if month > 2 { year } else { year - 1 };
    let days_before_year = (year - 1970) * 365 + leap_days(last_february) - leap_days(1969);
    days_before_year + DAYS_BEFORE_MONTH[month as usize - 1] + day - 1
}

/// The numbers of a date or of a time, in the order that they were read.
#[derive(Clone, Copy)]
pub struct Fields<const N: usize> {
    values: [i32; N],
    len: usize,
}

impl<const N: usize> Fields<N> {
    pub const EMPTY: Self = Self { values: [0; N], len: 0 };

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Fails if there is no room.
    pub fn push(&mut self, value: i32) -> Option<()> {
        *self.values.get_mut(self.len)? = value;
        self.len += 1;
        Some(())
    }

    /// Leaves no room, by setting the missing fields to zero.
    pub fn close(&mut self) {
        self.len = N;
    }

    /// All the fields, with `default` for the missing ones.
    pub fn or(&self, default: i32) -> [i32; N] {
        std::array::from_fn(|index| if index < self.len { self.values[index] } else { default })
    }
}
