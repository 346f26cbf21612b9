import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { configure, filesystem, folder, serve, until } from './harness.js';
import { advised, login, start } from './person.js';
import { guarded } from './servers/guarded.js';

const SCOPE = `(await callTool('s:show')).scope`;

/** The server `s`, with the further keys `entry`, and a state folder of its own. */
async function desk(t, entry = {}) {
  const [server, state] = [await guarded(t), folder(t)];
  const s = { url: `${server.origin}/mcp`, ...(typeof entry === 'function' ? entry(server.origin) : entry) };
  const [file, env] = [configure(t, { s }), { XDG_STATE_HOME: state }];
  const options = { env: { ...process.env, ...env } };
  const cli = (...args) => start([...args, '--mcp', file], options).ended;
  const logIn = (visit, ...flags) => login(['login', 's', '--mcp', file, ...flags], options, visit);
  const rewrite = servers => writeFileSync(file, JSON.stringify({ mcpServers: servers }));
  return { server, s, file, env, options, logins: join(state, 'fuelcell/logins'), cli, logIn, rewrite, run: code => cli('run', '-e', code) };
}
const refreshes = server => server.grants.filter(form => form.grant_type === 'refresh_token').length;

test('a 401 names the command, and a process that is running follows login and logout', async t => {
  const { server, file, env, options, logins, cli } = await desk(t);
  const session = await serve(t, file, { env });
  for (const _ of [1, 2, 3, 4]) await session.run(SCOPE);
  const { text } = await session.run(SCOPE);
  assert.ok(text.includes(`it needs a sign-in: run \`fuelcell login s --mcp ${file}\``), text);

  assert.equal((await login(advised(text), options)).status, 0);
  assert.equal(await session.value(SCOPE), 'read');
  const tokens = readdirSync(logins).find(name => name.endsWith('.json'));
  assert.deepEqual([logins, join(logins, tokens)].map(path => statSync(path).mode & 0o777), [0o700, 0o600]);

  assert.match((await cli('logout', 's')).stderr, /^signed out/);
  const refused = await session.run(SCOPE);
  assert.match(refused.error.message, /it needs a sign-in/);
  assert.deepEqual([refused.calls?.[0].outcome ?? 'error', server.calls], ['error', ['show']]);
  assert.match((await cli('logout', 's')).stderr, /not signed in/);
});

// Only on Linux does BROWSER stand in for the real one, which no PATH here can reach.
test('login starts the browser', { skip: process.platform !== 'linux' }, async t => {
  const { file, options, run } = await desk(t);
  const [PATH, BROWSER] = [folder(t), 'fetcher'];
  writeFileSync(join(PATH, BROWSER), `#!/bin/sh\nexec '${process.execPath}' -e 'fetch(process.argv[1])' "$1"\n`, { mode: 0o755 });
  const { stderr } = await start(['login', 's', '--mcp', file], { env: { ...options.env, PATH, BROWSER } }).ended;
  assert.match(stderr, /signed in to `s`/);
  assert.equal((await run(SCOPE)).stdout, '"read"\n');
});

test('no token reaches a script, a journal or a log', async t => {
  const { server, s, file, options, logins, logIn, rewrite } = await desk(t);
  const signedIn = await logIn();
  rewrite({ s, disk: filesystem(logins) });
  server.access.clear();
  const [journal, path] = [join(folder(t), 'run.journal'), join(logins, readdirSync(logins).find(name => name.endsWith('.json')))];
  const script = `[await callTool('s:show'), await callTool('disk:read_text_file', { path: '${path}' })]`;
  const traced = { env: { ...options.env, FUELCELL_LOG: 'trace' } };
  const ran = await start(['run', '--mcp', file, '--journal', journal, '-e', script], traced).ended;
  const [shown, read] = JSON.parse(ran.stdout);
  assert.match(shown.headers.authorization, /^Bearer \[redacted by fuelcell /);
  assert.match(read.content, /"refresh_token":"\[redacted by fuelcell /);

  // The server quotes the token that it refuses.
  server.access.clear();
  server.refresh.clear();
  const refused = await start(['run', '--mcp', file, '-e', SCOPE], traced).ended;
  assert.match(refused.stderr, /no use for Bearer \[redacted/);
  const said = JSON.stringify([signedIn, ran, refused]) + readFileSync(journal, 'utf8');
  assert.deepEqual([server.issued.length, server.issued.filter(secret => said.includes(secret))], [5, []]);
});

test('processes and calls that are turned away together share one refresh', async t => {
  const { server, file, env, logIn } = await desk(t);
  await logIn();
  const sessions = await Promise.all([1, 2, 3].map(() => serve(t, file, { env })));
  await Promise.all(sessions.map(session => session.value(SCOPE)));
  const refusals = t.mock.method(server.access, 'get');
  server.access.clear();
  server.beforeToken = () => until(() => refusals.mock.callCount() >= 6).then(() => undefined);
  const values = await Promise.all(sessions.map(session => session.value(`await parallel([1, 2], async () => ${SCOPE})`)));
  assert.deepEqual([values.flat(), refreshes(server), server.calls.length], [Array(6).fill('read'), 1, 9]);
});

test('a token is renewed before it expires', async t => {
  const { server, logIn, run } = await desk(t);
  server.expiresIn = 0;
  await logIn();
  server.expiresIn = 3600;
  for (const _ of [1, 2]) assert.deepEqual([(await run(SCOPE)).stdout, refreshes(server)], ['"read"\n', 1]);
});

test('a refresh outlives the call that needed it', async t => {
  const { server, file, env, logIn } = await desk(t);
  await logIn();
  const session = await serve(t, file, { env });
  await session.value(SCOPE);
  server.access.clear();
  const [cancel, held] = [new AbortController(), Promise.withResolvers()];
  server.beforeToken = () => (cancel.abort(), held.promise);
  await assert.rejects(session.run(SCOPE, { signal: cancel.signal }));
  await session.value('1');
  held.resolve();
  assert.deepEqual([await session.value(SCOPE), refreshes(server)], ['read', 1]);
});

test('an outage keeps the sign-in, and a refused refresh ends it', async t => {
  const { server, logIn, run } = await desk(t);
  await logIn();
  server.access.clear();
  server.beforeToken = () => 503;
  assert.match((await run(SCOPE)).stderr, /its token cannot be renewed.*temporarily_unavailable/);
  server.beforeToken = () => {};
  assert.equal((await run(SCOPE)).stdout, '"read"\n');
  server.access.clear();
  server.refresh.clear();
  assert.match((await run(SCOPE)).stderr, /it needs a sign-in/);
});

test('a 403 names the scope, and signing in again keeps the old ones', async t => {
  const { options, logIn, run } = await desk(t);
  await logIn();
  const command = advised((await run(`await callTool('s:write')`)).stderr);
  assert.equal(command.at(-1), '--scope=write');
  await login(command, options);
  assert.equal((await run(`(await callTool('s:write')).scope`)).stdout, '"read write"\n');
});

test("an entry's scopes are never exceeded, and a token serves only the entry that it was given to", async t => {
  const { server, s, logIn, rewrite, run } = await desk(t, { oauth: { scopes: 'own' } });
  assert.match((await logIn(fetch, '--scope', 'write')).stderr, /its entry sets the scopes/);
  await logIn();
  assert.equal((await run(SCOPE)).stdout, '"own"\n');
  assert.match((await run(`await callTool('s:write')`)).stderr, /needs the scope write: add that to its `oauth.scopes`/);

  rewrite({ s: { ...s, oauth: { scopes: 'less' } } });
  assert.match((await run(SCOPE)).stderr, /it needs a sign-in/);
  rewrite({ s: { ...s, url: `${server.origin}/open` } });
  assert.equal((await run(`(await callTool('s:show')).headers.authorization ?? 'none'`)).stdout, '"none"\n');
});

test('a registered client comes back to its own port, also with endpoints that the entry gives', async t => {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const redirectUri = `http://127.0.0.1:${probe.address().port}/oauth/back`;
  const client = { clientId: 'service', clientSecret: 'service-secret-1', scopes: ['own'], audiences: ['shop'], redirectUri };
  const { logIn, run } = await desk(t, origin => ({ oauth: { ...client, authServerMetadataUrl: `${origin}/.well-known/oauth-authorization-server` } }));
  assert.match((await logIn()).stderr, /nothing can listen on port/);
  await once(probe.close(), 'close');
  await logIn(url => {
    assert.deepEqual(['redirect_uri', 'audience'].map(name => new URL(url).searchParams.get(name)), [redirectUri, 'shop']);
    return fetch(url);
  });
  assert.equal((await run(SCOPE)).stdout, '"own"\n');
});

test('the callback waits for its own state, and reports a refusal', async t => {
  const { server, logIn } = await desk(t);
  const { status, stderr } = await logIn(async url => {
    const asked = new URL(url).searchParams;
    const back = new URL(asked.get('redirect_uri'));
    const idle = connect(back.port, back.hostname).on('error', () => {});
    t.after(() => idle.destroy());
    assert.equal((await fetch(`${back}?code=1&state=other`)).status, 404);
    assert.equal((await fetch(`${back}?error=access_denied&error_description=no%1B%5B2J&state=${asked.get('state')}`)).status, 400);
  });
  assert.deepEqual([status, server.grants], [2, []]);
  assert.match(stderr, /cannot sign in to `s`: its authorisation server says access_denied no \[2J/);
});

test("what a server says stays a short text, and its address never reaches a shell", async t => {
  const { server, s, logIn, rewrite, run } = await desk(t);
  const { routes } = server;
  await logIn();
  server.access.clear();
  routes['POST /token'] = () => [400, { error: 'server_error', error_description: `one\rtwo\u202e ${'long '.repeat(50_000)}` }];
  const { stderr } = await run(SCOPE);
  assert.match(stderr, /server_error: one two\\u202e long/);
  assert.ok(stderr.length < 5000 && !/[\r\u202e]/.test(stderr), stderr);

  const metadata = 'GET /.well-known/oauth-authorization-server';
  const [, real] = routes[metadata]();
  routes[metadata] = () => [200, { ...real, authorization_endpoint: `${server.origin}/authorize?a=$(true)` }];
  assert.match((await logIn(assert.fail)).stderr, /characters that a shell obeys/);

  routes['GET /large'] = () => [200, { ...real, padding: ' '.repeat(2 << 20) }];
  rewrite({ s: { ...s, oauth: { authServerMetadataUrl: `${server.origin}/large` } } });
  assert.match((await logIn(assert.fail)).stderr, /larger than 1 MiB/);
});

test('a service signs in by itself, and keeps its token in memory', async t => {
  const oauth = { grantType: 'client_credentials', clientId: 'service', clientSecret: 'service-secret-1' };
  const { server, s, file, env, logins, logIn, rewrite, run } = await desk(t, { oauth });
  const session = await serve(t, file, { env });
  assert.deepEqual([await session.value(`[${SCOPE}, ${SCOPE}]`), server.grants.length], [['read', 'read'], 1]);
  server.access.clear();
  assert.deepEqual([await session.value(`await parallel([1, 2], async () => ${SCOPE})`), server.grants.length], [['read', 'read'], 2]);
  assert.ok(!existsSync(logins));
  assert.match((await logIn()).stderr, /it signs in by itself/);

  rewrite({ s: { ...s, oauth: { ...oauth, clientSecret: 'wrong-secret-1' } } });
  assert.match((await run(SCOPE)).stderr, /its token cannot be renewed.*invalid_client/);
});

test('login says why a server takes none', async t => {
  const { server, s, logIn, rewrite } = await desk(t);
  for (const [servers, reason] of [
    [{ other: s }, /not among the file's servers, {"other"}/],
    [{ s: { command: 'x' } }, /not reached over HTTP/],
    [{ s: { ...s, headers: { authorization: 'Bearer x' } } }, /an authorisation of its own/],
    [{ s: { ...s, oauth: { redirectUri: 'cursor://back' } } }, /redirect address/],
    [{ s: { ...s, oauth: { issuer: `${server.origin}/other` } } }, /issuer mismatch/],
    [{ s: { ...s, oauth_resource: `${server.origin}/other` } }, /another resource/],
  ]) {
    rewrite(servers);
    const { status, stderr } = await logIn();
    assert.match(stderr, reason);
    assert.equal(status, 2);
  }
});
