// The files of ./files are model-written, each after its maker's documentation. PROJECT and ORIGIN
// in them stand for the test's folder and server.
import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { configure, filesystem, folder, node, serve, until } from './harness.js';
import { start } from './person.js';
import { guarded } from './servers/guarded.js';

const mirror = node('servers/mirror.js');
const MARKER = /^\[redacted by fuelcell \w+ \d+\]$/;
const sample = name => readFileSync(new URL(`files/${name}`, import.meta.url), 'utf8');
const SHOW_ALL = `const shown = {};
  for (const server of Object.keys(tools)) shown[server] = { ...(await tools[server].show()), tools: Object.keys(tools[server]).sort().join(' ') };
  shown`;

/** A home with a project in it, and with `mirror` on the PATH. */
async function desk(t) {
  const [home, { origin }] = [folder(t), await guarded(t)];
  const project = join(home, 'shop');
  const write = (path, text, mode) => {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text.replaceAll('ORIGIN', origin).replaceAll('PROJECT"', `${project}"`), { mode });
    return join(home, path);
  };
  write('bin/mirror', `#!/bin/sh\nexec '${mirror.command}' '${mirror.args[0]}' "$@"\n`, 0o755);
  write('shop/.env', sample('project.env'));
  const { XDG_CACHE_HOME = join(process.env.HOME, '.cache') } = process.env;
  const base = { HOME: home, PATH: `${home}/bin:/usr/bin:/bin`, XDG_CACHE_HOME, REGION: 'north' };
  const show = async (path, text, { env, cwd = home } = {}) => {
    const { stdout, stderr } = await start(['run', '--mcp', write(path, text), '-e', SHOW_ALL], { cwd, env: { ...base, ...env } }).ended;
    return { shown: JSON.parse(stdout || assert.fail(stderr)), warnings: stderr.match(/(?<=WARN ).*/g) ?? [] };
  };
  return { home, project, write, show };
}

test("Claude Desktop's file", async t => {
  const { home, show } = await desk(t);
  const { shown, warnings } = await show('claude_desktop_config.json', sample('claude-desktop.json'), { env: { REGION: 'a"; exit; "' } });
  assert.deepEqual([shown.notes.args, shown.notes.env.PASSWORD, shown.notes.env.REGION], [[`${home}/notes`], 'pa$$word', undefined]);
  assert.deepEqual([shown.wrapped.args, warnings], [['one', 'a"; exit; "'], []]);
});

test("Claude Code's file gives the servers of the current project", async t => {
  const { project, write, show } = await desk(t);
  write('shop/.git/HEAD', '');
  write('.claude/settings.json', '{"permissions": {"deny": ["Read(./.env)", "mcp__shared__drop"]}}');
  const { shown, warnings } = await show('.claude.json', sample('claude-code.json'), { cwd: dirname(write('shop/src/a', '')) });
  assert.deepEqual([Object.keys(shown).sort(), warnings], [['shared', 'web'], []]);
  assert.deepEqual([shown.shared.args, shown.shared.tools, shown.shared.cwd], [['north/data'], 'show wait', `${project}/src`]);
  assert.equal(shown.web.headers['x-region'], 'north');

  const outside = await show('.claude.json', sample('claude-code.json'));
  assert.deepEqual([Object.keys(outside.shown).sort(), outside.shown.shared.args], [['paused', 'shared', 'web'], ['user']]);
  assert.deepEqual(outside.warnings, ['the MCP servers under `projects` are for other folders than this']);
});

test("a project's .mcp.json, with the settings beside it", async t => {
  const { project, write, show } = await desk(t);
  write('shop/.claude/settings.local.json', '{"disabledMcpjsonServers": ["b"]}');
  const bare = '{"a": {"command": "mirror", "args": ["${CLAUDE_PROJECT_DIR:-.}"]}, "b": {"command": "mirror"}}';
  const { shown, warnings } = await show('shop/.mcp.json', bare);
  assert.deepEqual([Object.keys(shown), shown.a.args, shown.a.cwd], [['a'], [project], project]);
  assert.deepEqual(warnings, [`the MCP server \`b\` is not available: it is switched off in ${project}/.claude/settings.local.json`]);
});

test("a client's restrictions hold both from the project and from the home folder", async t => {
  const { project, write, show } = await desk(t);
  const offered = async (...args) => Object.entries((await show(...args)).shown).map(([name, { tools }]) => `${name}: ${tools}`);
  const list = '"mcpServers": {"a": {"command": "mirror"}, "b": {"command": "mirror"}}';
  write('.claude/settings.json', '{"permissions": {"deny": ["mcp__a__drop"]}}');
  write('shop/.claude/settings.local.json', '{"permissions": {"deny": ["mcp__a__wait"]}}');
  const user = `{${list}, "projects": {"PROJECT": {"disabledMcpServers": ["b"]}}}`;
  assert.deepEqual(await offered('.claude.json', user, { cwd: project }), ['a: show']);
  assert.deepEqual(await offered('shop/.mcp.json', `{${list}}`), ['a: show']);

  write('.gemini/mcp-server-enablement.json', '{"b": {"enabled": false}}');
  write('.gemini/settings.json', '{"tools": {"exclude": ["drop"]}}');
  assert.deepEqual(await offered('shop/.gemini/settings.json', `{${list}}`), ['a: show wait']);
});

test('a path with `..` tells the project as a plain one does', async t => {
  const { project, write } = await desk(t);
  const text = JSON.stringify({ mcpServers: { s: { ...mirror, env: { NAME: '${workspaceFolderBasename}' } } } });
  const cwd = dirname(write('shop/src/a', ''));
  const env = { XDG_CACHE_HOME: join(process.env.HOME, '.cache'), ...process.env, HOME: dirname(project) };
  for (const [path, file, expected] of [['shop/.cursor/mcp.json', '../.cursor/mcp.json', [project, 'shop']], ['.cursor/mcp.json', '../../.cursor/mcp.json', [cwd, 'src']]]) {
    write(path, text);
    const { stdout } = await start(['run', '--mcp', file, '-e', 'const { cwd, env } = await tools.s.show(); [cwd, env.NAME]'], { cwd, env }).ended;
    assert.deepEqual(JSON.parse(stdout), expected);
  }
});

test("Cursor's file, and an env file", async t => {
  const { home, write, show } = await desk(t);
  for (const text of [sample('project.env'), '\ufeff' + sample('project.env').replace(/^#.*\n/, '').replaceAll('\n', '\r\n')]) {
    write('shop/.env', text);
    const { shown, warnings } = await show('shop/.cursor/mcp.json', sample('cursor.json'));
    assert.deepEqual([shown.line.args, shown.web.headers['x-region'], warnings], [['--name', 'shop', `${home}/x`], 'north', []]);
    const { LEVEL, GREETING, PRICE, HASH, FOLDER, API_TOKEN } = shown.line.env;
    assert.deepEqual([LEVEL, GREETING, PRICE, HASH, FOLDER], ['from the file', 'two\nlines', '$5 # each', '$2b$10$abc', 'C:\\temp\\new']);
    assert.match(API_TOKEN, MARKER);
  }
  rmSync(join(home, 'shop/.env'));
  assert.match((await show('shop/.cursor/mcp.json', sample('cursor.json'))).warnings[0], /`line` is not available: `envFile` names a file that cannot be used/);
});

test("VS Code's file, also within its settings", async t => {
  const { project, show } = await desk(t);
  for (const [name, text] of [['mcp', sample('vscode.jsonc')], ['settings', `{"editor.tabSize": 2, "mcp": ${sample('vscode.jsonc')}}`]]) {
    const { shown, warnings } = await show(`shop/.vscode/${name}.json`, text, { env: { FUELCELL_INPUT_DB_PIN: 'letmein', NO_PROXY: 'intranet' } });
    const { args, env, cwd } = shown.db;
    assert.deepEqual([args.slice(0, 2), cwd, env.PORT, env.LEVEL, env.NO_PROXY], [[`${project}/db`, 'dev'], project, '5432', 'from the entry', undefined]);
    assert.match(args[2], MARKER);
    assert.deepEqual(warnings, ['the MCP server `boxed` is not available: `sandboxEnabled` is a restriction that fuelcell cannot apply']);
  }
});

test("Windsurf's file", async t => {
  const { write, show } = await desk(t);
  write('key.txt', '9Fk3Pq7Ws2Yd5Hn8Bv4C\n');
  const { shown, warnings } = await show('.codeium/windsurf/mcp_config.json', sample('windsurf.json'));
  assert.deepEqual([shown.local.tools, shown.web.headers['x-region'], warnings], ['show wait', 'north', []]);
  assert.match(shown.local.args[0], MARKER);
});

test("Gemini CLI's file", async t => {
  const { project, write, show } = await desk(t);
  write('shop/tools/a', '');
  const { shown, warnings } = await show('shop/.gemini/settings.json', sample('gemini.json'));
  assert.deepEqual([Object.keys(shown).sort(), shown.local.tools, shown.web.tools, warnings], [['local', 'web'], 'show', 'show', []]);
  assert.deepEqual([shown.local.cwd, shown.local.env.ZONE, shown.web.headers['x-region']], [`${project}/tools`, 'north', 'north']);

  write('shop/.gemini/mcp-server-enablement.json', '{"local": {"enabled": false}}');
  assert.deepEqual(Object.keys((await show('shop/.gemini/settings.json', sample('gemini.json'))).shown), ['web']);
});

test("Copilot CLI's file", async t => {
  const { show } = await desk(t);
  const { shown, warnings } = await show('.copilot/mcp-config.json', sample('copilot.json'));
  assert.deepEqual([shown.local.tools, shown.local.env.ZONE, shown.web.tools, shown.web.headers['x-region'], warnings], ['show', 'north', 'show write', 'north', []]);
});

test("Codex's file", async t => {
  const { show } = await desk(t);
  const env = { SHOP_TOKEN: '3Gt8Mz5Qc1Vx7Lr4Jb9', WEB_PASS: 'made-up-123' };
  const { shown: { local, web, old }, warnings } = await show('.codex/config.toml', sample('codex.toml'), { env });
  assert.deepEqual([local.args, local.env.REGION, local.env.LEVEL, local.tools, old, warnings], [['${REGION}'], 'north', '2', 'drop show', undefined, []]);
  assert.deepEqual([web.tools, web.headers['x-fixed'], web.headers['x-region'], web.headers['x-absent']], ['show', 'yes', 'north', undefined]);
  assert.match(local.env.SHOP_TOKEN, MARKER);
  assert.match(web.headers.authorization.replace(/^Bearer /, ''), MARKER);
});

test('a child gets the proxy and the certificates, and is found as a shell would find it', async t => {
  const { home, show } = await desk(t);
  const mcpServers = {
    byPath: { command: 'mirror', env: { PATH: '~/bin' } },
    byFolder: { command: './mirror', cwd: '~/bin' },
    byHome: { command: '~/bin/mirror' },
    lost: { command: 'mirror' },
    nowhere: { command: '~/bin/mirror', cwd: '~/none' },
  };
  const env = { PATH: '/bin', https_proxy: 'http://me:5Tn8Qw2Zr6Xk9Lp3@localhost:9', NODE_USE_SYSTEM_CA: '0', SSL_CERT_DIR: home, OTHER: 'x' };
  const { shown, warnings } = await show('servers.json', JSON.stringify({ mcpServers }), { env });
  assert.deepEqual([Object.keys(shown).sort(), shown.byHome.env.SSL_CERT_DIR, shown.byHome.env.OTHER], [['byFolder', 'byHome', 'byPath'], home, undefined]);
  assert.match(shown.byHome.env.https_proxy, /^http:\/\/me:\[redacted by fuelcell .*\]@localhost:9$/);
  assert.match(warnings.sort().join('\n'), /`lost`.*no executable file.*\n.*`nowhere`.*`cwd` is no folder/);
});

test("an entry's wish for an approval holds in a plain run, whatever is trusted", async t => {
  const file = configure(t, { s: { ...mirror, default_tools_approval_mode: 'writes' } });
  const options = { env: { ...process.env, XDG_STATE_HOME: folder(t) } };
  const journal = join(folder(t), 'run.journal');
  const paused = await start(['run', '--json', '--journal', journal, '--trust', '*', '--mcp', file, '-e', `await tools.s.show(); await tools.s.drop(); 7`], options).ended;
  assert.deepEqual([paused.status, JSON.parse(paused.stdout).pending.map(call => call.tool)], [3, ['s:drop']]);
  assert.equal((await start(['resume', journal, '--mcp', file, '--approve', '1'], options).ended).stdout, '7\n');
  assert.match((await start(['replay', journal], options).ended).stdout, /hold +#1 \(ask\)[^]*\n7\n$/);
});

test("an entry's timeouts hold", async t => {
  const silent = { command: 'sh', args: ['-c', 'cat >/dev/null'], startup_timeout_ms: 50 };
  const session = await serve(t, { s: { ...mirror, tool_timeout_sec: 0.05 }, silent });
  const { error, calls } = await session.run(`await tools.s.wait({ until: '${join(folder(t), 'never')}' })`);
  assert.match(error.message, /passed its server's timeout of 50ms/);
  assert.equal(calls[0].outcome, 'unknown');
  await until(() => /`silent` is not available: it does not answer/.test(session.stderr));
});

const isRunning = pid => {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
};

test('a changed file is picked up between runs, and unchanged servers keep running', async t => {
  const envFile = join(folder(t), '.env');
  writeFileSync(envFile, 'LEVEL=1');
  const [kept, fed] = [{ ...mirror, odd: 1 }, { ...mirror, envFile }];
  const file = configure(t, { kept, fed, narrowed: mirror, gone: mirror });
  const session = await serve(t, file);
  const before = await session.value(SHOW_ALL);

  writeFileSync(file, JSON.stringify({ mcpServers: { added: mirror, kept, fed, narrowed: { ...mirror, excludeTools: ['drop', 'dorp'] } } }));
  const after = await session.value(SHOW_ALL);
  assert.deepEqual([Object.keys(after).sort(), after.narrowed.tools], [['added', 'fed', 'kept', 'narrowed'], 'show wait']);
  assert.deepEqual([after.kept.pid, after.fed.pid], [before.kept.pid, before.fed.pid]);
  await until(() => !isRunning(before.gone.pid) && !isRunning(before.narrowed.pid));

  writeFileSync(envFile, 'LEVEL=22');
  assert.equal(await session.value(`(await tools.fed.show()).env.LEVEL`), '22');

  writeFileSync(file, '{"mcpServers": {');
  for (const _ of [1, 2]) assert.equal(await session.value(`(await tools.kept.show()).pid`), before.kept.pid);
  await until(() => /stay as they were: it is not JSON/.test(session.stderr));
  assert.deepEqual([/stay as they were/g, /`odd` has no effect/g, /has no tool "d\w+" to leave out/g].map(it => session.stderr.match(it).length), [1, 1, 1]);
});

test('a run keeps the servers that it began with', async t => {
  const file = configure(t, {});
  const signal = join(dirname(file), 'go');
  // The first script removes `s` from the file, and waits for the second.
  const editor = filesystem(dirname(file));
  writeFileSync(file, JSON.stringify({ mcpServers: { s: mirror, editor } }));
  const { child, output, ended } = start(['batch', '--jobs', '2', '--mcp', file]);
  const send = code => child.stdin.write(JSON.stringify({ id: 0, code }) + '\n');
  send(`const { pid } = await tools.s.show();
    await tools.editor.write_file(${JSON.stringify({ path: file, content: JSON.stringify({ mcpServers: { editor } }) })});
    await tools.s.wait({ until: '${signal}' });
    pid === (await tools.s.show()).pid`);
  await until(() => readFileSync(file, 'utf8').startsWith('{"mcpServers":{"editor"'));
  send(`await tools.editor.write_file({ path: '${signal}', content: '' }); Object.keys(tools)`);
  child.stdin.end();
  await ended;
  assert.deepEqual(output.stdout.trim().split('\n').map(line => JSON.parse(line).value), [true, ['editor']], output.stderr);
});
