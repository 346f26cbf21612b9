// A server over HTTP whose one tool replies with the text, status and id that it is given: as a stream
// of events at /events, and as plain JSON elsewhere. It prints its port.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const results = {
  initialize: () => JSON.stringify({ protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: 'sloppy', version: '1' } }),
  'tools/list': () => JSON.stringify({ tools: [{ name: 'raw', inputSchema: {}, annotations: { readOnlyHint: true } }] }),
  'tools/call': params => params.arguments.result,
};

const http = createServer(async (request, response) => {
  if (request.method !== 'POST') return response.writeHead(405).end();
  const { id, method, params } = await json(request);
  if (id === undefined) return response.writeHead(202).end();
  if (!results[method]) return response.writeHead(400).end();
  const { error, status = 200, padding = 0, event = 'message', id: echoed = id } = params?.arguments ?? {};
  const answer = error ? `"error":${error}` : `"result":${results[method](params)}`;
  const reply = `{"jsonrpc":"2.0","id":${JSON.stringify(echoed)},${answer}${' '.repeat(padding)}}`;
  const [type, body] = request.url === '/events' ? ['text/event-stream', `event: ${event}\ndata: ${reply}\n\n`] : ['application/json', reply];
  response.writeHead(status, { 'Content-Type': type }).end(body);
});
http.listen(0, '127.0.0.1', () => console.log(http.address().port));
