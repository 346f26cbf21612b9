import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { convertToModelMessages, generateText, jsonSchema, readUIMessageStream, stepCountIs, streamText, tool } from 'ai';
import { codeMode } from 'fuelcell/ai';
import { z } from 'zod';
import { z as z3 } from 'zod/v3';
import { invitationIn, mockModel, scriptedModel } from '../fixtures/model.mjs';
import { memoryStore, node, scratch } from '../harness.mjs';

const stopWhen = stepCountIs(9);
const hello = [{ role: 'user', content: 'Go' }];
const answer = ({ messages, request }, approved) => [
  ...messages,
  { role: 'tool', content: [{ type: 'tool-approval-response', approvalId: request.approvalId, approved }] },
];
const REFUNDS = 'const out = []; for (const dollars of [20, 900, 800]) out.push(await tools.refund({ dollars }).then(it => it.dollars, () => "no")); out';

/** Each request goes to a new process. */
function server(t) {
  const folder = scratch(t);
  const send = async (messages, crash) => {
    const { status, stdout, stderr } = await node(['test/fixtures/ai-server.mjs', JSON.stringify({ folder, code: REFUNDS, messages, crash })]);
    assert.deepEqual([status, stderr], [crash ? 'SIGKILL' : 0, '']);
    assert.doesNotMatch(stdout, /only in the journal|"record|\.journal/);
    return crash || JSON.parse(stdout);
  };
  return { send, made: () => readFileSync(join(folder, 'calls'), 'utf8').match(/\d+/g).map(Number) };
}

test('tools of each kind are declared and called, as the SDK would', async () => {
  const tools = await codeMode({
    weather: tool({ description: 'Gives the weather', inputSchema: z.object({ city: z.string(), unit: z.string().default('C') }), execute: args => args }),
    old: tool({ inputSchema: z3.object({ n: z3.number().refine(n => n > 0, 'too small') }), execute: () => Promise.reject(new Error('broken')) }),
    stream: tool({ inputSchema: jsonSchema({ type: 'object' }), async *execute(_, { context, messages }) { yield* [1, [context, messages.length]]; } }),
    browser: tool({ inputSchema: z.object({}) }),
  });
  assert.deepEqual(Object.keys(tools), ['browser', 'run_script']);
  assert.match(tools.run_script.description, /Gives the weather[^]*tools\.weather\(args: \{ city: string/);
  const code = "[await tools.weather({ city: 'Oslo' }), await tools.stream(), ...(await parallel([0, 1], n => tools.old({ n }).catch(e => /too small|broken/.exec(e.message)[0])))]";
  const options = () => ({ model: scriptedModel(code), tools, messages: hello, stopWhen, toolsContext: { run_script: { stream: 'mine' } } });
  for (const text of [(await generateText(options())).text, await streamText(options()).text]) {
    assert.deepEqual(JSON.parse(text).value, [{ city: 'Oslo', unit: 'C' }, ['mine', 1], 'too small', 'broken']);
  }
});

test('an approval and a denial each cross a restart, and no call is repeated', async t => {
  const { send, made } = server(t);
  const first = await send(hello);
  assert.deepEqual([first.request.toolCall.input.calls, made()], [[{ id: 1, tool: 'refund', args: { dollars: 900 } }], [20]]);
  const second = await send(answer(first, true));
  assert.deepEqual([second.request.toolCall.input.calls[0].args, made()], [{ dollars: 800 }, [20, 900]]);
  // The same approval again only brings up the call that now waits.
  const again = await send(answer(first, true));
  assert.deepEqual([again.request.toolCall.input, made()], [second.request.toolCall.input, [20, 900]]);
  assert.equal((await send(answer(second, false))).text, '{"value":[20,900,"no"]}');
  assert.deepEqual([(await send(answer(second, true))).text, made()], ['{"value":[20,900,"no"]}', [20, 900]]);
});

test('after a crash in the call, its approval does not count twice', async t => {
  const { send, made } = server(t);
  const approval = answer(await send(hello), true);
  await send(approval, true);
  const { request } = await send(approval);
  assert.deepEqual([request.toolCall.input.calls, made()], [[{ id: 1, tool: 'refund', args: { dollars: 900 }, inDoubt: true }], [20, 900]]);
});

test('messages that do not match the journal approve nothing', async () => {
  const made = [];
  const refund = tool({ inputSchema: z.object({ dollars: z.number() }), needsApproval: true, execute: ({ dollars }) => made.push(dollars) });
  const tools = await codeMode({ refund }, { journals: memoryStore(), onError() {} });
  const model = scriptedModel('await tools.refund({ dollars: 900 })');
  const paused = await generateText({ model, tools, messages: hello, stopWhen });
  const request = paused.content.find(part => part.type === 'tool-approval-request');
  const messages = answer({ request, messages: [...hello, ...paused.responseMessages] }, true);
  const reply = async (from, to) => {
    const changed = JSON.parse(JSON.stringify(messages).replaceAll(from, to));
    return (await generateText({ model: mockModel(output => output.value), tools, messages: changed })).text;
  };
  const { ticket } = request.toolCall.input;
  assert.match(await reply('"dollars":900', '"dollars":9'), /Nothing was done/);
  assert.match(await reply(ticket, `${ticket}0`), /Nothing was done/);
  assert.match(await reply(ticket, `${'0'.repeat(32)}-1`), /No paused script/);
  assert.match(await reply(ticket, `../${ticket}`), /No paused script/);
  // The SDK lets this setting overrule `needsApproval`.
  assert.match((await generateText({ model, tools, messages: hello, stopWhen, toolApproval: () => undefined })).text, /needs a person's approval/);
  assert.deepEqual(made, []);
  await Promise.all([0, 1].map(() => generateText({ model, tools, messages, stopWhen })));
  assert.deepEqual(made, [900]);
});

test("a browser sees the true calls, which the model need not copy, and the SDK's signature covers them", async () => {
  const made = [];
  const refund = tool({ inputSchema: z.object({ dollars: z.number() }), needsApproval: true, execute: ({ dollars }) => made.push(dollars) });
  const tools = await codeMode({ refund }, { journals: memoryStore() });
  const model = scriptedModel("await tools.refund({ dollars: 1e18 }); store('paid', true)");
  const settings = { model, tools, stopWhen, experimental_toolApprovalSecret: 'secret' };
  const stream = streamText({ ...settings, messages: hello }).toUIMessageStream();
  const message = JSON.parse(JSON.stringify((await Array.fromAsync(readUIMessageStream({ stream }))).at(-1)));
  const part = message.parts.at(-1);
  assert.match(message.parts.find(it => it.output).output.text, /resume_script with: \{"ticket":"[\w-]+"\}$/);
  assert.deepEqual([part.state, part.input.calls], ['approval-requested', [{ id: 0, tool: 'refund', args: { dollars: 1e18 } }]]);

  Object.assign(part, { state: 'approval-responded', approval: { ...part.approval, approved: true } });
  const messages = [...hello, ...(await convertToModelMessages([message]))];
  const { responseMessages } = await generateText({ ...settings, messages });
  const later = await generateText({ ...settings, model: scriptedModel("load('paid')"), messages: [...messages, ...responseMessages, ...hello] });
  assert.deepEqual([made, later.text], [[1e18], '{"value":true}']);
});

test("the SDK's `toolApproval` setting applies to a script's calls", async () => {
  const inputSchema = z.object({ n: z.number() });
  const inner = { plain: tool({ inputSchema, execute: () => 'ran' }), marked: tool({ inputSchema, needsApproval: true, execute: () => 'ran' }) };
  const outcome = async (name, toolApproval, options) => {
    const tools = await codeMode(inner, { toolApproval, journals: memoryStore(), onError() {}, ...options });
    const model = scriptedModel(`await tools.${name}({ n: 5 }).catch(error => error.message)`);
    const { content, text } = await generateText({ model, tools, messages: hello, stopWhen });
    return content.some(part => part.type === 'tool-approval-request') ? 'asked' : JSON.parse(text).value;
  };
  assert.equal(await outcome('plain', { plain: 'user-approval' }), 'asked');
  assert.equal(await outcome('plain', { plain: async ({ n }) => (n > 4 ? 'user-approval' : undefined) }), 'asked');
  assert.equal(await outcome('plain', ({ toolCall }) => toolCall.toolName === 'plain' && toolCall.input.n === 5 && 'user-approval'), 'asked');
  assert.equal(await outcome('plain', { marked: 'denied' }), 'ran');
  assert.equal(await outcome('marked', { plain: 'approved' }), 'asked');
  assert.equal(await outcome('marked', { marked: 'approved' }), 'ran');
  assert.equal(await outcome('plain', { plain: 'approved' }, { policy: () => 'ask' }), 'asked');
  assert.match(await outcome('plain', { plain: { type: 'denied', reason: 'not today' } }, { policy: () => 'ask' }), /not today/);
  assert.match(await outcome('plain', { plain: () => true }), /denied/);
  await assert.rejects(codeMode(inner, { toolApproval: { plane: 'denied' } }), /`plane`/);
});

test('state follows the messages: across a restart, into a fork, and never into another conversation', async t => {
  const journals = scratch(t);
  const turn = async (messages, code = "store('n', (load('n') ?? 0) + 1); load('n')") => {
    const tools = await codeMode({}, { journals });
    const { text, responseMessages } = await generateText({ model: scriptedModel(code), tools, messages, stopWhen });
    return { value: JSON.parse(text).value, next: JSON.parse(JSON.stringify([...messages, ...responseMessages, ...hello])) };
  };
  const first = await turn(hello);
  const second = await turn(first.next);
  assert.deepEqual([first, await turn(hello), second, await turn(first.next), await turn(second.next)].map(it => it.value), [1, 1, 2, 2, 3]);
  const quoting = await turn(hello, `(${JSON.stringify(second.next)})`);
  assert.equal((await turn(quoting.next)).value, 1);
});

test('the calls of one step each keep their changes to the state', async () => {
  const { run_script } = await codeMode({}, { journals: memoryStore() });
  const messages = [];
  async function step(...scripts) {
    const outputs = await Promise.all(scripts.map(code => run_script.execute({ code }, { messages })));
    messages.push({ role: 'tool', content: outputs.map(value => ({ type: 'tool-result', toolName: 'run_script', output: { type: 'json', value } })) });
    return outputs[0].text;
  }
  await step("store('kept', 1); store('gone', 2); store('changed', 3)");
  await step("store('gone', undefined)", "store('changed', 2n ** 64n)", "store('__proto__', 5)");
  assert.equal(await step("['kept', 'gone', 'changed', '__proto__'].map(key => load(key))"), '{"value":[1,null,18446744073709551616,5]}');
});

test('of the scripts of one step that change a key, the later is told, also after approvals', async () => {
  let made = 0;
  const inner = { pay: tool({ inputSchema: z.object({}), needsApproval: true, execute: () => ++made }) };
  const tools = await codeMode(inner, { journals: memoryStore(), budget: 1000 });
  const add = "store('n', (load('n') ?? 0) + 1)";
  const scripts = (...codes) => codes.map(code => ['run_script', { code }]);
  for (const generate of [generateText, streamText]) {
    const messages = [...hello];
    const replies = async (model, given = messages) => {
      const added = await (await generate({ model, tools, messages: given })).responseMessages;
      return { added, texts: added.flatMap(it => (it.role === 'tool' ? it.content.map(part => part.output.value) : [])) };
    };
    const step = async calls => {
      const { added, texts } = await replies(mockModel(() => calls));
      messages.push(...added);
      return texts;
    };
    const refused = texts => texts.filter(text => text.includes('changed "n" after this one started')).length;
    assert.equal(refused(await step(scripts(`${add}; store('a', 1)`, `${add}; store('b', 1)`, "store('c', 1)"))), 1);
    assert.deepEqual(await step(scripts("[load('n'), (load('a') ?? 0) + (load('b') ?? 0), load('c')]")), ['{"value":[1,1,1]}']);

    const paused = await step(scripts(`await tools.pay(); ${add}`, `await tools.pay(); ${add}`));
    await step(paused.map(text => ['resume_script', invitationIn(text)]));
    const requests = messages.at(-1).content.filter(it => it.type === 'tool-approval-request');
    messages.push({ role: 'tool', content: requests.map(({ approvalId }) => ({ type: 'tool-approval-response', approvalId, approved: true })) });
    // A reply that is regenerated does not clash with its first version.
    assert.equal(refused((await replies(mockModel(() => 'done'))).texts), 1);
    assert.equal(refused(await step('done')), 1);
    assert.deepEqual(await step(scripts("load('n')")), ['{"value":2}']);

    const cut = await step(scripts(...[...'xy'].map(key => `store('${key}', 1); '${key}'.repeat(5000)`)));
    assert.equal(cut.filter(text => text.includes('not kept: "cut:1"')).length, 1);
    assert.deepEqual(await step(scripts("load('x') + load('y')")), ['{"value":2}']);
  }
  assert.equal(made, 4);
});

test('the scripts of one step cannot fill the state past its limit', async () => {
  const tools = await codeMode({}, { journals: memoryStore(), limits: { maxStateBytes: 1000 } });
  const messages = [...hello];
  const step = async (...codes) => {
    const model = mockModel(() => codes.map(code => ['run_script', { code }]));
    messages.push(...(await generateText({ model, tools, messages })).responseMessages);
    return messages.at(-1).content.map(part => part.output.value);
  };
  const replies = await step("store('a', 'a'.repeat(600))", "store('b', 'b'.repeat(600))");
  assert.deepEqual(await step("(load('a') ?? '').length + (load('b') ?? '').length"), ['{"value":600}']);
  assert.equal(replies.filter(text => text.includes('left no room')).length, 1);
});

test("a store's failure goes to onError, and the model still learns what the script did", async () => {
  const logged = [];
  const fail = () => Promise.reject(new Error('password=hunter2'));
  const inner = { mail: tool({ inputSchema: z.object({}), needsApproval: true, execute() {} }) };
  const tools = await codeMode(inner, { journals: { append: fail, read: fail }, onError: error => logged.push(error.message) });
  const reply = async model => (await generateText({ model, tools, messages: hello, stopWhen })).text;
  assert.equal(await reply(scriptedModel("store('a', 1); 7")), '{"value":7}\nThe server failed to keep what the script stored.');
  assert.match(await reply(scriptedModel('await tools.mail()')), /failed to keep the paused script, so it cannot go on\.$/);
  const resumed = await reply(mockModel(output => output?.value ?? ['resume_script', { ticket: `${'0'.repeat(32)}-1` }]));
  assert.match(resumed, /failed on the server/);
  assert.doesNotMatch(resumed, /hunter2/);
  assert.deepEqual(logged, Array(3).fill('password=hunter2'));
});

test('images reach the model, and an abort reaches the tool', async () => {
  const controller = new AbortController();
  let signal;
  const execute = (_, { abortSignal }) => ((signal = abortSignal), controller.abort(), new Promise(() => {}));
  const tools = await codeMode({ hang: tool({ inputSchema: z.object({}), execute }) });
  const code = "({ type: 'image', data: 'aGVsbG8=', mimeType: 'image/png' })";
  const model = mockModel(output => (output ? output.value[1].mediaType : ['run_script', { code }]));
  assert.equal((await generateText({ model, tools, messages: hello, stopWhen })).text, 'image/png');
  await assert.rejects(generateText({ model: scriptedModel('await tools.hang()'), tools, messages: hello, stopWhen, abortSignal: controller.signal }));
  assert.equal(signal.aborted, true);
});
