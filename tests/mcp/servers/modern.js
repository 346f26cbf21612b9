// A server of protocol 2026-07-28 over HTTP. Its path sets how it lists: /ttl/N with that ttlMs,
// /announce with a subscription, /pages with an empty cursor in the middle, and /go with one at the
// end. At /own it has a tool for resources itself. It prints its port.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const names = ['grow', 'lists', 'drop', 'slow', 'roots'];
const odd = { bare: { text: 'kept' }, noted: { contents: [], warning: 'stale' }, failed: { isError: true, content: 'denied' } };
let lists = 0;
let listener;

const http = createServer(async (request, response) => {
  if (request.method !== 'POST') return response.writeHead(405).end();
  const { id, method, params } = await json(request);
  const [, mode, ttl = 0] = request.url.split('/');
  response.writeHead(200, { 'Content-Type': 'text/event-stream' });
  const send = message => response.write(`data: ${JSON.stringify({ jsonrpc: '2.0', ...message })}\n\n`);
  if (method === 'subscriptions/listen') {
    const _meta = { 'io.modelcontextprotocol/subscriptionId': id };
    send({ method: 'notifications/subscriptions/acknowledged', params: { _meta, notifications: params.notifications } });
    listener = { response, announce: () => send({ method: 'notifications/tools/list_changed', params: { _meta } }) };
    return;
  }
  const value = structuredContent => ({ structuredContent });
  const page = (key, items, nextCursor) => ({ [key]: items, nextCursor, ttlMs: Number(ttl), cacheScope: 'private' });
  const paged = (key, items) => {
    if (mode === 'pages') return params.cursor === '' ? page(key, items.slice(1)) : page(key, items.slice(0, 1), '');
    return page(key, items, mode === 'go' ? '' : undefined);
  };
  const results = {
    'server/discover': () => ({ supportedVersions: ['2026-07-28'], capabilities: { tools: { listChanged: mode === 'announce' }, resources: {} } }),
    'tools/list': () => (lists++, paged('tools', names.concat(mode === 'own' ? 'read-resource' : []).map(name => ({ name, annotations: { readOnlyHint: true } })))),
    'resources/list': () => (mode === 'own' ? undefined : paged('resources', [{ uri: 'a:1' }, { uri: 'a:2' }])),
    'resources/templates/list': () => (mode === 'own' ? { resourceTemplates: [{ uriTemplate: 'a:{n}' }] } : undefined),
    'resources/read': () => odd[params.uri] ?? ({ contents: [{ uri: params.uri, text: request.headers['mcp-name'] }] }),
    grow: () => (names.push(`new${names.length}`), listener?.announce(), value(names.at(-1))),
    lists: () => value({ lists, isHeard: Boolean(listener) }),
    drop: () => (listener.response.destroy(), (listener = undefined), value({})),
    slow: () => (params.requestState === '..' ? value(params.arguments) : { resultType: 'input_required', requestState: `${params.requestState ?? ''}.` }),
    roots: () => (params.inputResponses ? value(params) : { resultType: 'input_required', inputRequests: { r: { method: 'roots/list' } } }),
  };
  const result = results[params?.name ?? method]?.();
  send(result ? { id, result } : { id, error: { code: -32601, message: 'Method not found' } });
  response.end();
});
http.listen(0, '127.0.0.1', () => console.log(http.address().port));
