// Connects one of the official clients with OAuth: discovery, registration, consent, a call and a refresh.
// Usage: node mcp-oauth.mjs sdk|client URL. It prints the URL for a browser to open, and later
// waits for a line on standard input, which says that the access token has expired.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';

const [library, url] = process.argv.slice(2);
const { Client, StreamableHTTPClientTransport, UnauthorizedError } = library === 'client'
  ? await import('@modelcontextprotocol/client')
  : {
    ...await import('@modelcontextprotocol/sdk/client/index.js'),
    ...await import('@modelcontextprotocol/sdk/client/streamableHttp.js'),
    ...await import('@modelcontextprotocol/sdk/client/auth.js'),
  };

const receiver = createServer((_, response) => response.end('Connected.')).listen(0, '127.0.0.1');
await once(receiver, 'listening');
const redirectUrl = `http://127.0.0.1:${receiver.address().port}/callback`;
const sentBack = once(receiver, 'request');

const saved = {};
const authProvider = {
  redirectUrl,
  clientMetadata: {
    client_name: 'Research Assistant', redirect_uris: [redirectUrl], grant_types: ['authorization_code', 'refresh_token'],
    token_endpoint_auth_method: library === 'client' ? 'none' : 'client_secret_basic',
  },
  state: () => 'some-state',
  redirectToAuthorization: (to) => console.log(to.href),
};
for (const name of ['ClientInformation', 'Tokens', 'CodeVerifier', 'DiscoveryState']) {
  authProvider[`save${name}`] = (value) => { saved[name] = value; };
  authProvider[name[0].toLowerCase() + name.slice(1)] = () => saved[name];
}

const newClient = () => new Client({ name: 'test', version: '1' }, { versionNegotiation: { mode: 'auto' } });
const newTransport = () => new StreamableHTTPClientTransport(new URL(url), { authProvider });
const refused = newTransport();
await assert.rejects(newClient().connect(refused), UnauthorizedError);

const answer = new URL((await sentBack)[0].url, redirectUrl).searchParams;
assert.equal(answer.get('state'), 'some-state');
await refused.finishAuth(library === 'client' ? answer : answer.get('code'));

const client = newClient();
await client.connect(newTransport());
const whoami = async () => (await client.callTool({ name: 'whoami', arguments: {} })).structuredContent.name;
console.log(`${await whoami()} has ${(await client.listTools()).tools.length} tools`);

const first = saved.Tokens;
await once(process.stdin, 'data');
const name = await whoami();
assert.notEqual(saved.Tokens.refresh_token, first.refresh_token);
console.log(`${name} after a refresh`);
process.exit(0);
