// The SDK decides on an approval before a tool starts, and a script finds out that it needs one
// while it runs. So the run pauses, and the model asks for the pending calls through a second tool.
import { isDeepStrictEqual } from 'node:util';
import type { ModelMessage } from 'ai' with { 'resolution-mode': 'import' };
import type { Pending, Ruling } from '../schema.js';

/** The input of `resume_script`, which is what the person sees. */
export interface ResumeRequest {
  /** The run's id and the length of its journal, so that an approval counts at only one pause. */
  ticket: string;
  calls: { id: number; tool: string; args: unknown; inDoubt?: boolean }[];
}

export const RESUME_DESCRIPTION =
  'Goes on with a paused script, once the person has approved the listed calls. Copy the input from its reply. ' +
  'A pending call that you leave out is rejected in the script, so after a denial send `calls: []` to let it finish.';

export const RESUME_SCHEMA = {
  type: 'object',
  properties: {
    ticket: { type: 'string' },
    calls: {
      type: 'array',
      items: {
        type: 'object',
        properties: {
          id: { type: 'integer' },
          tool: { type: 'string' },
          args: { description: 'The arguments, unchanged' },
          inDoubt: { type: 'boolean', description: 'The call may have taken effect already' },
        },
        required: ['id', 'tool', 'args'],
      },
    },
  },
  required: ['ticket', 'calls'],
};

export function requestFor(runId: string, length: number, pending: Pending[]): ResumeRequest {
  const calls = pending.map(({ id, tool, args, reason }) => ({ id, tool, args, ...(reason === 'in_doubt' && { inDoubt: true }) }));
  // A model's input is read by `JSON.parse`, which would round a large integer.
  const text = JSON.stringify({ ticket: `${runId}-${length}`, calls }, (_, it) => (typeof it === 'bigint' ? String(it) : it));
  return JSON.parse(text);
}

/** The id becomes the name of a file, so it must be nothing else. */
export function runIdOf(request: ResumeRequest): string | undefined {
  return Array.isArray(request?.calls) ? /^([\da-f]{32})-\d+$/.exec(request.ticket)?.[1] : undefined;
}

/** The rulings that `given` stands for, if all that it showed the person is true. */
export function rulingsFor(given: ResumeRequest, expected: ResumeRequest, pending: Pending[]): Ruling[] | undefined {
  const shown = (call: ResumeRequest['calls'][number]) => [call?.id, call?.tool, call?.args, call?.inDoubt === true];
  const isTrue = given.calls.every(call => expected.calls.some(it => isDeepStrictEqual(shown(it), shown(call))));
  if (given.ticket !== expected.ticket || !isTrue) return undefined;
  return pending.map(({ id, reason: pendingFor }) =>
    given.calls.some(call => call.id === id)
      ? { id, pendingFor, action: 'approve' }
      : { id, pendingFor, action: 'deny', message: 'the call was not approved' },
  );
}

/** A `toolApproval` setting takes the place of `needsApproval`, so being called proves no approval. */
export function isApproved(toolCallId: string, messages: ModelMessage[]): boolean {
  const answers = messages.at(-1);
  const parts = messages.flatMap(({ role, content }) => (role === 'assistant' && typeof content !== 'string' ? content : []));
  const ids = parts.flatMap(it => (it.type === 'tool-approval-request' && it.toolCallId === toolCallId ? [it.approvalId] : []));
  return (
    answers?.role === 'tool' &&
    answers.content.some(it => it.type === 'tool-approval-response' && it.approved && ids.includes(it.approvalId))
  );
}
