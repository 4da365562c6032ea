import { randomUUID } from "node:crypto";
import { authenticatePayment } from "../../api/checkout";
import { readBody } from "../../engine/keys";
import { toOrder } from "../../engine/store/orders";
import type { EngineContext } from "../../features/context";
import type { SandboxControl } from "../control";
import type { PaymentRecord } from "../records";
import { orderReferenceOf } from "../references";

const WAIT_MS = 2000;
/** The device is identified, then the guest is challenged. */
const MOST_STEPS = 2;

/** Plays the guest's browser through 3-D Secure, and the storefront too where the provider has a second server step. */
export async function faceTheBank(
  { db, engine }: Pick<EngineContext, "db" | "engine">,
  control: SandboxControl,
  { id, reference }: Pick<PaymentRecord, "id" | "reference">,
  passes: boolean,
): Promise<void> {
  for (let step = 0; step < MOST_STEPS; step += 1) {
    const { details, id: paymentId } = await control.authenticate(id, passes);
    const row = details && (await db.prisma.order.findUnique({ where: { reference: orderReferenceOf(reference) } }));
    if (!row) return;
    const partner = await db.prisma.partner.findUniqueOrThrow({ where: { id: row.partnerId } });
    const body = readBody(Buffer.from(JSON.stringify({ details })));
    await authenticatePayment(engine, partner, toOrder(row), { key: randomUUID(), body, waitMs: WAIT_MS });
    const { payments } = await control.books(reference);
    if (payments.find((payment) => payment.id === paymentId)?.status !== "requires_action") return;
  }
}
