import { z } from "zod";
import type { Engine } from "../../engine/engine";
import type { Jobs } from "../../engine/worker";
import { APPLY_EVENTS_TASK, DELIVER_TASK } from "../../platform/database/jobs";
import { applyEvents } from "./apply";
import { Deliverer, type DelivererOptions } from "./deliverer";
import { forgetForeignEvents } from "./inbox";
import { overdueEndpoints } from "./outbox";

const deliverPayload = z.object({ endpointId: z.string() });
const applyPayload = z.object({ ids: z.array(z.string()) });

export function partnerJobs({ engine, ...options }: Omit<DelivererOptions, "now"> & { engine: Engine }): Jobs {
  const { db } = options;
  const deliverer = new Deliverer({ ...options, now: engine.now });
  return {
    tasks: {
      [DELIVER_TASK]: (payload) => deliverer.wake(deliverPayload.parse(payload).endpointId),
      [APPLY_EVENTS_TASK]: (payload) => applyEvents(db, engine, applyPayload.parse(payload).ids),
      async sweep_webhooks(): Promise<void> {
        for (const id of await overdueEndpoints(db, engine.now())) await deliverer.wake(id);
      },
      forget_foreign_events: () => forgetForeignEvents(db, engine.now()),
    },
    crontab: ["* * * * * sweep_webhooks ?max=1", "17 * * * * forget_foreign_events ?max=1"],
  };
}
