// Measures `fuelcell serve`. The load, the servers and Postgres all share this machine's cores.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, fdatasyncSync, openSync, readFileSync, writeSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { folder } from '../mcp/harness.js';
import { answer, canned, serve, sharedPostgres, sql, sqlite, token } from './harness.js';

const SECONDS = Number(process.env.BENCH_SECONDS ?? 4);
const PAUSED = Number(process.env.BENCH_PAUSED ?? 100_000);
const ANSWERS = 1000;
const CONNECTIONS = 16;
/** More callers share more of each sync of the disk, and the time to make the paused runs is no figure. */
const FILLING_CONNECTIONS = 64;

const cleanups = [];
const t = { after: cleanup => cleanups.unshift(cleanup) };
const residentMiB = ({ pid }) => Math.round(readFileSync(`/proc/${pid}/status`, 'utf8').match(/VmRSS:\s+(\d+)/)[1] / 1024);
const median = times => times.toSorted((a, b) => a - b)[times.length >> 1].toFixed(2);
const grouped = number => Math.round(number).toLocaleString('en');

const table = new Map();
function note(setup, what, figure) {
  console.error(`${setup.name}: ${what}: ${figure}`);
  table.set(what, { ...table.get(what), [setup.name]: figure });
}

/** Has wrk send `code` to each server for some seconds. Every run must get `status`. */
async function load({ servers, bearer }, code, status, seconds, connections = CONNECTIONS) {
  const flags = ['-t1', `-c${connections / servers.length}`, `-d${seconds}s`, '--timeout', '30s', '-s', 'load.lua'];
  const outputs = await Promise.all(servers.map(({ url }) => promisify(execFile)('wrk', [...flags, `${url}/v1/runs`, '--', bearer, JSON.stringify({ code }), status])));
  const results = outputs.map(({ stdout }) => JSON.parse(stdout.trim().split('\n').at(-1)));
  assert.ok(results.every(it => it.wrong === 0), JSON.stringify(results));
  const total = each => results.reduce((sum, it) => sum + each(it), 0);
  return { runs: total(it => it.runs), rate: total(it => it.runs / it.seconds), p99: Math.max(...results.map(it => it.p99)) / 1000 };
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

/** Answers the calls of a run that the server `holder` has, through the server `door`. */
async function answering(holder, door, bearer) {
  const run = { code: `for (let n = 0; n < ${ANSWERS}; n++) await tools.own({ n })`, tools: [{ name: 'own' }] };
  const [{ runId }, times] = [await timed(`${holder.url}/v1/runs`, bearer, run), []];
  for (let id = 0; id < ANSWERS; id++) {
    const { ms, status } = await timed(`${door.url}/v1/runs/${runId}/resume`, bearer, { rulings: [answer(id, id)] });
    assert.equal(status, id < ANSWERS - 1 ? 'paused' : 'succeeded');
    times.push(ms);
  }
  return `${median(times.slice(0, 100))}, ${median(times.slice(-100))}`;
}

async function measureRuns(setup) {
  const { servers: [first, second], bearer } = setup;
  await load(setup, 'await tools.db.get()', 'succeeded', 1);
  for (const [what, code] of [['no call', 'return 1 + 1'], ['one recorded call', 'await tools.db.get()']]) {
    const { rate, p99 } = await load(setup, code, 'succeeded', SECONDS);
    note(setup, `Runs a second with ${what} (99th percentile, ms)`, `${grouped(rate)} (${p99.toFixed(1)})`);
  }
  note(setup, 'Answering a deferred call, ms: the first 100, the last 100 of 1,000', await answering(first, first, bearer));
  if (second) note(setup, 'The same through the replica that does not have the run', await answering(first, second, bearer));
}

async function pauseMany(setup) {
  let paused = 0;
  while (paused < PAUSED) paused += (await load(setup, 'await tools.mail.send()', 'paused', 2, FILLING_CONNECTIONS)).runs;
}

async function measurePaused(setup) {
  const { database, servers, bearer } = setup;
  const count = where => Number(sql(database, `SELECT count(*) FROM runs WHERE ${where}`));
  // The last of them park after 30 seconds.
  for (let waited = 0; waited < 45 && count('holder IS NOT NULL') > 0; waited++) await sleep(1000);
  note(setup, 'Paused runs, and how many of them a server holds', `${grouped(count("status = 'paused'"))}, ${count('holder IS NOT NULL')}`);
  const times = [];
  for (let page = 0, after = ''; page < 100; page++) {
    const { ms, next } = await timed(`${servers[page % servers.length].url}/v1/runs?status=paused${after}`, bearer);
    times.push(ms);
    after = next ? `&after=${next}` : '';
  }
  note(setup, 'Listing 50 of them, ms (the slowest of 100 pages)', `${median(times)} (${Math.max(...times).toFixed(1)})`);
  note(setup, 'Resident memory then, MiB', servers.map(residentMiB).join(' + '));
}

/** What the disk takes to make one page durable, which each recorded step waits for. */
function syncTime() {
  const [file, page] = [openSync(join(folder(t), 'probe'), 'w'), Buffer.alloc(4096)];
  const times = Array.from({ length: 200 }, () => {
    const began = performance.now();
    writeSync(file, page, 0, page.length, 0);
    fdatasyncSync(file);
    return performance.now() - began;
  });
  closeSync(file);
  return median(times);
}

async function start(name, open) {
  const database = await open(t);
  return { name, database, bearer: await token(database, 'bench'), servers: [await serve(t, database, canned(t))] };
}

try {
  const disk = syncTime();
  const file = await start('SQLite', sqlite);
  await measureRuns(file);
  const one = await start('Postgres', sharedPostgres);
  await measureRuns(one);
  const two = { ...one, name: 'Postgres, two replicas', servers: [...one.servers, await serve(t, one.database, canned(t))] };
  await measureRuns(two);

  await pauseMany(file);
  await pauseMany(two);
  await measurePaused(two);
  await two.servers[1].stop('SIGTERM');
  await measurePaused(one);
  await measurePaused(file);

  const names = [file, one, two].map(setup => setup.name);
  console.log(`\n| | ${names.join(' | ')} |\n|---|--:|--:|--:|`);
  for (const [what, figures] of table) console.log(`| ${what} | ${names.map(name => figures[name] ?? '').join(' | ')} |`);
  console.log(`\nA sync of the disk takes ${disk} ms. The benchmark took ${Math.round(process.uptime())} s.`);
} finally {
  for (const cleanup of cleanups) await cleanup();
}
