// Runs the client scenarios of the official conformance suite, each against a server of its own on this machine.
import assert from 'node:assert/strict';
import { execFile, spawnSync } from 'node:child_process';
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { folder, node } from '../harness.js';

function conformance(...flags) {
  const { command, args } = node('node_modules/@modelcontextprotocol/conformance/dist/index.js', ...flags);
  return spawnSync(command, args, { encoding: 'utf8' });
}

/** The scenarios whose names are wanted, once for each version of the protocol that they apply to. An extension has none. */
export function scenarios(isWanted, side = 'client') {
  const listed = [...conformance('list', `--${side}`).stdout.matchAll(/^ {2}- (\S+) \[(.*)\]$/gm)].filter(([, name]) => isWanted(name));
  assert.notEqual(listed.length, 0);
  return listed.flatMap(([, name, versions]) => versions.split(',').map(it => ({ name, version: it === 'extension' ? undefined : it })));
}

/** Has `client`, a file of this folder, play a scenario. `failed` has the ids of the checks that it fails, and `exit` if it fails itself. */
export function failedChecks(t, client, scenario, version) {
  const [results, { command, args }] = [folder(t), node(`conformance/${client}`)];
  const flags = ['--command', [command, ...args].join(' '), '--scenario', scenario, '--output-dir', results];
  const { stdout, stderr } = conformance('client', ...flags, ...(version ? ['--spec-version', version] : []));
  const [file] = globSync(join(results, '**/checks.json'));
  const checks = JSON.parse(readFileSync(file ?? assert.fail(stderr), 'utf8'));
  assert.notEqual(checks.length, 0, stderr);
  const failed = checks.filter(check => check.status === 'FAILURE').map(check => check.id);
  if (/^Client (exited with code|timed out)/m.test(stderr)) failed.push('exit');
  return { failed: [...new Set(failed)].sort(), output: stdout + stderr };
}

/** Fails unless the server at `url` passes a scenario. */
export async function testServer(url, scenario, version) {
  const { command, args } = node('node_modules/@modelcontextprotocol/conformance/dist/index.js', 'server', '--url', url);
  const { stdout } = await promisify(execFile)(command, [...args, '--scenario', scenario, '--spec-version', version]).catch(error => error);
  assert.match(stdout, /Passed: ([1-9]\d*)\/\1, 0 failed/);
}
