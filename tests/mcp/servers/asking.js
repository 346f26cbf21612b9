// A server over HTTP whose tools show what the client sends it. At /modern it speaks only protocol
// 2026-07-28. It prints its port.
import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const capabilities = { tools: {} };
const marked = name => ({ properties: { region: { type: 'string', 'x-mcp-header': name } } });
const tools = [{ name: 'ask' }, { name: 7, inputSchema: [] }, { name: 'sloppy', annotations: 'none' }, { name: 'header', inputSchema: marked('Region') }, { name: 'faulty', inputSchema: marked('a b') }];
const answers = new EventEmitter();

const http = createServer(async (request, response) => {
  if (request.method !== 'POST') return response.writeHead(405).end();
  const { id, method, params, ...answer } = await json(request);
  if (!method) answers.emit(id, answer);
  if (!method || id === undefined) return response.writeHead(202).end();
  if (method === (request.url === '/modern' ? 'initialize' : 'server/discover')) return response.writeHead(400).end();
  response.writeHead(200, { 'Content-Type': 'text/event-stream' });
  const send = message => response.write(`data: ${JSON.stringify({ jsonrpc: '2.0', ...message })}\n\n`);
  const ask = async (method, at) => {
    send({ id: `q${at}`, method });
    const [{ result, error }] = await once(answers, `q${at}`);
    return result ?? error.code;
  };
  const results = {
    initialize: () => ({ protocolVersion: '2025-06-18', capabilities, serverInfo: { name: 'asking', version: '1' } }),
    'server/discover': () => ({ resultType: 'complete', supportedVersions: ['2026-07-28'], capabilities, ttlMs: 0, cacheScope: 'private' }),
    'tools/list': () => ({ tools }),
    header: () => ({ structuredContent: { region: request.headers['mcp-param-region'] } }),
    ask: async () => {
      const got = [];
      for (const [at, method] of params.arguments.methods.entries()) got.push(await ask(method, at));
      return { structuredContent: got };
    },
  };
  send({ id, result: await results[params?.name ?? method]() });
  response.end();
});
http.listen(0, '127.0.0.1', () => console.log(http.address().port));
