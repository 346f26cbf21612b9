//! More runs at once than the pools have slots, or than the system has memory mappings for.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use tokio::sync::Barrier;

use super::{Engines, component, sandbox_on};
use crate::wasm::instance_count::InstanceCount;
use crate::{Json, Tools};

const RUNS: usize = 210;

/// Each run's call is answered once `group` of them wait. Gives the most runs that were alive.
async fn most_alive(instances: InstanceCount, group: usize) -> usize {
    let wasm = component(
        "(call $send (i32.const 0) (i32.const 100) (i32.const 2))
         (call $return (i32.const 100) (i32.const 2))",
    );
    let (instances, barrier) = (Arc::new(instances), Arc::new(Barrier::new(group)));
    let mut engines = Engines::new(&wasm, None).unwrap();
    engines.instances = Arc::clone(&instances);
    let sandbox = sandbox_on(engines);
    let (seen, counts) = std::sync::mpsc::channel();
    let tools = Tools::new().fallback(move |_| {
        seen.send(instances.live()).unwrap();
        let barrier = Arc::clone(&barrier);
        async move { Ok(Json::new(&barrier.wait().await.is_leader())?) }
    });
    let run = || sandbox.run("").tools(tools.clone()).timeout(Duration::from_secs(60));
    let reports = join_all((0..RUNS).map(|_| run().into_future())).await;
    assert!(reports.iter().all(|report| report.success && report.warnings.is_empty()));
    counts.try_iter().max().unwrap()
}

#[tokio::test]
async fn runs_go_on_past_the_pools() {
    assert_eq!(most_alive(InstanceCount::within(None), RUNS).await, RUNS);
}

#[tokio::test]
async fn runs_wait_where_mappings_would_run_out() {
    assert_eq!(most_alive(InstanceCount::within(Some(4114)), 3).await, 3);
}
