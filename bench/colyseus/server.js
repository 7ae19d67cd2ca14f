// The least that Colyseus needs to relay chat over TLS. Usage: node server.js KEY CERTIFICATE
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { Room, Server } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";

const [key, cert] = process.argv.slice(2).map((path) => readFileSync(path));
const server = createServer({ key, cert });
const colyseus = new Server({ greet: false, transport: new WebSocketTransport({ server }) });

colyseus.define("chat", class extends Room {
  onCreate() {
    this.onMessage("chat", (_sender, text) => this.broadcast("chat", text));
  }
});
await colyseus.listen(0, "127.0.0.1");
console.log(server.address().port);
process.stdin.on("end", () => process.exit()).resume();
