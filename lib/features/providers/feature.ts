import { z } from "zod";
import type { Feature, Handler } from "../feature";
import { type ProviderStatus, providerStatuses } from "./status";

const providers: Handler<unknown, ProviderStatus[]> = {
  permission: "read",
  input: z.object({}),
  handle: providerStatuses,
};

/** Each provider's health, speed and headroom. */
export const providersFeature = {
  views: { providers },
} satisfies Feature;
