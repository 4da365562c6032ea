import type { Payouts } from "../../../connectors/contract";
import { newId } from "../../../orders/ids";
import { providerLabel } from "../../../orders/wording";
import { RequestError } from "../../../platform/calls/outcome";
import type { EngineContext } from "../../context";
import { matchBankLines } from "../bank/match";
import type { Told } from "./merge";
import { reviewPayouts } from "./review";

export interface Reading {
  provider: string;
  payoutIds: string[];
  /** False if something that the provider has could not be read. */
  complete: boolean;
  /** What it could not show. */
  notes: string[];
}

export function payoutsAt({ engine }: EngineContext, provider: string): Payouts {
  const known = [...engine.providers.payments.values()].filter(({ payouts }) => payouts);
  const payouts = known.find(({ name }) => name === provider)?.payouts;
  if (payouts) return payouts;
  const others = known.length > 0 ? `They can be for ${known.map(({ name }) => name).join(" or ")}.` : "";
  throw new RequestError("invalid", `Payouts cannot be read for "${providerLabel(provider)}". ${others}`.trim());
}

/** Records the reading, and draws what follows from it. */
export async function endReading(
  context: EngineContext,
  provider: string,
  payouts: Pick<Told, "id" | "madeAt">[],
  { complete, notes, ...source }: Pick<Reading, "complete" | "notes"> & { at: Date; since?: Date; fileName?: string },
): Promise<Reading> {
  const id = newId("prd", source.at.getTime());
  const distinct = [...new Set(notes)];
  await context.db.prisma.payoutReading.create({
    data: { id, provider, payouts: payouts.length, notes: distinct, ...source },
  });
  const earliest = payouts.reduce(
    (first, { madeAt }) => Math.min(first, madeAt),
    (source.since ?? source.at).getTime(),
  );
  await reviewPayouts(context, provider, earliest);
  // Only now, so that a line is not taken for the first of two equal payouts.
  await context.db.prisma.$transaction(matchBankLines);
  return { provider, payoutIds: payouts.map(({ id }) => id), complete, notes: distinct };
}
