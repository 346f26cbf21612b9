//! Runs that compete for a sandbox, on one thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use fuelcell::{ErrorCode, Limit, Run, Sandbox};
use futures_util::future::join_all;

use crate::{builder, code, outcome};

fn endless(sandbox: &Sandbox, script: &str) -> Run {
    sandbox.run(script).limit(Limit::Fuel, u64::MAX).limit(Limit::Iterations, u64::MAX)
}

#[tokio::test]
async fn a_timeout_stops_every_kind_of_endless_work() {
    let sandbox = builder().timeout(Duration::from_millis(30)).build().unwrap();
    for script in [
        "for (;;);",
        "for (;;) await null",
        "for (;;) await new Promise(done => setTimeout(done))",
        "await new Promise(() => setInterval(() => {}))",
        "await { then(resolve) { resolve({ then: this.then }) } }",
        "/^(x+x+)+y$/.test('x'.repeat(99))",
        "[].indexOf.call({ length: 2 ** 53 - 1 }, 1)",
        "const f = () => { try { f() } finally { f() } }; f()",
        "return { get x() { for (;;); } }",
        "throw { get message() { for (;;); } }",
    ] {
        assert_eq!(code(&endless(&sandbox, script).await), Some(ErrorCode::Timeout), "{script}");
    }
}

#[tokio::test]
async fn a_run_that_never_waits_lets_others_through_and_can_be_cancelled() {
    let sandbox = builder().build().unwrap();
    for script in ["for (;;);", "for (;;) await callTool('echo')"] {
        let mut hog = endless(&sandbox, &format!("console.log(); {script}"))
            .limit(Limit::ToolCalls, u64::MAX)
            .limit(Limit::TotalValueBytes, 200_000);
        let (mut events, cancel) = (hog.events(), hog.cancel_token());
        let hog = tokio::spawn(hog.into_future());
        events.next().await;
        assert_eq!(outcome(&sandbox.run("await callTool('echo', 1)").await), "1");
        cancel.cancel();
        assert_eq!(code(&hog.await.unwrap()), Some(ErrorCode::Cancelled), "{script}");
    }
}

#[tokio::test]
async fn runs_beyond_the_maximum_wait_their_turn() {
    let counts = Arc::new([AtomicUsize::new(0), AtomicUsize::new(0)]);
    let shared = Arc::clone(&counts);
    let visit = move || {
        let counts = Arc::clone(&shared);
        async move {
            let [now, most] = &*counts;
            most.fetch_max(now.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
            tokio::time::sleep(Duration::from_millis(2)).await;
            Ok(now.fetch_sub(1, Ordering::SeqCst))
        }
    };
    let sandbox = builder().tool("visit", visit).max_concurrent_runs(3).build().unwrap();
    let runs = (0..20).map(|_| sandbox.run("await callTool('visit')").into_future());
    assert!(join_all(runs).await.iter().all(|report| report.success));
    assert_eq!(counts[1].load(Ordering::SeqCst), 3);
}

#[tokio::test]
async fn waiting_is_within_the_timeout_and_a_dropped_run_gives_up_its_turn() {
    let sandbox = builder().max_concurrent_runs(1).build().unwrap();
    let mut holder = endless(&sandbox, "console.log(); for (;;);");
    let mut events = holder.events();
    let holder = tokio::spawn(holder.into_future());
    events.next().await;

    let report = sandbox.run("1").timeout(Duration::from_millis(10)).await;
    assert_eq!((code(&report), report.stats.fuel_used), (Some(ErrorCode::Timeout), 0));
    holder.abort();
    assert_eq!(outcome(&sandbox.run("1").await), "1");
}
