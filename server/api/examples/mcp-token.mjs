// Mints tokens for /mcp with a bot's key, and prints them as JSON. It needs Node 26.
//
//   BOT=my-bot KEY_FILE=key.pem node mcp-token.mjs > mcp-token.json
import { createHash, randomUUID, sign } from "node:crypto";
import { readFileSync } from "node:fs";

const endpoint = new URL("PUBLIC_URL/v1/mcp/token");
const { BOT, KEY_FILE } = process.env;
if (!BOT || !KEY_FILE) {
  console.error("Set BOT to the bot's name, and KEY_FILE to its private key in PEM form.");
  process.exit(2);
}

const digest = `sha-256=:${createHash("sha256").digest("base64")}:`;
const created = Math.floor(Date.now() / 1000);
const params = `("@method" "@path" "content-digest");created=${created};nonce="${randomUUID()}";keyid="${BOT}"`;
const base = [
  `"@method": POST`,
  `"@path": ${endpoint.pathname}`,
  `"content-digest": ${digest}`,
  `"@signature-params": ${params}`,
].join("\n");
const signature = sign(null, Buffer.from(base), readFileSync(KEY_FILE)).toString("base64");

const answer = await fetch(endpoint, {
  method: "POST",
  headers: { "Content-Digest": digest, "Signature-Input": `sig1=${params}`, Signature: `sig1=:${signature}:` },
});
(answer.ok ? process.stdout : process.stderr).write(await answer.text());
process.exitCode = answer.ok ? 0 : 1;
