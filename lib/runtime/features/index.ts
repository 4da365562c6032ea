import { administrationFeature } from "./administration";
import { auditFeature } from "./audit";
import { caseworkFeature } from "./casework";
import type { Feature } from "./feature";
import { partnersFeature } from "./partners";
import { queueFeature } from "./queue";
import { reconciliationFeature } from "./reconciliation";
import { supportFeature } from "./support";

export const FEATURES: readonly Feature[] = [
  queueFeature,
  caseworkFeature,
  supportFeature,
  partnersFeature,
  reconciliationFeature,
  auditFeature,
  administrationFeature,
];
