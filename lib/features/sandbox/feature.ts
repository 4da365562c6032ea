import type { Feature } from "../feature";
import { sandboxOrder } from "./following";
import { breakProvider, healProviders, sampleStatementExport, sandbox, shopOrdersExport } from "./handlers";
import { disturbEvents, happenAtProvider } from "./happenings";
import { payOutInSandbox, sandboxBankFile, sandboxPayoutReport } from "./payouts";
import { placeSandboxOrder } from "./storefront";
import { tour } from "./tour";

/** The page that places orders and breaks the sandbox's providers. */
export const sandboxFeature = {
  views: { sandbox, sandboxOrder, tour },
  actions: { placeSandboxOrder, breakProvider, healProviders, happenAtProvider, disturbEvents, payOutInSandbox },
  exports: {
    "sample-statement": sampleStatementExport,
    "shop-orders": shopOrdersExport,
    "sample-payouts": sandboxPayoutReport,
    "sample-bank": sandboxBankFile,
  },
} satisfies Feature;
