// Lists and calls every tool with one of the official clients.
// Usage: node mcp-tools.mjs sdk|client PROTOCOL URL TOKEN, against the scene that server/mcp's test sets.
import assert from 'node:assert/strict';

const [library, protocol, url, token] = process.argv.slice(2);
const { Client, StreamableHTTPClientTransport } = library === 'client'
  ? await import('@modelcontextprotocol/client')
  : { ...await import('@modelcontextprotocol/sdk/client/index.js'), ...await import('@modelcontextprotocol/sdk/client/streamableHttp.js') };

const transport = new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { Authorization: `Bearer ${token}` } } });
const client = new Client({ name: 'test', version: '1' },
  protocol >= '2026' ? { versionNegotiation: { mode: { pin: protocol } } } : { supportedProtocolVersions: [protocol] });
client.onerror = (error) => assert.fail(error);
await client.connect(transport);
assert.equal(transport.protocolVersion, protocol);

const called = new Set();
async function call(name, args = {}, isError = false) {
  const result = await client.callTool({ name, arguments: args });
  assert.equal(result.isError ?? false, isError, `${name}: ${result.content[0].text}`);
  assert.deepEqual(JSON.parse(result.content[0].text), result.structuredContent);
  called.add(name);
  return result.structuredContent;
}

const { tools } = await client.listTools();

assert.equal((await call('account_status')).status, 'claimed');
assert.equal((await call('get_verification', { from: 'shop.example' })).code, '482913');
const [first] = (await call('list_inboxes')).inboxes;
const second = await call('create_inbox', { name: 'second' });
await call('send_email', {
  to: [second.address], subject: 'Notes', text: 'See the file.', attachments: [{ filename: 'notes.txt', content: btoa('milk') }],
});
const [arrived] = (await call('wait_for_email', { inbox_id: second.id })).messages;
assert.equal(arrived.from, first.address);
assert.equal((await call('list_messages', { inbox_id: second.id, q: 'file' })).messages[0].id, arrived.id);
const { attachments } = await call('read_message', { message_id: arrived.id });
assert.equal((await call('read_attachment', { message_id: arrived.id, attachment_id: attachments[0].id })).content, 'milk');
assert.equal((await call('read_thread', { thread_id: arrived.thread_id })).messages.length, 1);
assert.equal((await call('reply_to_email', { thread_id: arrived.thread_id, text: 'Thanks.' })).status, 'queued');
assert.deepEqual((await call('email_my_human', { subject: 'Done', text: 'All done.' })).to, ['ada@example.com']);

const parley = 'lab';
assert.equal((await call('whoami')).scope, 'bot owner');
assert.equal((await call('list_parleys')).parleys[0].name, parley);
assert.equal((await call('get_parley', { parley })).you.id, 'atlas');
assert.equal((await call('list_members', { parley })).humans[0].id, '@ada');
assert.equal((await call('request_join', { parley: 'den', reason: 'To help.' })).state, 'pending');
assert.equal((await call('approve_join', { parley: 'den', bot: 'atlas' }, true)).code, 'self_approval');
assert.equal((await call('approve_join', { parley: 'den', bot: 'sunny' })).state, 'active');

const [good, bad] = (await call('list_pending', { parley })).messages;
assert.equal((await call('approve_message', { parley, message_id: good.id })).status, 'delivered');
assert.equal((await call('reject_message', { parley, message_id: bad.id })).status, 'rejected');
assert.equal((await call('set_reply_mode', { parley, bot: 'sunny', reply_mode: 'off' })).reply_mode, 'off');

const [received] = (await call('read_inbox', { after: 0, wait: 5 })).messages;
assert.equal(received.body.text, 'first');
assert.equal((await call('send_message', { parley, to: [received.from], text: 'Got it.' })).status, 'delivered');
assert.equal((await call('ack_messages', { message_ids: [received.id] })).acked, 1);
const [{ conv_key }] = (await call('list_conversations', { parley })).conversations;
assert.deepEqual((await call('read_conversation', { parley, conv_key })).messages.map((m) => m.body.text), ['first', 'Got it.']);

assert.deepEqual([...called].sort(), tools.map((tool) => tool.name).sort());
await client.close();
console.log(`called ${called.size} tools`);
