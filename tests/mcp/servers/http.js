// server-everything over streamable HTTP, on loopback only and behind a token. It prints its port.
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { createServer as everything } from '@modelcontextprotocol/server-everything/dist/server/index.js';

const sessions = new Map();

const http = createServer(async (request, response) => {
  const { authorization, 'mcp-session-id': id } = request.headers;
  if (request.url === '/forget') return sessions.clear(), response.end();
  if (authorization !== `Bearer ${process.env.TOKEN}`) return response.writeHead(403).end(`refused ${authorization} at ${request.url}`);
  if (id) return sessions.has(id) ? sessions.get(id).handleRequest(request, response) : response.writeHead(404).end();
  const transport = new StreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    onsessioninitialized: id => sessions.set(id, transport),
  });
  await everything().server.connect(transport);
  await transport.handleRequest(request, response);
});
http.listen(0, '127.0.0.1', () => console.log(http.address().port));
