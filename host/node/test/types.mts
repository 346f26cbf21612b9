// What the package's types must infer and refuse. Only `tsc` reads this.
import { Sandbox, tool } from 'fuelcell';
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
