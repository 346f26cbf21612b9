//! OpenTelemetry metrics. No label holds anything that a script chose.

use opentelemetry::metrics::{Counter, Histogram};
use opentelemetry::{KeyValue, global};

use crate::Report;

pub(crate) struct Metrics {
    runs: Counter<u64>,
    duration: Histogram<f64>,
    fuel: Histogram<u64>,
}

impl Metrics {
    /// Binds to the global meter provider of this moment.
    pub fn new() -> Self {
        let meter = global::meter("fuelcell");
        let powers_of_ten =
            |exponents: std::ops::Range<i32>| exponents.map(|n| 10_f64.powi(n)).collect();
        Self {
            runs: meter.u64_counter("fuelcell.runs").with_description("Runs, by outcome").build(),
            duration: meter
                .f64_histogram("fuelcell.run.duration")
                .with_unit("s")
                .with_boundaries(powers_of_ten(-4..3))
                .build(),
            fuel: meter
                .u64_histogram("fuelcell.run.fuel")
                .with_boundaries(powers_of_ten(5..12))
                .build(),
        }
    }

    pub fn record(&self, report: &Report) {
        let outcome: opentelemetry::Value = match &report.error {
            Some(error) => error.code.to_string().into(),
            None if report.success => "SUCCESS".into(),
            None => "PAUSED".into(),
        };
        tracing::Span::current()
            .record("outcome", &*outcome.as_str())
            .record("fuel", report.stats.fuel_used)
            .record("calls", report.stats.tool_call_count);
        let labels = [KeyValue::new("outcome", outcome)];
        self.runs.add(1, &labels);
        self.duration.record(report.stats.duration / 1000.0, &labels);
        self.fuel.record(report.stats.fuel_used, &labels);
    }
}
