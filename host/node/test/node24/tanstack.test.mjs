import assert from 'node:assert/strict';
import { test } from 'node:test';
import { chat, toolDefinition } from '@tanstack/ai';
import { createCodeMode } from '@tanstack/ai-code-mode';
import { createIsolateDriver } from 'fuelcell/tanstack';
import { z } from 'zod';

const weather = toolDefinition({ name: 'weather', description: 'Gives the weather', inputSchema: z.object({ city: z.string() }) });
const tools = [weather.server(({ city }) => ({ city, degrees: city.length }))];

/** TanStack has no mock model, so this is the least adapter: it calls the tool, and then stops. */
async function run(typescriptCode, config, options) {
  let result;
  async function* chatStream({ messages }) {
    const last = messages.at(-1);
    if (last.role === 'tool') result = JSON.parse(last.content);
    else {
      yield { type: 'TOOL_CALL_START', toolCallId: '1', toolCallName: 'execute_typescript' };
      yield { type: 'TOOL_CALL_ARGS', toolCallId: '1', delta: JSON.stringify({ typescriptCode }) };
      yield { type: 'TOOL_CALL_END', toolCallId: '1' };
    }
    yield { type: 'RUN_FINISHED', finishReason: result ? 'stop' : 'tool_calls' };
  }
  const { tool, systemPrompt } = createCodeMode({ driver: createIsolateDriver(options), tools, ...config });
  const adapter = { kind: 'text', name: 'mock', model: 'mock', chatStream };
  const events = await Array.fromAsync(chat({ adapter, tools: [tool], systemPrompts: [systemPrompt], messages: [{ role: 'user', content: 'Go' }] }));
  return { ...result, levels: events.filter(it => it.name === 'code_mode:console').map(it => it.value.level) };
}

test("a model's script calls the tools, and its logs keep their levels", async () => {
  const code = "const all: unknown[] = await Promise.all([{ city: 'Oslo' }].map(external_weather)); console.log(1); console.error(2); return all";
  assert.deepEqual(await run(code), { success: true, result: [{ city: 'Oslo', degrees: 4 }], logs: ['1', 'ERROR: 2'], levels: ['log', 'error'] });
});

test('a large number stays one, and a BigInt becomes text', async () => {
  assert.deepEqual((await run('return [2 ** 60, { id: 2n ** 64n }]')).result, [2 ** 60, { id: '18446744073709551616' }]);
});

test('failures and limits come back as errors', async () => {
  const message = async (...args) => (await run(...args)).error.message;
  assert.match(await message('await external_weather({ city: 1 })'), /Input validation failed for tool weather/);
  assert.match(await message('await external_wether({})'), /did you mean `external_weather`/);
  assert.match(await message('await new Promise(r => setTimeout(r, 1e5))', { timeout: 50 }), /50 m/);
  assert.match(await message('return new Array(4e6).fill(0).length', { memoryLimit: 8 }), /memory/);
  assert.match(await message("await external_weather({ city: 'a' })", {}, { block: ['external_weather'] }), /not allowed|blocked|denied/);
  assert.match(await message("await external_weather({ city: 'a' })", {}, { policy: () => 'ask' }), /needs an approval/);
});

test('disposing of a context ends its run', async () => {
  const context = await createIsolateDriver().createContext({ bindings: { 'external_a-b': { execute: () => context.dispose().then(() => new Promise(() => {})) } } });
  assert.equal((await context.execute("await globalThis['external_a-b']()")).error.code, 'CANCELLED');
});
