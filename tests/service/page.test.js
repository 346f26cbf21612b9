import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { launch } from 'puppeteer-core';
import { serve as serveMcp, until } from '../mcp/harness.js';
import { cli, cliJson, serve, sql, sqlite, team } from './harness.js';

async function signIn(t, server, token) {
  // Chromium's own sandbox does not start as root, and the only pages are ours.
  const browser = await launch({ executablePath: '/usr/bin/chromium', args: ['--no-sandbox'], timeout: 0 });
  t.after(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  await page.goto(server.url);
  await page.type('[name=token]', token);
  await Promise.all([page.waitForNavigation(), page.keyboard.press('Enter')]);
  return page;
}

const press = (page, selector) => Promise.all([page.waitForNavigation(), page.click(selector)]);
const text = (page, selector = 'main') => page.$eval(selector, part => part.textContent);

test('a person sees runs come, and rules on their calls singly and together', async t => {
  const { server, tokens, agent, database } = await team(t, sqlite);
  const page = await signIn(t, server, tokens.approver);
  assert.match(await text(page), /No run waits/);
  const { runId } = await agent.run(`const days = await tools.db.get({ key: 'days-overdue' });
const people = ['ana', 'ben', 'cy'].map(name => name + '@example.com');
await Promise.all(people.map(to =>
  tools.mail.send({ to, body: \`Hello,\\nyour invoice is \${days} days overdue.\` }).catch(error => error.message)))`);
  await page.waitForSelector('article');
  assert.match(await text(page), /Calls so far: 1.*db:get ok.*toben@example.combodyHello,\nyour invoice is 7 days/s);
  if (process.env.UPDATE_EXPECT) await page.screenshot({ path: new URL('../../docs/approvals.png', import.meta.url).pathname, fullPage: true });

  await page.setViewport({ width: 360, height: 640 });
  assert.equal(await page.evaluate('document.documentElement.scrollWidth'), 360);

  // Enter in the field rules on nothing, and what was typed outlasts an update.
  await page.type('[name=reason]', 'has paid\n');
  await cli(database, 'runs', 'approve', runId, '1');
  await page.waitForSelector('[value="deny 1:ask"]', { hidden: true });
  await press(page, '[value="deny 2:ask"]');
  await page.focus('[name=for-tool]');
  await page.keyboard.press('Space');
  await page.keyboard.press('Tab');
  await Promise.all([page.waitForNavigation(), page.keyboard.press('Enter')]);
  assert.deepEqual((await agent.rule(runId)).value, ['sent', 'the call was denied: has paid', 'sent']);

  const together = await agent.run('await Promise.all([1, 2, 3].map(n => tools.mail.send({ n })))');
  await (await page.waitForSelector(`#run-${together.runId} [value="1:ask"]`)).click();
  await page.click('[name=for-tool]');
  await press(page, '[value=approve]');
  assert.match(await text(page), /nothing was approved.*#1/);
  assert.equal((await agent.get(together.runId)).pending.length, 3);

  // The plain address leads to the login's own.
  await page.goto(server.url);
  await (await page.waitForSelector(`#run-${together.runId} [value="1:ask"]`)).click();
  await press(page, '[value=approve]');
  assert.deepEqual((await agent.rule(together.runId)).pending.map(call => call.id), [1]);

  await press(page, 'nav a[href$="/runs"]');
  await press(page, `a[href="runs/${runId}"]`);
  assert.match(await text(page), /succeeded.*Approved by operator.*Denied by approver at .* UTC: has paid.*Timeline.*all other calls to its tool.*return/s);

  // Only a run that has changed is read again.
  sql(database, `UPDATE journals SET lines = 'damaged' WHERE run = '${together.runId}'`);
  const later = await agent.run('await tools.mail.send()');
  await press(page, 'nav a');
  assert.deepEqual(await page.$$eval('article:has(form)', cards => cards.map(it => it.id)), [`run-${later.runId}`, `run-${together.runId}`]);
});

test('the page rules on the runs of `mcp`, and says when a ruling is only kept', async t => {
  const { server, tokens, database, flags } = await team(t, sqlite);
  const mcp = await serveMcp(t, {}, { flags: [...flags, '--database', database] });
  await mcp.run('await tools.mail.send()');
  const page = await signIn(t, server, tokens.approver);
  await press(page, '[value="approve 0:ask"]');
  assert.equal((await mcp.result({})).value, 'sent');

  await mcp.run('await tools.mail.send()');
  await mcp.client.close();
  await page.reload();
  await press(page, '[value="approve 0:ask"]');
  assert.match(await text(page), /not gone through yet.*it is kept/);
});

test("a script's text stays text, and only the page's own forms count", async t => {
  const { server, tokens, agent, database, flags } = await team(t, sqlite);
  const markup = '</pre><img src=x onerror="document.title=1"><script>document.title=1</script>';
  const { runId } = await agent.run(`await tools.mail.send({ [${JSON.stringify(markup)}]: 'a\\u202eb\\u200b' })`, { session: markup });
  const page = await signIn(t, server, tokens.agent);
  assert.match(await text(page), /lacks the role approve/);
  await page.type('[name=token]', tokens.approver);
  const [response] = await press(page, 'button');
  assert.match(response.headers()['content-security-policy'], /default-src 'none'.*frame-ancestors 'none'/);
  assert.deepEqual([await text(page, 'dt'), await text(page, 'dd'), await page.$$('main img, main script')], [markup, 'aU+202EbU+200B', []]);

  const [{ name, value, httpOnly, sameSite }] = await page.browser().cookies();
  assert.deepEqual([httpOnly, sameSite, value.includes(tokens.approver)], [true, 'Strict', false]);
  const post = (csrf, headers) => fetch(`${page.url()}runs/${runId}/rulings`, {
    method: 'POST', redirect: 'manual', headers: { cookie: `${name}=${value}`, ...headers }, body: new URLSearchParams({ csrf, action: 'approve 0:ask' }),
  });
  assert.equal((await post('guess')).status, 403);
  assert.equal((await post(await page.$eval('[name=csrf]', it => it.value), { origin: 'http://other.test' })).status, 403);
  assert.equal((await agent.get(runId)).status, 'paused');

  // Another server on the same host is not sent the cookie.
  const neighbour = createServer((request, answer) => answer.end(`cookie: ${request.headers.cookie}`)).listen(0, '127.0.0.1');
  t.after(() => neighbour.close().closeAllConnections());
  await once(neighbour, 'listening');
  const home = page.url();
  await page.goto(`http://127.0.0.1:${neighbour.address().port}/`);
  assert.equal(await text(page, 'body'), 'cookie: undefined');
  await page.goto(home);

  // The login outlasts a crash, which leaves a call in doubt.
  agent.run('await tools.slow()').catch(() => {});
  const crashed = await until(async () => (await agent.list('status=running')).runs[0]);
  await server.stop();
  await page.waitForSelector('::-p-text(does not answer)');
  await serve(t, database, [...flags, '--listen', new URL(server.url).host]);
  await page.waitForSelector('[value="answer 0:in_doubt"]');
  await press(page, '[value="answer 0:in_doubt"]');
  assert.equal((await cliJson(database, 'runs', 'show', crashed.runId)).rulings[0].action, 'answer');

  await Promise.all([page.waitForNavigation(), cli(database, 'tokens', 'revoke', 'approver')]);
  assert.match(page.url(), /sign-in$/);
});
