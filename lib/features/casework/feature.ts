import type { Feature } from "../feature";
import { act } from "./act";
import { cancellationQuote, orderWithBooking, voidQuote } from "./action-checks";
import { quoteChange } from "./change";
import { duplicateJobs } from "./duplicates";
import { escalate, note } from "./notes-handlers";

/** What staff do to one order, and the search for orders placed twice. */
export const caseworkFeature = {
  views: { cancellationQuote, orderWithBooking, voidQuote },
  actions: { act, quoteChange, note, escalate },
  jobs: duplicateJobs,
} satisfies Feature;
