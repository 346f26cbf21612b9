//! A binary of its own, because the meter provider is global.

use fuelcell_guard::{CodeTransformer, Environment, Guard};
use opentelemetry_sdk::metrics::{
    InMemoryMetricExporter, SdkMeterProvider,
    data::{AggregatedMetrics, MetricData},
};

#[test]
fn every_block_is_counted_by_rule() {
    let rules = CodeTransformer::new(true, Vec::new()).unwrap();
    let exporter = InMemoryMetricExporter::default();
    let provider = SdkMeterProvider::builder().with_periodic_exporter(exporter.clone()).build();
    opentelemetry::global::set_meter_provider(provider.clone());

    rules.transform("eval(a)");
    rules.transform("1");
    rules.would_block("require(a)");
    let guard = Guard { text_rules: Some(rules), ..Guard::default() };
    guard.prepare("eval(b)", &Environment::default()).unwrap_err();
    guard.prepare("12", &Environment { max_code_length: 1, ..Environment::default() }).unwrap_err();

    provider.force_flush().unwrap();
    let exported = exporter.get_finished_metrics().unwrap();
    let metric = exported[0].scope_metrics().flat_map(|scope| scope.metrics()).next().unwrap();
    assert_eq!(metric.name(), "fuelcell.guard.rule_blocks");
    let AggregatedMetrics::U64(MetricData::Sum(sum)) = metric.data() else {
        panic!("not a counter")
    };
    let mut counts: Vec<_> = (sum.data_points())
        .flat_map(|point| {
            point.attributes().map(|it| format!("{}={} {}", it.key, it.value, point.value()))
        })
        .collect();
    counts.sort();
    assert_eq!(counts, ["rule=max-code-length 1", "rule=no-eval 2"]);
}
