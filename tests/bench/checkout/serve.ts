import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** The least HTTP that a peer can have in front of it. */
export function serveCheckouts(handle: (key: string, body: string) => Promise<string>) {
  createServer({ keepAliveTimeout: 600_000 }, async (request, response) => {
    const answer = await handle(request.headers["idempotency-key"] as string, await text(request));
    response.writeHead(201, { "content-type": "application/json" }).end(answer);
  }).listen({ port: Number(process.env.PORT), host: "127.0.0.1", backlog: 4096 }, () => console.log("{}"));
}
