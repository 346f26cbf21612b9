import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { generateText, jsonSchema, stepCountIs, streamText, tool } from 'ai';
import { codeMode } from 'fuelcell/ai';
import { z } from 'zod';
import { z as z3 } from 'zod/v3';
import { mockModel, scriptedModel } from '../fixtures/model.mjs';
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

test('state stays in its conversation', async () => {
  const tools = await codeMode({});
  const turn = async messages => {
    const model = scriptedModel("store('n', (load('n') ?? 0) + 1); load('n')");
    const { text, responseMessages } = await generateText({ model, tools, messages, stopWhen });
    return { n: JSON.parse(text.split('\n')[0]).value, next: [...messages, ...responseMessages, ...hello] };
  };
  const first = await turn(hello);
  assert.deepEqual([first.n, (await turn(hello)).n, (await turn(first.next)).n, (await turn(first.next)).n], [1, 1, 2, 3]);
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
