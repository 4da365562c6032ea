import { expect, onTestFinished } from "vitest";
import { startReceiver } from "../../support/receiver";
import type { Rig } from "../../support/rig";

export async function receiving() {
  const receiver = await startReceiver();
  onTestFinished(receiver.close);
  return receiver;
}

export async function subscribe(rig: Pick<Rig, "request">, events?: string[], host = "127.0.0.1") {
  const receiver = await receiving();
  const response = await rig.request("POST", "/v1/webhook-endpoints", {
    body: { url: receiver.url.replace("127.0.0.1", host), events },
  });
  expect(response.status).toBe(201);
  const { id, secret } = (await response.json()) as { id: string; secret: string };
  return Object.assign(receiver, { id, secret });
}
