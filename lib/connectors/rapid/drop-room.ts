import type { Answer, Modification, RequestOf, SupplierBooking, ValueOf } from "../../orders/calls";
import { formatMoney, isWithin, type Money } from "../../orders/money";
import { dropRefusal, NO_QUOTE, refused, unknown } from "../answers";
import { bookingOf } from "./booking";
import { beforeAnyChange, cancelPaths, cancelRoom } from "./cancel";
import type { Ask } from "./client";
import { isCancelled } from "./itinerary";
import { retrieve } from "./look-ups";
import { feeAt } from "./penalties";

const ONLY_DROPS = "Rapid takes no changes from Onceover, except for giving up one room.";

/** Any other change is made room by room, and can be left half made or half paid. */
export function changeProblem({ dropRoom, ...others }: Modification): string | null {
  return dropRoom === undefined || Object.values(others).some((change) => change !== undefined) ? ONLY_DROPS : null;
}

interface Drop {
  index: number;
  path: string;
  /** The booking's afterwards. Null if the room's terms do not settle its fee. */
  cost: Money | null;
}

async function plan(ask: Ask, request: RequestOf<"modify">): Promise<Answer<Drop>> {
  const { dropRoom: index } = request.changes;
  if (index === undefined || changeProblem(request.changes)) return refused("rejected", ONLY_DROPS);
  const found = await retrieve(ask, request);
  if (found.outcome !== "succeeded") return beforeAnyChange(found);
  const { value: itinerary, evidence } = found;
  const standing = itinerary.rooms.map((room) => ({ cancelled: isCancelled(room) }));
  const refusal = dropRefusal(standing, index);
  if (refusal) return { ...refusal, evidence };
  const dropped = itinerary.rooms.slice(index, index + 1);
  const [path] = cancelPaths(request.supplierReference, dropped) ?? [];
  if (!path) return { ...refused("rejected", "Rapid offers no way to cancel this room"), evidence };
  return { ...found, value: { index, path, cost: feeAt(itinerary, itinerary.at, dropped) } };
}

export async function quoteDrop(
  ask: Ask,
  request: RequestOf<"quote_modification">,
): Promise<Answer<ValueOf<"quote_modification">>> {
  const planned = await plan(ask, request);
  if (planned.outcome !== "succeeded") return planned;
  const { cost } = planned.value;
  return cost ? { ...planned, value: { cost } } : NO_QUOTE;
}

export async function dropRoom(ask: Ask, request: RequestOf<"modify">): Promise<Answer<SupplierBooking>> {
  const planned = await plan(ask, request);
  if (planned.outcome !== "succeeded") return planned;
  const { index, path, cost } = planned.value;
  if (cost && !isWithin(cost, request.maxCost)) {
    const detail = `Without that room the booking costs ${formatMoney(cost)}`;
    return { outcome: "refused", reason: "price_changed", detail, currentCost: cost };
  }
  const failure = await cancelRoom(ask, path, request.ip, false);
  if (failure && failure.outcome !== "unknown") return failure;
  const after = await retrieve(ask, request);
  const room = after.outcome === "succeeded" && after.value.rooms[index];
  if (room && isCancelled(room)) return { ...after, value: bookingOf(after.value) };
  return failure ?? unknown("Rapid's record does not show the room as cancelled yet", after.evidence);
}
