// Measures `fuelcell serve`. The load, the servers and Postgres all share this machine's cores.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { answer, canned, serve, sharedPostgres, sqlite, token } from './harness.js';

const SECONDS = Number(process.env.BENCH_SECONDS ?? 10);
const PAUSED = Number(process.env.BENCH_PAUSED ?? 100_000);
const CONNECTIONS = 24;

const cpuSeconds = pid => readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ').slice(13, 15).reduce((sum, ticks) => sum + ticks / 100, 0);
const residentMiB = pid => Math.round(readFileSync(`/proc/${pid}/status`, 'utf8').match(/VmRSS:\s+(\d+)/)[1] / 1024);
const median = times => times.toSorted((a, b) => a - b)[times.length >> 1].toFixed(2);

/** Has wrk send `code` to each server for some seconds. Every run must get `status`. */
async function load(servers, bearer, code, status, seconds) {
  const cpu = () => servers.reduce((sum, { pid }) => sum + cpuSeconds(pid), 0);
  const before = cpu();
  const flags = ['-t1', `-c${CONNECTIONS / servers.length}`, `-d${seconds}s`, '--timeout', '30s', '-s', 'load.lua'];
  const outputs = await Promise.all(servers.map(({ url }) => promisify(execFile)('wrk', [...flags, `${url}/v1/runs`, '--', bearer, JSON.stringify({ code }), status])));
  const results = outputs.map(({ stdout }) => JSON.parse(stdout.trim().split('\n').at(-1)));
  assert.ok(results.every(it => it.wrong === 0), JSON.stringify(results));
  const runs = results.reduce((sum, it) => sum + it.runs, 0);
  const [p99, each] = [Math.max(...results.map(it => it.p99)) / 1000, ((cpu() - before) / runs) * 1e6];
  return { runs, text: `${Math.round(runs / seconds)} a second, ${p99.toFixed(1)} ms at the 99th percentile, ${Math.round(each)} µs of the servers' CPU each` };
}

async function timed(url, bearer, body) {
  const began = performance.now();
  const sent = request(url, { method: body ? 'POST' : 'GET', headers: { authorization: `Bearer ${bearer}` } }).end(body && JSON.stringify(body));
  const [response] = await once(sent, 'response');
  const parts = await response.toArray();
  const ms = performance.now() - began;
  assert.equal(response.statusCode, 200);
  return { ms, ...JSON.parse(Buffer.concat(parts)) };
}

/** Answers the 1,000 calls of a run that the first server has, through the last. */
async function answering(servers, bearer) {
  const run = { code: 'for (let n = 0; n < 1000; n++) await tools.own({ n })', tools: [{ name: 'own' }] };
  const [{ runId }, times] = [await timed(`${servers[0].url}/v1/runs`, bearer, run), []];
  for (let id = 0; id < 1000; id++) times.push((await timed(`${servers.at(-1).url}/v1/runs/${runId}/resume`, bearer, { rulings: [answer(id, id)] })).ms);
  return `${median(times.slice(0, 100))} ms for the first 100 calls, and ${median(times.slice(-100))} ms for the last 100 of 1,000`;
}

async function measure(name, open, replicas) {
  const cleanups = [];
  const t = { after: cleanup => cleanups.unshift(cleanup) };
  const database = await open(t);
  const [bearer, flags] = [await token(database, 'bench'), canned(t)];
  const servers = await Promise.all(Array.from({ length: replicas }, () => serve(t, database, flags)));
  const show = (what, result) => console.log(`| ${name} | ${what} | ${result} |`);
  try {
    show('Runs with no call', (await load(servers, bearer, 'return 1 + 1', 'succeeded', SECONDS)).text);
    show('Runs with one recorded call', (await load(servers, bearer, 'await tools.db.get()', 'succeeded', SECONDS)).text);
    show('Answering a deferred call, at the median', await answering(servers.slice(0, 1), bearer));
    if (replicas > 1) show('The same through another replica', await answering(servers, bearer));

    let paused = 0;
    while (paused < PAUSED) paused += (await load(servers, bearer, 'await tools.mail.send()', 'paused', 2)).runs;
    // The last of them park after 30 seconds.
    await sleep(35_000);
    const times = [];
    for (let i = 0; i < 51; i++) times.push((await timed(`${servers[0].url}/v1/runs?status=paused`, bearer)).ms);
    show(`${paused} paused runs`, `${median(times)} ms to list 50, and ${servers.map(({ pid }) => residentMiB(pid)).join(' + ')} MiB resident`);
  } finally {
    for (const cleanup of cleanups) await cleanup();
  }
}

await measure('SQLite', sqlite, 1);
await measure('Postgres, one replica', sharedPostgres, 1);
await measure('Postgres, two replicas', sharedPostgres, 2);
