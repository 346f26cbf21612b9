// A server over HTTP that runs in the test's own process, with its authorisation server. Its tools
// show the headers that they got. `/mcp` wants a token, and `/open` does not. As with strict
// providers, a refresh token that is used twice ends the sign-in.
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const random = () => randomBytes(15).toString('hex');

export async function guarded(t) {
  const state = {
    /** The scope of each live token. */
    access: new Map(),
    refresh: new Map(),
    /** Every token and secret that was ever given out. */
    issued: [],
    /** The form of each request for a token, and the tool of each call that ran. */
    grants: [],
    calls: [],
    expiresIn: 3600,
    /** Awaited before a token is given. It may give a status to fail with. */
    beforeToken: () => {},
  };
  const [clients, codes] = [new Map([['service', 'service-secret-1']]), new Map()];
  const issue = () => state.issued[state.issued.push(random()) - 1];

  function mcp({ headers }, body, isOpen) {
    const scope = state.access.get(headers.authorization?.replace('Bearer ', ''));
    const challenge = more => ({ 'www-authenticate': `Bearer resource_metadata="${state.origin}/resource", ${more}` });
    if (scope === undefined && !isOpen) return [401, { error: `no use for ${headers.authorization}` }, challenge('scope="read"')];
    const { id, method, params } = JSON.parse(body);
    if (id === undefined) return [202];
    if (params?.name === 'write' && !scope?.includes('write')) return [403, {}, challenge('error="insufficient_scope", scope="write"')];
    if (method === 'tools/call') state.calls.push(params.name);
    const result = {
      initialize: { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: 'guarded', version: '1' } },
      'tools/list': { tools: ['show', 'write'].map(name => ({ name, inputSchema: { type: 'object' }, annotations: { readOnlyHint: true } })) },
      'tools/call': { content: [], structuredContent: { headers, scope } },
    }[method];
    return [200, { jsonrpc: '2.0', id, ...(result ? { result } : { error: { code: -32601, message: 'Method not found' } }) }];
  }

  async function token(request, body) {
    const form = Object.fromEntries(new URLSearchParams(body));
    state.grants.push(form);
    const status = await state.beforeToken();
    if (status) return [status, { error: 'temporarily_unavailable' }];
    if (clients.get(form.client_id) !== form.client_secret) return [401, { error: 'invalid_client' }];
    const asked = codes.get(form.code);
    const isProved = asked?.code_challenge === createHash('sha256').update(form.code_verifier ?? '').digest('base64url');
    const scope = { authorization_code: isProved && asked.scope, refresh_token: state.refresh.get(form.refresh_token), client_credentials: form.scope }[form.grant_type];
    state.refresh.delete(form.refresh_token);
    if (!scope || form.resource !== `${state.origin}/mcp`) return state.refresh.clear(), [400, { error: 'invalid_grant' }];
    const [access_token, refresh_token] = [issue(), issue()];
    state.access.set(access_token, scope);
    state.refresh.set(refresh_token, scope);
    return [200, { access_token, refresh_token, token_type: 'Bearer', expires_in: state.expiresIn, scope }];
  }

  const routes = {
    'POST /mcp': (request, body) => mcp(request, body, false),
    'POST /open': (request, body) => mcp(request, body, true),
    'GET /resource': () => [200, { resource: `${state.origin}/mcp`, authorization_servers: [state.origin] }],
    'GET /.well-known/oauth-authorization-server': () => [200, {
      issuer: state.origin,
      authorization_endpoint: `${state.origin}/authorize`,
      token_endpoint: `${state.origin}/token`,
      registration_endpoint: `${state.origin}/register`,
      code_challenge_methods_supported: ['S256'],
      token_endpoint_auth_methods_supported: ['client_secret_post'],
    }],
    'POST /register'(request, body) {
      const client = { client_id: random(), client_secret: issue(), redirect_uris: JSON.parse(body).redirect_uris };
      clients.set(client.client_id, client.client_secret);
      return [201, client];
    },
    'GET /authorize'({ url }) {
      const [asked, code] = [Object.fromEntries(new URL(url, state.origin).searchParams), random()];
      codes.set(code, asked);
      return [302, {}, { location: `${asked.redirect_uri}?${new URLSearchParams({ code, state: asked.state })}` }];
    },
    'POST /token': token,
  };
  const server = createServer(async (request, response) => {
    const route = routes[`${request.method} ${request.url.split('?')[0]}`];
    const [status, body, headers] = (await route?.(request, await text(request))) ?? [404];
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  state.routes = routes;
  state.origin = `http://127.0.0.1:${server.address().port}`;
  return state;
}
