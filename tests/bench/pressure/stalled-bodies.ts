import { connect } from "node:net";
import { report } from "../wide/report";
import { besideHealthyPartner, steadily } from "./neighbour";

const STALLED = 2048;

/** With no rate limit, which would refuse most of those that have a valid key. */
export function run() {
  return besideHealthyPartner(
    async ({ partner }, server, measure) => {
      const { hostname, port } = new URL(server.url);
      const stall = (path: string, apiKey: string) => {
        const socket = connect(Number(port), hostname).on("error", () => {});
        const headers = `Host: ${hostname}\r\nAuthorization: Bearer ${apiKey}\r\nIdempotency-Key: k\r\nContent-Length: 500`;
        socket.write(`POST ${path} HTTP/1.1\r\n${headers}\r\n\r\n{`);
        return socket;
      };
      for (const [label, path, apiKey] of [
        ["/v1, valid key", "/v1/hotels/bookings", partner.apiKey],
        ["/v1, wrong key", "/v1/hotels/bookings", "wrong"],
        ["/webhooks", "/webhooks/stripe", "none"],
      ] as const) {
        const sockets = await steadily(STALLED, 1, () => stall(path, apiKey));
        await measure();
        report(
          `${STALLED} to ${label}`,
          `${sockets.filter(({ readableLength }) => !readableLength).length} still stalled`,
        );
        for (const socket of sockets) socket.destroy();
      }
    },
    { rateLimit: 0 },
  );
}
