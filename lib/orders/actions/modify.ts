import { z } from "zod";
import type { Modification } from "../calls";
import type { DecisionContext } from "../change";
import type { Draft } from "../decision/draft";
import { bookingDifferences } from "../differences";
import { withVariants } from "../guests";
import type { CommandResult, Order } from "../order";
import { beginAmendment } from "../steps/amendment";
import { providerLabel } from "../wording";
import {
  type ActionDefinition,
  type CommandOf,
  type Offer,
  off,
  on,
  rejectUnlessOffered,
  unlessConfirmed,
} from "./definition";

const text = z.string();
const name = z.object({ firstName: text, lastName: text });
const changes = z.object({
  holder: name.optional(),
  guests: z.array(z.array(name.extend({ age: z.number().optional() }))).optional(),
  remark: text.optional(),
  checkIn: text.optional(),
  checkOut: text.optional(),
  dropRoom: z.int().optional(),
} satisfies Record<keyof Modification, z.ZodType>);

const schema = z.object({ action: z.literal("modify"), changes });
type Schema = typeof schema;

/** Only partners send it. `steps/modify.ts` makes the call. */
export const modifyAction: ActionDefinition<Schema> = { schema, offer, stake: () => null, perform };

function offer(order: Order, { supplier }: DecisionContext): Offer {
  if (!supplier.canModify) return off(`${providerLabel(supplier.name)} takes no changes from Onceover.`);
  const differs = bookingDifferences(order).length > 0;
  const booked = differs
    ? off("The supplier's record differs from the booking, and staff must settle that first.")
    : null;
  return (
    unlessConfirmed(order) ??
    booked ??
    on("Change the booking", "Changes the booking at the supplier. The price stays.")
  );
}

function perform(draft: Draft, command: CommandOf<Schema>): CommandResult | null {
  const rejection = rejectUnlessOffered(draft, offer);
  if (rejection) return rejection;
  draft.order.terms = withVariants(draft.order.terms, command.changes);
  beginAmendment(draft, command);
  return null;
}
