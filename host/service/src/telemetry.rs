//! Exports the library's traces and metrics by OTLP.

use fuelcell::BoxError;
use opentelemetry::trace::TracerProvider;
use opentelemetry_otlp::{MetricExporter, SpanExporter};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::metrics::SdkMeterProvider;
use opentelemetry_sdk::trace::SdkTracerProvider;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::{Layer, Registry};

/// The exporters, which send what is left when they are dropped.
pub struct Telemetry {
    traces: Option<SdkTracerProvider>,
    metrics: Option<SdkMeterProvider>,
}

impl Telemetry {
    /// Exports each signal that OpenTelemetry's variables name an endpoint for. Call it outside any
    /// runtime, and before a sandbox is built.
    pub fn start() -> Result<Self, BoxError> {
        let is_set = |name: &str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        let is_wanted = |signal| {
            is_set("OTEL_EXPORTER_OTLP_ENDPOINT")
                || is_set(&format!("OTEL_EXPORTER_OTLP_{signal}_ENDPOINT"))
        };
        #[expect(
            deprecated,
            reason = "the provider with post-quantum key exchange needs a large C build"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let resource = match is_set("OTEL_SERVICE_NAME") {
            true => Resource::builder().build(),
            false => Resource::builder().with_service_name("fuelcell").build(),
        };
        let mut telemetry = Self { traces: None, metrics: None };
        if is_wanted("TRACES") {
            let provider = SdkTracerProvider::builder().with_resource(resource.clone());
            telemetry.traces = Some(
                provider.with_batch_exporter(SpanExporter::builder().with_http().build()?).build(),
            );
        }
        if is_wanted("METRICS") {
            let provider = SdkMeterProvider::builder().with_resource(resource);
            let provider = provider
                .with_periodic_exporter(MetricExporter::builder().with_http().build()?)
                .build();
            opentelemetry::global::set_meter_provider(provider.clone());
            telemetry.metrics = Some(provider);
        }
        Ok(telemetry)
    }

    /// Turns the library's spans into traces. Those of other crates could hold URLs and messages.
    pub fn layer(&self) -> Option<Box<dyn Layer<Registry> + Send + Sync>> {
        let layer =
            tracing_opentelemetry::layer().with_tracer(self.traces.as_ref()?.tracer("fuelcell"));
        Some(layer.with_filter(Targets::new().with_target("fuelcell::", Level::INFO)).boxed())
    }
}

impl Drop for Telemetry {
    fn drop(&mut self) {
        _ = self.traces.as_ref().map(SdkTracerProvider::shutdown);
        _ = self.metrics.as_ref().map(SdkMeterProvider::shutdown);
    }
}
