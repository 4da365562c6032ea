import { randomUUID } from "node:crypto";
import type { Mode } from "../engine/store/installation";
import { SAMPLE_CHECKOUT } from "../orders/requests";
import { emailFor } from "../sandbox/samples/guests";
import type { DemoAccess } from "../server/sandbox/demo-access";

/** What `start` prints once it is ready. With --json, this is the output. */
export interface Welcome extends Partial<DemoAccess> {
  mode: Mode;
  /** Null for a worker. */
  url: string | null;
  hasUsers: boolean;
}

export function welcomeText({ mode, url, hasUsers, signIns, apiKey }: Welcome): string {
  if (!url) return `Onceover's worker is running in ${mode} mode.`;
  if (!signIns) {
    const firstUser =
      "\nNobody can sign in yet. Add the first user: npx onceover user add you@example.com --role admin";
    return `Onceover is running in ${mode} mode at ${url}${hasUsers ? "" : firstUser}`;
  }
  const key = randomUUID();
  const checkout = { ...SAMPLE_CHECKOUT, guest: { ...SAMPLE_CHECKOUT.guest, email: emailFor(key) } };
  const curl = [
    `curl ${url}/v1/hotels/bookings`,
    `-H 'Authorization: Bearer ${apiKey}'`,
    `-H 'Idempotency-Key: ${key}'`,
    "-H 'Content-Type: application/json'",
    `-d '${JSON.stringify(checkout)}'`,
  ];
  return [
    "",
    `Onceover is running at ${url}`,
    "This is the sandbox: no real card is charged and no real room is booked.",
    "",
    "Sign in as",
    ...signIns.map(({ role, email, password }) => `  ${role.padEnd(9)}${email.padEnd(26)}${password}`),
    "",
    `New here? Sign in as admin, and take the five-minute tour at ${url}/sandbox`,
    "",
    `API key  ${apiKey}`,
    "",
    "Book a room. Run it twice: the second answer is a replay, and nothing is booked again.",
    `  ${curl.join(" ")}`,
    "",
  ].join("\n");
}
