// A resumable server of the official SDK over HTTP, which writes each charge to the file LOG. It
// listens on PORT, if that is given, and prints its port. LOST is its status for an unknown session.
import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { InMemoryEventStore } from '@modelcontextprotocol/sdk/examples/shared/inMemoryEventStore.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';

const { LOG, PORT = 0, LOST = 404 } = process.env;
const sessions = new Map();
let outages = 0;

async function open() {
  const server = new McpServer({ name: 'shop', version: '1' });
  const tool = (name, handler) => server.registerTool(name, { annotations: { readOnlyHint: true } }, handler);
  let count = 0;
  tool('count', () => ({ content: [], structuredContent: { count: ++count } }));
  tool('meta', ({ _meta }) => ({ content: [], structuredContent: _meta }));
  tool('outage', () => ((outages = 3), { content: [] }));
  tool('charge', async ({ sendNotification }) => {
    await sendNotification({ method: 'notifications/progress', params: { progressToken: 0, progress: 1 } });
    setTimeout(() => appendFileSync(LOG, 'charged\n'), 50);
    return new Promise(() => {});
  });
  const transport = new StreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    eventStore: new InMemoryEventStore(),
    onsessioninitialized: id => sessions.set(id, transport),
  });
  await server.connect(transport);
  return transport;
}

const http = createServer(async (request, response) => {
  const id = request.headers['mcp-session-id'];
  const body = request.method === 'POST' ? await json(request) : undefined;
  if (body && outages > 0) return outages--, response.writeHead(503).end();
  if (body?.params?.arguments?.failWith) {
    appendFileSync(LOG, 'charged\n');
    return response.writeHead(body.params.arguments.failWith).end('The checkout session has expired');
  }
  const transport = id ? sessions.get(id) : await open();
  if (transport) return transport.handleRequest(request, response, body);
  const error = { code: -32000, message: 'Bad Request: No valid session ID provided' };
  response.writeHead(Number(LOST), { 'Content-Type': 'application/json' }).end(JSON.stringify({ jsonrpc: '2.0', id: null, error }));
});
http.listen(Number(PORT), '127.0.0.1', () => console.log(http.address().port));
