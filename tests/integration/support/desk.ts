import { pino } from "pino";
import { expect } from "vitest";
import type { Role } from "../../../lib/model/roles";
import { type Entry, enter } from "../../../lib/runtime/desk/entry";
import type { Runtime } from "../../../lib/runtime/runtime";
import type { Rig } from "../../support/rig";

export function attemptAs<Data>({ db, engine }: Rig, role: Role, entry: Entry<unknown, Data>, input: unknown) {
  const runtime = { db, engine, log: pino({ level: "silent" }) } as Runtime;
  return enter(runtime, entry, { type: "staff", id: `usr_${role}`, name: role, role }, input);
}

export async function readAs<Data>(rig: Rig, role: Role, entry: Entry<unknown, Data>, input: unknown) {
  const outcome = await attemptAs(rig, role, entry, input);
  if (!outcome.ok) expect.fail(outcome.message);
  return outcome.data;
}

/** Copies of an order under older ids, for lists longer than a batch. */
export async function multiply({ db }: Rig, { id }: { id: string }, copies: number) {
  const { terms, metadata, progress, ...row } = await db.prisma.order.findUniqueOrThrow({ where: { id } });
  const { text } = await db.prisma.orderSearch.findUniqueOrThrow({ where: { orderId: id } });
  const ids = Array.from({ length: copies }, (_, index) => `ord_${String(index).padStart(24, "0")}`);
  const json = { terms: terms ?? {}, metadata: metadata ?? {}, progress: progress ?? {} };
  await db.prisma.order.createMany({ data: ids.map((copy) => ({ ...row, ...json, id: copy, reference: copy })) });
  await db.prisma.orderSearch.createMany({ data: ids.map((orderId) => ({ orderId, text })) });
  return ids;
}
