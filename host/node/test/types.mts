// What the package's types must infer and refuse. Only `tsc` reads this.
import * as ai from 'ai';
import { Sandbox, tool } from 'fuelcell';
import { codeMode } from 'fuelcell/ai';
import { z } from 'zod';

const inputSchema = z.object({ n: z.number().default(1) });
// @ts-expect-error A number has no length.
const apart = tool({ inputSchema, execute: ({ n }) => n.length });

const sandbox = new Sandbox({
  tools: {
    apart,
    plain: async ({ a, b }) => a + b,
    json: { inputSchema: { type: 'object' }, execute: ({ anything }) => anything },
    right: { inputSchema, execute: ({ n }, { signal }) => [n.toFixed(), signal.aborted] },
    // @ts-expect-error The schema has no `m`.
    wrong: { inputSchema, execute: ({ m }) => m },
  },
});

// @ts-expect-error A run's own tools are inferred too.
await sandbox.run('', { tools: { own: { inputSchema, execute: ({ n }) => n.length } } });
// @ts-expect-error There is no such limit.
await sandbox.run('', { limits: { timeout: 1 } });
const report = await sandbox.run<number>('');
report.value?.toFixed();
// @ts-expect-error There is no such code.
void (report.error?.code === 'TIMED_OUT');
for await (const event of await sandbox.start('')) if (event.type === 'console') event.text.trim();

const tenants = new Sandbox<{ user: string }>({ tools: { who: (_, call) => call.context.user } });
// @ts-expect-error The context has no user.
await tenants.run('', { context: {} });
export const any: Sandbox[] = [sandbox, tenants];

const inner = { pay: ai.tool({ inputSchema, contextSchema: z.object({ user: z.string() }), execute: ({ n }) => n }), pick: ai.tool({ inputSchema, outputSchema: z.number() }) };
const tools = await codeMode(inner, { toolApproval: { pay: ({ n }) => (n > 1 ? 'user-approval' : undefined) } });
await ai.generateText({ model: '', prompt: '', tools, toolApproval: { pick: 'denied' }, toolsContext: { run_script: { pay: { user: 'Ann' } } } });
await ai.generateText({ model: '', prompt: '', tools });
// @ts-expect-error The SDK would never see a call of `pay`.
await ai.generateText({ model: '', prompt: '', tools, toolApproval: { pay: 'user-approval' } });
