//! Times what must not grow: an empty run beside tools and state that it leaves alone, and a
//! ruling on a live run however many came before.

use std::time::Instant;

use fuelcell::{Json, Limit, Ruling, Sandbox, State, Tool, ToolError, Tools};

const ROUNDS: usize = 40;
const RUNS_IN_A_ROUND: u32 = 500;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let builder = || Sandbox::builder().cache_dir(env!("CARGO_TARGET_TMPDIR"));
    let tool = |n| Tool::new(&format!("server{}:tool-{n}", n % 20), || async { Ok(()) });
    let mut large = State::new();
    for n in 0..10_000 {
        large.set(format!("key{n}"), Some(Json::new(&"x".repeat(1000))?));
    }
    let bare = (builder().build()?, State::new());
    let laden = (builder().tools((0..2000).map(tool).collect::<Tools>()).build()?, large);
    let mut best = [f64::MAX; 2];
    for _ in 0..ROUNDS {
        for ((sandbox, state), best) in [&bare, &laden].into_iter().zip(&mut best) {
            let began = Instant::now();
            for n in 0..RUNS_IN_A_ROUND {
                let report = sandbox.run(format!("return {n}")).state(state.clone()).await;
                assert_eq!(report.parse(), Ok(n));
            }
            *best = best.min(began.elapsed().as_secs_f64() * 1e6 / f64::from(RUNS_IN_A_ROUND));
        }
    }
    println!(
        "An empty run: {:.1} µs, and {:.1} µs with 2,000 tools and 10 MB of state",
        best[0], best[1]
    );

    let later = |_: u32| async { Err::<(), _>(ToolError::deferred()) };
    let sandbox = builder().tool("later", later).limit(Limit::ToolCalls, u64::MAX).build()?;
    for calls in [100_u32, 1_000, 10_000] {
        let began = Instant::now();
        let run =
            sandbox.run(format!("for (let n = 0; n < {calls}; n++) await tools.later(n)")).start();
        let report = run
            .attend(|pending| async move {
                Some(vec![Ruling::answer(pending[0].id, pending[0].args.clone())])
            })
            .await;
        assert_eq!(report.stats.tool_call_count, u64::from(calls));
        println!("{calls} deferred calls, answered in turn: {:.1?} each", began.elapsed() / calls);
    }
    Ok(())
}
