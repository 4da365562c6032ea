import { CONTROLS } from "../../../lib/features/audit/controls";
import { QUEUE_SORTS, QUEUE_TABS } from "../../../lib/features/queue/shared";
import { SORTS } from "../../../lib/features/search/shared";
import type { Role } from "../../../lib/orders/roles";
import { CHECKOUT_STATES, STATES } from "../../../lib/orders/states";
import type { Samples } from "./samples";

export interface Route {
  /** The same at every size. */
  name: string;
  path: string;
  caller: Role | "partner";
}

/** Each page, and the view that it paints. */
const PAGES: Record<string, string> = {
  "/": "overview",
  "/search?q=garcia": "search",
  "/account": "account",
  "/sandbox": "sandbox",
  "/orders": "orders",
  "/orders/{order}": "order",
  "/keys": "keys",
  "/keys/{keyId}": "key",
  "/partners": "partners",
  "/partners/{partner}": "partner",
  "/queue": "queue",
  "/queue/handover": "handover",
  "/queue/batches": "batches",
  "/queue/batches/{batch}": "batch",
  "/reconciliation": "reconciliation",
  "/reconciliation/{run}": "reconciliationRun",
  "/audit": "audit",
  "/audit/controls": "controls",
  "/audit/as-of": "asOf",
  "/audit/checkpoints": "checkpoints",
  "/audit/packs": "packs",
  "/audit/packs/{pack}": "pack",
  "/audit/erasure": "erasure",
  "/audit/erasure/{erasure}": "receipt",
  "/audit/retention": "retention",
  "/settings": "settings",
};

export const PAGE_PATHS = ["/reference", ...Object.keys(PAGES)];

const words = (text: string) => text.trim().split(/\s+/);
const each = (start: string, ends: readonly string[]) => ends.map((end) => start + end);

const IDENTIFIERS = words("{order} {reference} {key} {supplierReference} {payment} {clientReference}");
/** One guest in 80 is a García, and `bachi` is in one name in 400. */
const GUESTS = words("{email} {rareName} {rareSurname} garcia maya+garcia bachi example.com ma nobody+qxzw");
const STATE_FILTERS = each("state=", STATES);

/** Common and rare, far from the first page, and with nothing that passes. Each is measured under every sort. */
const LISTED = words(`state=confirmed supplier=hotelbeds payments=none&state=voided hotel={hotel} hotel=hotel
  hotel={hotel}&arrives=tomorrow checkInTo={day} checkInFrom={day}&to={day} currency=EUR&min=200&max=300
  currency=EUR&min=99999&checkInTo={day} state=held q=garcia q=bachi q=example.com&supplier=hotelbeds q=web q={hotel}`);

const VIEWS = [
  ...SORTS.flatMap((sort) => each(`orders?sort=${sort}&`, LISTED)),
  ...each("ordersCount?", LISTED),
  ...each("orders?after={order}", words(".18400.EUR&sort=-amount .0.hotelbeds&sort=supplier &supplier=hotelbeds")),
  ...["search", "orders"].flatMap((view) => each(`${view}?q=`, words("{hotel} {basket} web"))),
  ...Object.entries(PAGES).map(([path, view]) => view + (/{\w+}/.exec(path)?.[0].replace("{", "?id={") ?? "")),
  ...words(
    "pulse overview?period=7d overview?period=30d orderFindings?orderId={stuck} linkSuggestions?findingId={finding}",
  ),
  ...words("order related orderEvents ownership").map((view) => `${view}?id={stuck}`),
  ...["search", "orders", "keys", "audit", "queue"].flatMap((view) => each(`${view}?q=`, [...IDENTIFIERS, ...GUESTS])),
  ...each("search?q=", words("Ref:+{spacedReference} I+booked+{supplierReference}+today 07700+900123 Ann+<{email}>")),
  ...each(
    "ordersCount?",
    words("q=garcia q=bachi q=ma&state=voided from={day}&to={day} state=cancelled&partner={partner}"),
  ),
  ...each("keysCount?", words("q=garcia q=bachi")),
  ...each("historyCount?", words("q=garcia actor={partner} action=void from={day}&to={day}")),
  ...each("erasure?q=", words("{email} {rareName} garcia")),
  ...each("orders?", [
    ...STATE_FILTERS,
    ...words(`state=open state=held partner={partner} partner={idlePartner} from={day}&to={day} after={order}
      before={order} state=cancelled&after={order} state=voiding&partner={partner} state=open&partner={idlePartner}
      q=garcia&state=cancelled q=garcia&state=modifying q=garcia&after={order} q=garcia&partner={idlePartner}
      q=garcia&state=open q=garcia&state=held q=garcia&state=confirmed q=garcia&partner={partner} q=ma&state=voided`),
  ]),
  ...each("keys?", words("after={keyId} q=garcia&after={keyId}")),
  ...each("partner?id={partner}&", words("status=pending status=delivered status=failed after={delivery}")),
  ...each("queue?tab=", QUEUE_TABS),
  ...each("queue?sort=", QUEUE_SORTS),
  ...each("queue?tab=all&after={case}&sort=", QUEUE_SORTS),
  ...each("nextCase?orderId={stuck}&", words("from={case} tab=all&sort=largest&after={case} q=garcia&from={case}")),
  "overview?period=30d&provider=hotelbeds",
  ...each(
    "queue?",
    words(`tab=all&after={case} tab=all&before={case} tab=person&after={case} provider=stripe
    cause=disputed cause=booking_unknown&provider=hotelbeds cause=disputed&provider=stripe&tab=expiring
    q=garcia&tab=person q=garcia&provider=stripe q=ma&tab=expiring q=ma&after={case}`),
  ),
  ...each("handover?", words("hours=168 after={case}")),
  ...each("batch?id={batch}&", words("group=person status=done after=300")),
  ...each("audit?", [
    ...STATE_FILTERS,
    ...words(`after={order}.1 from={day}&to={day} actor=system actor={ops} actor={partner} actor={idlePartner} action=void
      action=cancel_extra action=case_opened action=transition actor={partner}&after={order}.1 actor={partner}&from={day}&to={day} actor={ops}&state=priced actor={partner}&state=confirmed
      q=garcia&after={order}.1 q=garcia&state=cancelled q=garcia&action=void q=garcia&actor={ops} q=garcia&to={day}`),
  ]),
  ...each("controls?", [...each("control=", CONTROLS), "from={day}&to={day}", "q=garcia", "q={rareName}"]),
  ...each("asOf?", words("to={day} to={day}&time=12:00 from={day}")),
];

/** This role may not search by guest, which takes another path. */
const AUDITORS_VIEWS = each("orders?q=", [...IDENTIFIERS, "nobody"]);

const API = [
  ...words("bookings bookings/{order} bookings/{order}/transitions webhook-endpoints"),
  ...each("bookings?", [
    ...each("state=", CHECKOUT_STATES),
    ...words(`limit=100 cursor={order} clientReference={clientReference} idempotencyKey={key} createdFrom={day}
      createdTo={day} createdFrom={day}&createdTo={day} state=cancelled&cursor={order}`),
  ]),
];

export function fillIn(name: string, samples: Samples): string {
  return name.replace(/{(\w+)}/g, (_, sample) => encodeURIComponent(samples[sample] as string));
}

export function routesFor(samples: Samples): Route[] {
  const as = (caller: Route["caller"], names: string[], note = "") =>
    names.map((name) => ({ name: name + note, path: fillIn(name, samples), caller }));
  return [
    ...as("admin", PAGE_PATHS),
    ...as(
      "ops",
      each(
        "/data/",
        VIEWS.filter((view) => view.startsWith("queue")),
      ),
    ),
    ...as(
      "admin",
      each(
        "/data/",
        VIEWS.filter((view) => !view.startsWith("queue")),
      ),
    ),
    ...as("auditor", each("/data/", AUDITORS_VIEWS), " (auditor)"),
    ...as("partner", each("/v1/", API)),
  ];
}
