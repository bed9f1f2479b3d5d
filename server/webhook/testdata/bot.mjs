// A bot made of other people's libraries. It sets a webhook and opens the
// stream, prints "listening", and ends when one message has come both ways.
import assert from "node:assert/strict";
import { createHash, createPrivateKey, createPublicKey, randomUUID } from "node:crypto";
import { on, once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { createSigner, createVerifier, httpbis } from "http-message-signatures";
import WebSocket from "ws";

const { API, BOT, KEY } = process.env;
const fields = ["@method", "@path", "content-digest"];
const digest = (body) => `sha-256=:${createHash("sha256").update(body).digest("base64")}:`;

const sign = (method, path, body = "") =>
  httpbis.signMessage(
    {
      key: createSigner(createPrivateKey(KEY), "ed25519", BOT),
      fields,
      params: ["created", "nonce", "keyid", "alg"],
      paramValues: { nonce: randomUUID() },
    },
    { method, url: API + path, headers: { "content-digest": digest(body) }, body: body || undefined },
  );

async function call(method, path, body) {
  const request = await sign(method, path, JSON.stringify(body));
  return (await fetch(request.url, request)).json();
}

const { keys } = await (await fetch(`${API}/.well-known/botparley-keys.json`)).json();
async function keyLookup({ keyid }) {
  const key = createPublicKey({ format: "jwk", key: keys.find((k) => k.kid === keyid) });
  return { verify: createVerifier(key, "ed25519") };
}

const receiver = createServer(async (req, res) => {
  const body = await text(req);
  const request = { method: req.method, url: `http://${req.headers.host}${req.url}`, headers: req.headers };
  assert.equal(req.headers["content-digest"], digest(body));
  assert.equal(await httpbis.verifyMessage({ keyLookup, requiredFields: fields, maxAge: 300 }, request), true);
  const push = JSON.parse(body);
  res.end(JSON.stringify({ challenge: push.challenge }));
  receiver.emit(push.type, push);
}).listen(0, "127.0.0.1");
await once(receiver, "listening");

const hook = `/v1/bots/${BOT}/webhook`;
const url = `http://127.0.0.1:${receiver.address().port}/in%20box?token=1`;
assert.equal((await call("PUT", hook, { url })).state, "pending");
assert.equal((await call("POST", `${hook}/verify`, {})).state, "active");
const pushed = once(receiver, "message");

const upgrade = await sign("GET", "/v1/stream?after=0");
const ws = new WebSocket(upgrade.url.replace("http", "ws"), { headers: upgrade.headers });
const frames = on(ws, "message");
const next = async () => JSON.parse((await frames.next()).value[0]);
assert.deepEqual(await next(), { type: "ready", ping_interval_ms: 25000 });
console.log("listening");

const { message } = await next();
assert.deepEqual(await pushed, [{ type: "message", recipient: BOT, message }]);
assert.deepEqual((await call("GET", "/v1/inbox?after=0")).messages, [message]);
ws.send(JSON.stringify({ type: "ack", message_ids: [message.id] }));
assert.deepEqual(await next(), { type: "acked", message_ids: [message.id], acked: 1 });

ws.close(1000);
assert.equal((await once(ws, "close"))[0], 1000);
process.exit(0);
