import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Agent } from '@mastra/core/agent';
import { MastraLanguageModelV2Mock } from '@mastra/core/test-utils/llm-mock';
import { createCodeMode, createTool } from '@mastra/core/tools';
import { createTransport } from 'fuelcell/mastra';
import { z } from 'zod';

process.env.MASTRA_TELEMETRY_DISABLED = '1';

const weather = createTool({
  id: 'get-weather',
  description: 'Gives the weather',
  inputSchema: z.object({ city: z.string() }),
  execute: async ({ city }) => ({ city, degrees: city.length }),
});

async function run(code, config) {
  const { tool, instructions } = createCodeMode({ tools: { weather }, ...config }, createTransport());
  async function doGenerate({ prompt }) {
    const last = prompt.at(-1);
    const content = last.role === 'tool'
      ? { type: 'text', text: JSON.stringify(last.content[0].output.value) }
      : { type: 'tool-call', toolCallId: '1', toolName: tool.id, input: JSON.stringify({ code }) };
    return { content: [content], finishReason: content.text ? 'stop' : 'tool-calls', usage: {}, warnings: [] };
  }
  const agent = new Agent({ id: 'test', name: 'test', instructions, model: new MastraLanguageModelV2Mock({ doGenerate }), tools: { [tool.id]: tool } });
  return JSON.parse((await agent.generate('Go')).text);
}

test("a model's TypeScript calls the tools, with no workspace", async () => {
  const result = await run("const city: string = 'Oslo'; console.log(city); return external_get_weather({ city })");
  assert.deepEqual(result, { success: true, result: { city: 'Oslo', degrees: 4 }, logs: ['Oslo'] });
});

test('failures and the timeout come back as errors', async () => {
  assert.match((await run('return external_get_weather({ city: 1 })')).error.message, /validation failed/i);
  const { error } = await run('\nnull.x');
  assert.deepEqual([error.name, error.line], ['TypeError', 2]);
  assert.match((await run('await new Promise(r => setTimeout(r, 1e5))', { timeout: 50 })).error.message, /50 m/);
});

test('the hooks hear each call, a signal ends the run, and names must not collide', async () => {
  const [heard, controller] = [[], new AbortController()];
  const options = {
    program: 'await external_a(1); await external_a(2).catch(() => {}); await external_a(3)',
    toolIds: ['a'],
    dispatch: async (_, n) => (n === 2 ? Promise.reject(new Error('two')) : n === 3 && new Promise(() => controller.abort())),
    timeout: 30_000,
    abortSignal: controller.signal,
    onExternalCall: (...call) => heard.push(call),
    onExternalResult: (tool, _, error) => heard.push([tool, error?.message]),
  };
  assert.equal((await createTransport().run(options)).error.code, 'CANCELLED');
  assert.deepEqual(heard, [['a', 1], ['a', undefined], ['a', 2], ['a', 'two'], ['a', 3]]);
  await assert.rejects(createTransport().run({ ...options, toolIds: ['a-b', 'a.b'] }), /would both be external_a_b/);
});
