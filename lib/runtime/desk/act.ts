import { z } from "zod";
import type { Action, CommandResult } from "../../model/order";
import type { Permission } from "../../model/roles";
import { demand, type Entry } from "./entry";
import { id, requiredText } from "./inputs";
import { maskFor, requireOrder } from "./privacy";

export const PERMISSIONS = {
  check: "check",
  retry: "act",
  void: "act",
  confirm: "act",
} as const satisfies Partial<Record<Action, Permission>>;

export type DeskAction = keyof typeof PERMISSIONS;

const common = z.object({ orderId: id, key: requiredText(255) });
const deliberate = common.extend({ reason: requiredText(2000), seenVersion: z.int().nonnegative() });

const input = z.discriminatedUnion("action", [
  common.extend({ action: z.literal("check"), reason: z.never().optional(), seenVersion: z.never().optional() }),
  deliberate.extend({ action: z.literal("retry"), newKey: z.boolean().optional() }),
  deliberate.extend({ action: z.literal("void") }),
  deliberate.extend({ action: z.literal("confirm"), supplierReference: requiredText(100) }),
]);

export const act: Entry<z.output<typeof input>, CommandResult & { replayed: boolean }> = {
  permission: "check",
  input,
  async handle(
    { db, engine },
    staff,
    { orderId, key, reason, seenVersion, ...instruction },
  ): Promise<CommandResult & { replayed: boolean }> {
    demand(staff, PERMISSIONS[instruction.action]);
    const mask = maskFor(staff, await requireOrder(db, orderId));
    const result = await engine.act({ orderId, key, staff, instruction, reason, seenVersion });
    return { ...result, message: mask.text(result.message) };
  },
};
