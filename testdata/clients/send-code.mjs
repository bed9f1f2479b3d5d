// Sends a verification mail as a web application would: HTML only, with a logo.
// Usage: node send-code.mjs HOST PORT RECIPIENT CODE
import nodemailer from "nodemailer";

const [host, port, to, code] = process.argv.slice(2);
await nodemailer.createTransport({ host, port, name: "example.net" }).sendMail({
  from: '"Café Zürich" <hello@example.net>',
  to,
  subject: "Sign in to Café Zürich",
  html: `<img src="cid:logo" alt=""><p>Enter this code to sign in:</p><h1>${code}</h1><p>© 2026 Café Zürich, 8001 Zürich</p>`,
  attachments: [{ filename: "logo.png", cid: "logo", content: Buffer.alloc(100_000, 7) }],
});
