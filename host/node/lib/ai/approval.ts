// The SDK decides on an approval before a tool starts, and a script finds out that it needs one
// while it runs. So the run pauses, and the model asks for the approval through a second tool.
import { isDeepStrictEqual } from 'node:util';
import type { ModelMessage } from 'ai' with { 'resolution-mode': 'import' };
import { preferNumbers } from '../decode.js';
import type { Pending, Ruling } from '../schema.js';

/** The input of `resume_script`, which is what the person sees. The model gives only the ticket. */
export interface ResumeRequest {
  /** The run's id and the length of its journal, so that an approval counts at only one pause. */
  ticket: string;
  calls: { id: number; tool: string; args: unknown; inDoubt?: boolean }[];
}

export const RESUME_DESCRIPTION = 'Asks the person to approve the calls that a paused script waits for, and then goes on with it.';

export const RESUME_SCHEMA = {
  type: 'object',
  properties: {
    ticket: { type: 'string', description: "From the script's reply" },
    reject: { type: 'boolean', description: 'After a denial, this rejects the calls in the script and lets it finish' },
  },
  required: ['ticket'],
};

export const ticketFor = (runId: string, lines: string[]) => `${runId}-${lines.length}`;

export function requestFor(ticket: string, pending: Pending[]): ResumeRequest {
  const calls = pending.map(({ id, tool, args, reason }) => ({ id, tool, args, ...(reason === 'in_doubt' && { inDoubt: true }) }));
  // Messages travel as JSON, which has no BigInt and no -0.
  return JSON.parse(JSON.stringify({ ticket, calls: preferNumbers(calls, String) }));
}

/**
 * The run id in a ticket, if that is well formed. The id becomes the name of a file, so it is
 * checked strictly.
 */
export function runIdOf(ticket: unknown): string | undefined {
  return /^([\da-f]{32})-\d+$/.exec(String(ticket))?.[1];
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

/**
 * Whether the messages hold an approval of this call. A `toolApproval` setting takes the place of
 * `needsApproval`, so being called does not prove one.
 */
export function isApproved(toolCallId: string, messages: ModelMessage[]): boolean {
  const answers = messages.at(-1);
  const parts = messages.flatMap(({ role, content }) => (role === 'assistant' && typeof content !== 'string' ? content : []));
  const ids = parts.flatMap(it => (it.type === 'tool-approval-request' && it.toolCallId === toolCallId ? [it.approvalId] : []));
  return (
    answers?.role === 'tool' &&
    answers.content.some(it => it.type === 'tool-approval-response' && it.approved && ids.includes(it.approvalId))
  );
}
