import { approvalsFeature } from "../features/approvals/feature";
import { auditFeature } from "../features/audit/feature";
import { batchesFeature } from "../features/batches/feature";
import { caseworkFeature } from "../features/casework/feature";
import type { Feature } from "../features/feature";
import { financeFeature } from "../features/finance/feature";
import { helpFeature } from "../features/help/feature";
import { keysFeature } from "../features/keys/feature";
import { maskingFeature } from "../features/masking/feature";
import { ordersFeature } from "../features/orders/feature";
import { overviewFeature } from "../features/overview/feature";
import { partnersFeature } from "../features/partners/feature";
import { privacyFeature } from "../features/privacy/feature";
import { providersFeature } from "../features/providers/feature";
import { queueFeature } from "../features/queue/feature";
import { reconciliationFeature } from "../features/reconciliation/feature";
import { restoresFeature } from "../features/restores/feature";
import { sandboxFeature } from "../features/sandbox/feature";
import { searchFeature } from "../features/search/feature";
import { settingsFeature } from "../features/settings/feature";
import { staffFeature } from "../features/staff/feature";
import { supportFeature } from "../features/support/feature";
import { watchFeature } from "../features/watch/feature";
import { webhooksFeature } from "../features/webhooks/feature";

const LISTED = [
  approvalsFeature,
  auditFeature,
  batchesFeature,
  caseworkFeature,
  financeFeature,
  helpFeature,
  keysFeature,
  maskingFeature,
  ordersFeature,
  overviewFeature,
  partnersFeature,
  privacyFeature,
  providersFeature,
  queueFeature,
  reconciliationFeature,
  restoresFeature,
  sandboxFeature,
  searchFeature,
  settingsFeature,
  staffFeature,
  supportFeature,
  watchFeature,
  webhooksFeature,
];

export const FEATURES: readonly Feature[] = LISTED;

type Part = "views" | "actions" | "exports";
type PartOf<One, Name extends Part> = One extends Record<Name, infer Handlers> ? Handlers : never;
/** Turns a union into an intersection. */
type AllOf<Union> = (Union extends unknown ? (one: Union) => void : never) extends (all: infer All) => void
  ? All
  : never;

/** Every feature's views, actions or exports, by name. */
export type Handlers<Name extends Part> = AllOf<PartOf<(typeof LISTED)[number], Name>>;

export function handlers<Name extends Part>(part: Name): Handlers<Name> {
  return Object.assign(Object.create(null), ...FEATURES.map((feature) => feature[part]));
}
