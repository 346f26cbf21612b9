//! Spans and metrics say what happened, and never what a script or its tools said. Both go to
//! global state, so this test has a process of its own.

use std::fs;

use fuelcell::{Call, Json, Limit, Sandbox, ToolError, Tools};
use opentelemetry_sdk::metrics::data::{AggregatedMetrics, MetricData};
use opentelemetry_sdk::metrics::{InMemoryMetricExporter, SdkMeterProvider};
use tracing_subscriber::fmt::format::FmtSpan;

const SECRET: &str = "hunter2";

#[test]
fn runs_and_calls_are_visible_without_their_content() {
    let exporter = InMemoryMetricExporter::default();
    let provider = SdkMeterProvider::builder().with_periodic_exporter(exporter.clone()).build();
    opentelemetry::global::set_meter_provider(provider.clone());
    let tools = Tools::new()
        .tool("echo", |args: Json| async { Ok(args) })
        .tool("refuse", || async { Err::<(), _>(ToolError::new(SECRET)) })
        .tool("break", || async { Err::<(), _>(std::io::Error::other("disk on fire").into()) })
        .fallback(|call: Call| async move { Ok(call.args().clone()) });
    let sandbox = Sandbox::builder()
        .cache_dir(concat!(env!("CARGO_TARGET_TMPDIR"), "/cache"))
        .tools(tools)
        .limit(Limit::Iterations, 9)
        .policy(|call, _| if call.id() < 2 { fuelcell::Decision::Allow } else { panic!() })
        .build()
        .unwrap();
    let log = tempfile::NamedTempFile::new().unwrap();
    tracing_subscriber::fmt()
        .with_max_level(tracing::Level::TRACE)
        .with_span_events(FmtSpan::CLOSE)
        .with_writer(log.reopen().unwrap())
        .init();

    let reports = [
        "console.log('?'); await callTool('?'); await callTool('echo', { '?': '?' })",
        "for (const _ of 'abc') await callTool('?').catch(() => {})",
        "await callTool('refuse')",
        "await callTool('break')",
        "throw Object.assign(new Error('?'), { name: '?' })",
        "? ?",
        "?",
        "for (;;) '?'",
    ]
    .map(|script| sandbox.run(script.replace('?', SECRET)).blocking());

    let log = fs::read_to_string(log).unwrap();
    let fuel = reports[0].stats.fuel_used;
    for expected in [
        &format!(r#"run{{outcome="SUCCESS" fuel={fuel} calls=2}}"#),
        r#"run:call{id=1 tool="echo"}"#,
        r#"outcome="ITERATION_LIMIT""#,
        "disk on fire",
    ] {
        assert!(log.contains(expected), "no {expected} in {log}");
    }
    assert!(!log.contains(SECRET), "{log}");

    provider.force_flush().unwrap();
    let exported = exporter.get_finished_metrics().unwrap();
    assert!(!format!("{exported:?}").contains(SECRET));
    let metrics: Vec<_> = exported[0].scope_metrics().flat_map(|scope| scope.metrics()).collect();
    let data = |name| metrics.iter().find(|metric| metric.name() == name).expect(name).data();
    let (
        AggregatedMetrics::U64(MetricData::Sum(runs)),
        AggregatedMetrics::U64(MetricData::Histogram(fuel)),
        AggregatedMetrics::F64(MetricData::Histogram(duration)),
    ) = (data("fuelcell.runs"), data("fuelcell.run.fuel"), data("fuelcell.run.duration"))
    else {
        panic!("{metrics:?}");
    };
    let mut outcomes: Vec<_> = (runs.data_points())
        .flat_map(|point| {
            point.attributes().map(|label| format!("{} {}", label.value, point.value()))
        })
        .collect();
    outcomes.sort();
    assert_eq!(
        outcomes.join(", "),
        "ITERATION_LIMIT 1, SCRIPT_ERROR 1, SUCCESS 2, SYNTAX_ERROR 1, TOOL_ERROR 2, VALIDATION_ERROR 1"
    );
    let fuel_used: u64 = reports.iter().map(|report| report.stats.fuel_used).sum();
    assert_eq!(fuel.data_points().map(|point| point.sum()).sum::<u64>(), fuel_used);
    assert_eq!(duration.data_points().map(|point| point.count()).sum::<u64>(), 8);
}
